// SPDX-License-Identifier: GPL-2.0
#include "source/probes.h"

#include <errno.h>

int kspan_probes_open(struct kspan_probes **opened, const struct kspan_probe_setup *setup)
{
	(void)setup;
	*opened = NULL;
	return -EOPNOTSUPP;
}

void kspan_probes_close(struct kspan_probes *probes)
{
	(void)probes;
}

int kspan_probes_add(struct kspan_probes *probes, const struct kspan_symbol *symbols, size_t len,
		     const struct kspan_symbol **refused)
{
	(void)probes;
	(void)len;
	*refused = symbols;
	return -EOPNOTSUPP;
}

void kspan_probes_start(struct kspan_probes *probes, const struct kspan_anchor *now)
{
	(void)probes;
	(void)now;
}

void kspan_probes_turn(struct kspan_probes *probes, bool stop)
{
	(void)probes;
	(void)stop;
}

int kspan_probes_cut(struct kspan_probes *probes, struct kspan_snapshot *cut)
{
	(void)probes;
	(void)cut;
	return -EOPNOTSUPP;
}

void kspan_probes_anchor(struct kspan_probes *probes, const struct kspan_anchor *now)
{
	(void)probes;
	(void)now;
}

int kspan_probes_read(struct kspan_probes *probes, struct kspan_event *events, int room)
{
	(void)probes;
	(void)events;
	(void)room;
	return -EOPNOTSUPP;
}
