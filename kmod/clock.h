/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses the clock and describes it. <kspan/clock.h> reads it. */
#ifndef KSPAN_KMOD_CLOCK_H
#define KSPAN_KMOD_CLOCK_H

#include <kspan.h>

int kspan_clock_init(void);

/* Context: Process. It asks afresh, since the kernel may have refined the rate. */
u64 kspan_clock_hz(void);

/* Context: Any. These use the rate that kspan_clock_hz() last gave. */
u64 kspan_clock_to_ns(u64 cycles);
u64 kspan_clock_from_ns(u64 ns);	/* to the nearest cycle, for up to KSPAN_CLOCK_MAX_NS */

/* Over a year, and short enough for any counter below 128 GHz. */
#define KSPAN_CLOCK_MAX_NS BIT_ULL(55)

/* What a stamp needs so that its passes begin in __kspan_enter(). */
#define KSPAN_STAMP_ENTER (__KSPAN_STAMP_ENTER | KSPAN_ORIGIN_OF_STREAMED)

/* What a pass's origin has if it is streamed, and if it has a frame. */
#define KSPAN_ORIGIN_OF_STREAMED	(__KSPAN_ORIGIN_SWITCHES | __KSPAN_ORIGIN_DETOUR)
#define KSPAN_ORIGIN_OF_NESTED		(__KSPAN_ORIGIN_NESTED | __KSPAN_ORIGIN_DETOUR)

/* That, if drivers cannot read this clock inline; or 0. */
static inline u32 kspan_clock_stamp(void)
{
	return static_key_enabled(&__kspan_clock_raw) ? KSPAN_STAMP_ENTER : 0;
}

/* For arm64's thunk. */
u64 kspan_clock_read_out_of_line(void);

/* A reading that stays between the instructions around it, even with clock=fast. */
static __always_inline u64 kspan_clock_read_ordered(void)
{
	u64 now;

	__kspan_fence();
	now = kspan_cycles();
	__kspan_fence();
	return now;
}

/* Fills in the source and name, and what can change: the flags, frequency and wakes. */
void kspan_clock_describe(struct kspan_info *info);

/* Context: Not NMI. */
void kspan_clock_anchor(struct kspan_anchor *anchor);

/*
 * A counter may stop or restart while the system is suspended, so a span that crosses a suspend
 * is invalid. Spans in drivers' suspend and resume methods are valid. suspend.c writes this.
 */
struct kspan_suspend {
	bool suspending;	/* from before tasks are frozen until after they thaw */
	u32 wakes;
	u64 woke_at;
};

extern struct kspan_suspend kspan_suspend;
extern u32 kspan_epoch;		/* as its bits are in an origin */

/* Context: Any. The short paths need not ask: no origin matches across a suspend. */
static __always_inline bool kspan_suspend_crossed(u64 origin, u64 begin, u64 extent)
{
	/* With no tracepoint to say when the suspend was, it may have been at any time. */
	if (!IS_ENABLED(CONFIG_TRACEPOINTS) && READ_ONCE(kspan_suspend.suspending))
		return true;
	if (!(origin & __KSPAN_ORIGIN_UNKNOWN))
		return (origin & __KSPAN_ORIGIN_EPOCH) != READ_ONCE(kspan_epoch);
	return READ_ONCE(kspan_suspend.wakes) && kspan_suspend.woke_at - begin <= extent;
}

#endif /* KSPAN_KMOD_CLOCK_H */
