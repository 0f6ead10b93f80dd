/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The half of the hot path that is inlined in a driver. Include <kspan.h>, not this.
 *
 * A scope's timer goes to kspan by value. Were its address to escape, it could not live
 * in registers, and its function would pay for the stack protector even while
 * the site is off.
 */
#ifndef _KSPAN_TIMER_H
#define _KSPAN_TIMER_H

#include <linux/bits.h>
#include <linux/irqflags.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/smp.h>

#include "clock.h"
#include "site.h"

/* An origin says where and how a pass began, in a form that one comparison can check. */
#define __KSPAN_ORIGIN_CPU	GENMASK(13, 0)
#define __KSPAN_ORIGIN_TICKET	BIT_ULL(14)	/* the top bits name a place in kspan's table */
#define __KSPAN_ORIGIN_NESTED	BIT(15)		/* the pass has pushed a frame; see kmod/nest.h */
#define __KSPAN_ORIGIN_RUNNING	BIT(16)		/* in every stamp, so an origin is never 0 */
#define __KSPAN_ORIGIN_OWNED	BIT(17)		/* from KSPAN_START() */
#define __KSPAN_ORIGIN_UNKNOWN	BIT(18)		/* from KSPAN_BETWEEN(), which sees only the end */
#define __KSPAN_ORIGIN_SWITCHES	BIT(19)		/* the top bits hold __kspan_switches() */
#define __KSPAN_ORIGIN_EPOCH	GENMASK(30, 20)	/* changes whenever the system resumes */
#define __KSPAN_ORIGIN_DETOUR	BIT_ULL(31)	/* goes with NESTED and with SWITCHES */
#define __KSPAN_ORIGIN_VALUE	BIT_ULL(32)
#define __KSPAN_ORIGIN_BYTES	BIT_ULL(33)	/* the value is a size */
#define __KSPAN_SLEEPS_SHIFT	34
#define __KSPAN_PREEMPTS_SHIFT	49

/*
 * In a stamp, with __KSPAN_ORIGIN_SWITCHES: a pass is to begin in __kspan_enter(). That serves the
 * clocks that are read out of line, scopes that are listed as pending or are both nested and
 * streamed, and a coming suspend.
 */
#define __KSPAN_STAMP_ENTER	BIT(14)

#define __KSPAN_FRAME_BYTES	64

/* The innermost frame on this CPU. Only its low bits change, so it cannot leave its 64 KiB. */
union __kspan_nest {
	struct kspan_frame *top;
	u16 parts[sizeof(void *) / sizeof(u16)];
};

DECLARE_PER_CPU(union __kspan_nest, __kspan_nest);

#ifdef __BIG_ENDIAN
#define __kspan_nest_offset __kspan_nest.parts[sizeof(void *) / sizeof(u16) - 1]
#else
#define __kspan_nest_offset __kspan_nest.parts[0]
#endif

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
	u64 handle;		/* the tokens of its site and its tags; with no name, its site */
	u64 value;
};

/*
 * The arguments are in the order that needs fewest moves on x86-64, where a scope keeps its
 * beginning in the register of the fifth. There this returns its fourth argument, so that a scope
 * can have a register kept that way.
 */
u64 __kspan_end_plain(struct kspan_desc *site, u64 origin, u64 end, u64 kept, u64 begin);

/* A driver can reach a timer that has a name, so these two trust nothing that was in it. */
void __kspan_end(u64 handle, u64 origin, u64 end, u64 value, u64 begin);
void __kspan_drop(u64 handle, u64 origin, u64 begin, bool cancelled);

void __kspan_start(struct kspan_timer *timer, struct kspan_desc *site);
void __kspan_between_ns(struct kspan_desc *site, u64 begin_ns, u64 end_ns);

/* Returns the pass's beginning. */
u64 __kspan_enter(struct kspan_desc *site, u64 *origin);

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
	return READ_ONCE(site->stamp) | (u32)raw_smp_processor_id();
}

/*
 * On arm64 this_cpu_add() may call the scheduler, and that call would give a leaf function a stack
 * frame even while its site is off. An NMI pops whatever it pushes.
 */
static __always_inline void __kspan_push_frame(void)
{
	unsigned long flags;

	if (!IS_ENABLED(CONFIG_ARM64)) {
		this_cpu_add(__kspan_nest_offset, __KSPAN_FRAME_BYTES);
		return;
	}
	raw_local_irq_save(flags);
	raw_cpu_add(__kspan_nest_offset, __KSPAN_FRAME_BYTES);
	raw_local_irq_restore(flags);
}

