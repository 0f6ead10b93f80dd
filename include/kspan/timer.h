/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The half of the hot path that is inlined in a driver. Include <kspan.h>, not this.
 *
 * A timer goes to kspan by value. Were its address to escape, it could not live
 * in registers, and its function would pay for the stack protector even while
 * the site is off.
 */
#ifndef _KSPAN_TIMER_H
#define _KSPAN_TIMER_H

#include <linux/bits.h>
#include <linux/sched.h>
#include <linux/smp.h>

#include "clock.h"
#include "site.h"

/* An origin says where and how a pass began, in a form that one comparison can check. */
#define __KSPAN_ORIGIN_CPU	GENMASK(15, 0)
#define __KSPAN_ORIGIN_RUNNING	BIT(16)		/* in every stamp, so an origin is never 0 */
#define __KSPAN_ORIGIN_OWNED	BIT(17)		/* from KSPAN_START() */
#define __KSPAN_ORIGIN_UNKNOWN	BIT(18)		/* from KSPAN_BETWEEN(), which sees only the end */
#define __KSPAN_ORIGIN_SWITCHES	BIT(19)		/* the top bits hold __kspan_switches() */
#define __KSPAN_ORIGIN_EPOCH	GENMASK(30, 20)	/* changes whenever the system resumes */
#define __KSPAN_ORIGIN_VALUE	BIT_ULL(32)
#define __KSPAN_SLEEPS_SHIFT	33
#define __KSPAN_PREEMPTS_SHIFT	49

/**
 * struct kspan_timer - One pass that is being timed. Its fields are private.
 *
 * All zeros is a stopped timer, and one that holds anything else by mistake does no harm.
 * The caller serialises the calls on one timer.
 * With KSPAN_DISABLE it has no size, so modules that share one must agree on that.
 */
struct kspan_timer {
	/* private: */
	u64 origin;		/* 0 while stopped, and the rest is then undefined */
	u64 begin;
	u64 handle;		/* a token, or the site of a scope with no name */
	u64 value;
};

/* The epoch's bits of an origin. A stamp has them too, unless it has __KSPAN_ORIGIN_SWITCHES. */
extern u32 __kspan_epoch;

/*
 * The arguments are in the order that needs fewest moves on x86-64, where a scope keeps its
 * beginning in the register of the fifth. There both functions return their fourth argument, so
 * a scope with no value can have a register kept that way. Only the origin says if it is a value.
 */
u64 __kspan_end_plain(struct kspan_desc *site, u64 origin, u64 end, u64 kept, u64 begin);

/* A driver can reach a timer that has a name, so these two trust nothing that was in it. */
u64 __kspan_end(u64 handle, u64 origin, u64 end, u64 value, u64 begin);
void __kspan_drop(u64 handle, u64 origin, bool cancelled);

u64 __kspan_claim(struct kspan_desc *site);

/* The low bits of the task's two counts of context switches. Only their change matters. */
static __always_inline u64 __kspan_switches(const struct task_struct *task)
{
	return ((u64)task->nvcsw + ((u64)task->nivcsw <<
				    (__KSPAN_PREEMPTS_SHIFT - __KSPAN_SLEEPS_SHIFT)))
	       << __KSPAN_SLEEPS_SHIFT;
}

/* Follows a call that ends a span. A tail call would drop the site's function from its stack. */
#define __kspan_keep_frame() barrier()

static __always_inline u64 __kspan_stamp(struct kspan_desc *site)
{
	/* A plain load can be part of the OR. Hiding the result keeps it from being made twice. */
	u64 stamp = data_race(site->stamp) | (u32)raw_smp_processor_id();

	OPTIMIZER_HIDE_VAR(stamp);
	return stamp;
}

static __always_inline u64 __kspan_origin(struct kspan_desc *site)
{
	u64 origin = __kspan_stamp(site);

	/* A site asks for this only while it is streamed, or the system is about to suspend. */
	if (origin & __KSPAN_ORIGIN_SWITCHES) {
		/*
		 * This is a plain load, as that of the stamp is. An old epoch can only make the
		 * span invalid.
		 */
		origin = (data_race(__kspan_epoch) | (u32)origin) | __kspan_switches(current);
	}
	/* Knowing this, the compiler can drop the test at the scope's end. */
	if (!origin)
		__builtin_unreachable();
	return origin;
}

