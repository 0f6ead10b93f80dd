/* SPDX-License-Identifier: GPL-2.0 */
/* Timing for drivers. Documentation/instrumenting.rst is the guide. */

/**
 * DOC: Sites
 *
 * Every form works in task, softirq, hardirq and NMI context, may nest and
 * recurse, and may sleep or migrate between its ends. None may be used in
 * noinstr code, or where RCU is not watching (deep in the idle loop).
 *
 * A label is a string literal of 1 to 255 bytes. Options follow it as designated
 * initialisers, such as ``.detail = 2``; see &struct kspan_options.
 */
#ifndef _KSPAN_H
#define _KSPAN_H

#if defined(KSPAN_DISABLE) || (defined(CONFIG_KSPAN_IN_TREE) && !IS_ENABLED(CONFIG_KSPAN))
#include "kspan/stubs.h"
#else

#if !defined(MODULE) && !IS_BUILTIN(CONFIG_KSPAN)
#ifdef CONFIG_KSPAN_IN_TREE
#error "built-in code cannot call kspan.ko; set CONFIG_KSPAN=y, or build this driver as a module"
#else
#error "built-in code cannot call kspan.ko; run kspan's 'kmod/in-tree add' and set CONFIG_KSPAN=y"
#endif
#endif

#include "kspan/accum.h"
#include "kspan/clock.h"
#include "kspan/key.h"
#include "kspan/log.h"
#include "kspan/site.h"
#include "kspan/stages.h"
#include "kspan/tag.h"
#include "kspan/timer.h"

/**
 * KSPAN_SCOPE() - Time from here to the end of the block, by any exit.
 * @label: the site's name
 * @...: options
 *
 * This is a declaration. A goto or case that skips it does not compile: move it
 * above the jump, give it braces of its own, or use KSPAN_START(). It cannot be
 * the bare body of an if, nor follow a label with clang.
 *
 * Clean-ups run in reverse, so a scope before a guard() times the unlocking too.
 */
#define KSPAN_SCOPE(label, ...) \
	__KSPAN_SCOPE(__KSPAN_SITE(KSPAN_KIND_SCOPE, __KSPAN_LABEL(label), __VA_ARGS__))

/**
 * KSPAN_FUNC() - KSPAN_SCOPE(), labelled with the function's name.
 * @...: options
 */
#define KSPAN_FUNC(...) __KSPAN_SCOPE(__KSPAN_SITE(KSPAN_KIND_SCOPE, __func__, __VA_ARGS__))

/**
 * KSPAN_SCOPE_NAMED() - KSPAN_SCOPE() with a timer that can be stopped early.
 * @timer: the name of the &struct kspan_timer to declare
 * @label: the site's name
 * @...: options
 *
 * Give its address to kspan_stop(), kspan_cancel(), kspan_set_value() or a tag.
 */
#define KSPAN_SCOPE_NAMED(timer, label, ...)			\
	__KSPAN_TIMER(timer, __kspan_named_begin, kspan_stop,	\
		      __KSPAN_SITE(KSPAN_KIND_SCOPE, __KSPAN_LABEL(label), __VA_ARGS__))

/**
 * KSPAN_START() - Start a timer that you own, for kspan_stop() to end.
 * @timer: a pointer to it; on the stack or in a request, and zeroed before its first use
 * @label: the site's name
 * @...: options
 *
 * A goto may skip this. If @timer is running, its earlier pass is counted as
 * abandoned. The timer may outlive the module that started it. Its span names
 * its submitter and the CPUs of both ends, and is never taken for nesting. Of a
 * running timer and its copies, only the first to be stopped counts, unless a reset
 * comes between or the table of requests was full.
 *
 * A timer that starts while its site is off stays stopped. One that is running as
 * its site goes off is still counted, unless the site is then reset.
 */
#define KSPAN_START(timer, label, ...)	\
	__kspan_timer_start(timer,	\
			    __KSPAN_SITE(KSPAN_KIND_TIMER, __KSPAN_LABEL(label), __VA_ARGS__))

/**
 * kspan_set_value() - Attach a number of your own to a timer's pass.
 * @timer: a pointer to it
 * @value: a u64, such as a sector or an address; evaluated only while @timer runs
 */
#define kspan_set_value(timer, value) \
	__KSPAN_IF_RUNNING(timer, __kspan_timer_set(__kspan_timer, value, 0))

/**
 * kspan_set_bytes() - Give a timer's pass a size, which is also its value.
 * @timer: a pointer to it
 * @bytes: a u64; evaluated only while @timer runs
 *
 * The sizes are added up exactly, for a rate in bytes a second.
 */
#define kspan_set_bytes(timer, bytes) \
	__KSPAN_IF_RUNNING(timer, __kspan_timer_set(__kspan_timer, bytes, __KSPAN_ORIGIN_BYTES))

/**
 * KSPAN_ACCUM() - Add up the laps of a loop into one span, at the end of the block.
 * @accum: the name of the &struct kspan_accum to declare, for kspan_lap_start()
 * @label: the site's name
 * @...: options
 *
 * The span has the laps' total as its duration, their number, and their extent.
 * With no laps there is no span. Like KSPAN_SCOPE(), this is a declaration.
 */
#define KSPAN_ACCUM(accum, label, ...)							\
	__KSPAN_NO_SKIP();								\
	struct kspan_accum accum __kspan_cleanup(__kspan_accum_end) = __kspan_accum_begin( \
		__KSPAN_SITE(KSPAN_KIND_ACCUM, __KSPAN_LABEL(label), __VA_ARGS__))

/**
 * KSPAN_BETWEEN() - Count a span between two kspan_cycles() values.
 * @label: the site's name
 * @begin: evaluated only while the site is on
 * @end: also evaluated only then; if it is before @begin, the span is counted as invalid
 * @...: options
 *
 * The CPU on which the span began is unknown, and it is never taken for nesting.
 */
#define KSPAN_BETWEEN(label, begin, end, ...) \
	__KSPAN_BETWEEN(__kspan_between, label, begin, end, __VA_ARGS__)

/**
 * KSPAN_BETWEEN_NS() - KSPAN_BETWEEN() for two times in nanoseconds, on any one clock.
 * @label: the site's name
 * @begin: such as a ktime_get_ns() value, or a device's own stamp
 * @end: from the same clock
 * @...: options
 *
 * The length is rounded to a cycle of kspan's clock. On a timeline the span ends at this call.
 */
#define KSPAN_BETWEEN_NS(label, begin, end, ...) \
	__KSPAN_BETWEEN(__kspan_between_ns, label, begin, end, __VA_ARGS__)

#endif /* the live macros */
#endif /* _KSPAN_H */