/* Sets a pass's origin, and returns its beginning. */
static __always_inline u64 __kspan_begin(struct kspan_desc *site, u64 *to)
{
	u64 origin = (u32)raw_smp_processor_id(), begin;

	/* A site that is counted alone asks for none of these. */
	if (__kspan_add_stamp(origin, site->stamp)) {
		if (likely(!(origin & __KSPAN_ORIGIN_SWITCHES))) {
			__kspan_push_frame();
		} else if (unlikely(origin & __KSPAN_STAMP_ENTER)) {
			begin = __kspan_call_enter(site, origin);
			goto begun;
		} else {
			origin |= __kspan_switches(current);
		}
	}
	barrier();
	if (!static_branch_unlikely(&__kspan_clock_unusual))
		__kspan_fence();
	begin = __kspan_counter();
begun:
	barrier();
	/* Knowing this, the compiler can drop the test at the scope's end. */
	if (!origin)
		__builtin_unreachable();
	*to = origin;
	return begin;
}

/* The key is tested here alone: a second test could pair an end with no start. */
static __always_inline struct kspan_timer __kspan_scope_begin(struct kspan_desc *site)
{
	struct kspan_timer timer = { .handle = (unsigned long)site };

	if (__kspan_site_on(site))
		timer.begin = __kspan_begin(site, &timer.origin);
	return timer;
}

static __always_inline struct kspan_timer __kspan_named_begin(struct kspan_desc *site)
{
	struct kspan_timer timer = {};

	if (__kspan_site_on(site)) {
		timer.handle = READ_ONCE(site->token);
		timer.begin = __kspan_begin(site, &timer.origin);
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
		const u64 end = kspan_cycles(), origin = timer->origin;

		/* A keyed timer belongs to another request once kspan has ended this one. */
		timer->origin = 0;
		__kspan_end(timer->handle, origin, end, timer->value, timer->begin);
		__kspan_keep_frame();
	}
}

static __always_inline void __kspan_timer_set(struct kspan_timer *timer, u64 value, u64 meaning)
{
	timer->value = value;
	timer->origin = (timer->origin & ~__KSPAN_ORIGIN_BYTES) | __KSPAN_ORIGIN_VALUE | meaning;
}

/* Runs @action, which finds the timer in __kspan_timer, only if that is running. */
#define __KSPAN_IF_RUNNING(timer, action)			\
do {								\
	struct kspan_timer *const __kspan_timer = (timer);	\
								\
	if (unlikely(__kspan_timer->origin))			\
		action;						\
} while (0)

static __always_inline void __kspan_timer_drop(struct kspan_timer *timer, bool cancelled)
{
	const u64 origin = timer->origin;

	if (unlikely(origin)) {
		timer->origin = 0;
		__kspan_drop(timer->handle, origin, timer->begin, cancelled);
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
		__kspan_start(timer, site);
		__kspan_keep_frame();
	}
}

static __always_inline void __kspan_between(struct kspan_desc *site, u64 begin, u64 end)
{
	__kspan_end_plain(site, __kspan_stamp(site), end, 0, begin);
}

#define __KSPAN_BETWEEN(count, label, begin, end, ...)					\
do {											\
	struct kspan_desc *const __kspan_at =						\
		__KSPAN_SITE(KSPAN_KIND_BETWEEN, __KSPAN_LABEL(label), __VA_ARGS__);	\
											\
	if (__kspan_site_on(__kspan_at)) {						\
		const u64 __kspan_first = (begin);					\
											\
		count(__kspan_at, __kspan_first, (end));				\
		__kspan_keep_frame();							\
	}										\
} while (0)

#define __kspan_cleanup(function) __attribute__((__cleanup__(function), __unused__))

#define __KSPAN_TIMER(timer, begin, end, site)	\
	__KSPAN_NO_SKIP();			\
	struct kspan_timer timer __kspan_cleanup(end) = begin(site)

#define __KSPAN_SCOPE(site) \
	__KSPAN_TIMER(__UNIQUE_ID(kspan_scope), __kspan_scope_begin, __kspan_scope_end, site)

#endif /* _KSPAN_TIMER_H */
