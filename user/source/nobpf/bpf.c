// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "source/bpf.h"

enum kspan_bpf_lack kspan_bpf_survey(void)
{
	return KSPAN_BPF_LACKS_BUILD;
}

int kspan_probes_open(struct kspan_feed **feed, const struct kspan_probe_setup *setup)
{
	(void)feed;
	(void)setup;
	return -EOPNOTSUPP;
}

bool kspan_probes_can_choose_tasks(const struct kspan_query *query)
{
	(void)query;
	return false;
}

int kspan_sched_open(struct kspan_feed **feed)
{
	(void)feed;
	return -EOPNOTSUPP;
}
