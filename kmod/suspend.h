/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A clock may stop or start again while the machine sleeps, so a span that crosses
 * a sleep is invalid. Those of drivers' suspend and resume methods are not.
 */
#ifndef KSPAN_KMOD_SUSPEND_H
#define KSPAN_KMOD_SUSPEND_H

#include <kspan.h>

struct kspan_suspend {
	bool near;		/* from before tasks are frozen until after they thaw */
	u32 wakes;
	u64 woke_at;
};

extern struct kspan_suspend kspan_suspend;

int kspan_suspend_init(void);
void kspan_suspend_exit(void);

/* Context: Any. The short paths need not ask: no origin matches across a sleep. */
static __always_inline bool kspan_suspend_crossed(u64 origin, u64 begin, u64 extent)
{
	/* With no tracepoint to say when the sleep was, it may have been at any time. */
	if (!IS_ENABLED(CONFIG_TRACEPOINTS) && READ_ONCE(kspan_suspend.near))
		return true;
	if (!(origin & __KSPAN_ORIGIN_UNKNOWN))
		return (origin & __KSPAN_ORIGIN_EPOCH) != READ_ONCE(__kspan_epoch);
	return READ_ONCE(kspan_suspend.wakes) && kspan_suspend.woke_at - begin <= extent;
}

#endif /* KSPAN_KMOD_SUSPEND_H */
