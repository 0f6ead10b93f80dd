/* SPDX-License-Identifier: GPL-2.0 */
/* Timers that kspan holds for a driver. Include <kspan.h>, not this. */

/**
 * DOC: Keyed requests
 *
 * These time a request whose structure has no room for a timer. A key is a pointer or an integer.
 * A request is known by its key and label together, in every module, so a label for keys that are
 * small integers should be the driver's own.
 *
 * Both forms give a timer and never NULL. It is a stopped one, on which every call does nothing,
 * if there is no such request. Use it at once and do not keep it, since it goes to another request
 * after this one has ended or been reset. The caller serialises the calls on one key.
 */
#ifndef _KSPAN_KEY_H
#define _KSPAN_KEY_H

#include "timer.h"

extern struct kspan_timer __kspan_stopped;

struct kspan_timer *__kspan_start_key(struct kspan_desc *site, u64 key, bool is_pointer);
struct kspan_timer *__kspan_find(const struct kspan_desc *finder, u64 key);

static __always_inline struct kspan_timer *__kspan_no_timer(void)
{
	/* Knowing this, the compiler can drop the calls on it, and leave only the NOP. */
	if (__kspan_stopped.origin)
		__builtin_unreachable();
	return &__kspan_stopped;
}

static __always_inline struct kspan_timer *__kspan_keyed(struct kspan_timer *timer)
{
	__kspan_keep_frame();
	return timer;
}

#define __KSPAN_IF_KEYED(role, label, call, ...)					\
({											\
	struct kspan_desc *const __kspan_at = __KSPAN_DESC(role, KSPAN_KIND_TIMER,	\
		KSPAN_LOG_NONE, __KSPAN_LABEL(label), __VA_ARGS__);			\
											\
	__kspan_site_on(__kspan_at) ? __kspan_keyed(call) : __kspan_no_timer();		\
})

/**
 * KSPAN_START_KEY() - Start a timer that kspan holds, for kspan_find() to give back.
 * @key: evaluated only while the site is on, or still has requests in flight
 * @label: the site's name
 * @...: options
 *
 * If @key is running under this label, its earlier pass is counted as abandoned. If the table of
 * requests is full, that is counted and the request is not timed.
 *
 * Return: The timer, for tags.
 */
#define KSPAN_START_KEY(key, label, ...)						\
	__KSPAN_IF_KEYED(__KSPAN_ROLE_KEYED, label,					\
			 __kspan_start_key(__kspan_at, __KSPAN_KEY(key), __KSPAN_IS_POINTER(key)), \
			 __VA_ARGS__)

/**
 * kspan_find() - Find the timer that KSPAN_START_KEY() started, from any file or module.
 * @key: evaluated only while a site with this label is on, or still has requests in flight
 * @label: a string literal
 *
 * A key that is not there is counted as not found. So are those of requests that began before the
 * site was on, or before a reset.
 *
 * Return: The timer, as in ``kspan_stop(kspan_find(urb, "urb"))``.
 */
#define kspan_find(key, label) \
	__KSPAN_IF_KEYED(__KSPAN_ROLE_FINDER, label, __kspan_find(__kspan_at, __KSPAN_KEY(key)))

#endif /* _KSPAN_KEY_H */
