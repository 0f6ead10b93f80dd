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

int kspan_probes_add(struct kspan_feed *feed, const struct kspan_symbol *symbols, size_t len,
		     const struct kspan_symbol **refused)
{
	(void)feed;
	(void)len;
	*refused = symbols;
	return -EOPNOTSUPP;
}

int kspan_sched_open(struct kspan_feed **feed)
{
	(void)feed;
	return -EOPNOTSUPP;
}