/* The key is tested here alone: a second test could pair an end with no start. */
static __always_inline struct kspan_timer __kspan_scope_begin(struct kspan_desc *site)
{
	struct kspan_timer timer = { .handle = (unsigned long)site };

	if (__kspan_site_on(site)) {
		timer.origin = __kspan_origin(site);
		timer.begin = kspan_cycles();
	}
	return timer;
}

static __always_inline struct kspan_timer __kspan_named_begin(struct kspan_desc *site)
{
	struct kspan_timer timer = {};

	if (__kspan_site_on(site)) {
		timer.handle = READ_ONCE(site->token);
		timer.origin = __kspan_origin(site);
		timer.begin = kspan_cycles();
	}
	return timer;
}

/* This ends an unnamed scope, which can have no value and cannot have been restarted. */
static __always_inline void __kspan_scope_end(struct kspan_timer *timer)
{
	struct kspan_desc *site = (struct kspan_desc *)(unsigned long)timer->handle;

	if (likely(!timer->origin))
		return;
	if (__kspan_counter_ready())
		__kspan_end_at_counter(site, timer->origin, timer->begin);
	else
		__kspan_end_at_raw_clock(site, timer->origin, timer->begin);
	__kspan_keep_frame();
}

/**
 * kspan_stop() - End a timer's pass and count the span.
 * @timer: running, stopped or zeroed; only the first has any effect
 *
 * Context: Any, on any task or CPU.
 */
static __always_inline void kspan_stop(struct kspan_timer *timer)
{
	if (unlikely(timer->origin)) {
		u64 end = kspan_cycles();

		__kspan_end(timer->handle, timer->origin, end, timer->value, timer->begin);
		__kspan_keep_frame();
		timer->origin = 0;
	}
}

static __always_inline void __kspan_timer_set(struct kspan_timer *timer, u64 value)
{
	timer->value = value;
	timer->origin |= __KSPAN_ORIGIN_VALUE;
}

static __always_inline void __kspan_timer_drop(struct kspan_timer *timer, bool cancelled)
{
	if (unlikely(timer->origin)) {
		__kspan_drop(timer->handle, timer->origin, cancelled);
		timer->origin = 0;
	}
}

/**
 * kspan_cancel() - End a timer's pass with no span, and count it as cancelled.
 * @timer: running, stopped or zeroed; only the first has any effect
 *
 * Context: Any, on any task or CPU.
 */
static __always_inline void kspan_cancel(struct kspan_timer *timer)
{
	__kspan_timer_drop(timer, true);
}

static __always_inline void __kspan_timer_start(struct kspan_timer *timer, struct kspan_desc *site)
{
	/* Do this even while the site is off, or the earlier pass would be in flight for ever. */
	__kspan_timer_drop(timer, false);
	if (__kspan_site_on(site)) {
		timer->handle = __kspan_claim(site);
		timer->origin = __kspan_origin(site) | __KSPAN_ORIGIN_OWNED;
		timer->begin = kspan_cycles();
	}
}

static __always_inline void __kspan_between(struct kspan_desc *site, u64 begin, u64 end)
{
	__kspan_end_plain(site, __kspan_stamp(site), end, 0, begin);
	__kspan_keep_frame();
}

#define __kspan_cleanup(function) __attribute__((__cleanup__(function), __unused__))

#define __KSPAN_TIMER(timer, begin, end, site)	\
	__KSPAN_NO_SKIP();			\
	struct kspan_timer timer __kspan_cleanup(end) = begin(site)

#define __KSPAN_SCOPE(site) \
	__KSPAN_TIMER(__UNIQUE_ID(kspan_scope), __kspan_scope_begin, __kspan_scope_end, site)

#endif /* _KSPAN_TIMER_H */
