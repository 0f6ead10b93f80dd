/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What "kspan build" writes into its copy of a driver's source. No driver includes this itself.
 * Each insertion lies within one line, and has the effect of the code that it replaces.
 */
#ifndef _KSPAN_BUILD_H
#define _KSPAN_BUILD_H

#include <kspan.h>

#define __KSPAN_LINES(sum)	__KSPAN_STAGES(__kspan_lines, __kspan_function, __func__, sum)
#define __KSPAN_LINE(text)	__KSPAN_STAGE(&__kspan_lines, __kspan_function, text)

/* Takes the place of a KSPAN_FUNC() in a function that has __KSPAN_LINES(). */
#define __KSPAN_NO_FUNC(...)	do { } while (0)

/* Goes before the body of an if or a loop. It needs no closing brace, and takes no break. */
#define __KSPAN_BRANCH(text)	if (__KSPAN_LINE(text), 0) __builtin_unreachable(); else

/* A hold is a keyed request. Many tasks can share a lock, so each reader has a key of its own. */
#define __KSPAN_HOLD_LABEL "\1held"

void __kspan_hold(struct kspan_desc *site, const void *lock, bool is_shared);
void __kspan_release(const struct kspan_desc *finder, const void *lock, bool is_shared);

/* Tags a wait with the place from which @lock is held, if it is. Returns the new handle. */
u64 __kspan_tag_holder(u64 handle, u64 origin, const struct kspan_tag_desc *tag, const void *lock);

#define __KSPAN_WAIT(wait, text, lock)							\
({											\
	wait = __kspan_named_begin(__KSPAN_SITE(KSPAN_KIND_SCOPE, "wait " text));	\
	__KSPAN_TAG(&wait, __kspan_tag_holder, __KSPAN_TAG_TEXT, "holder", lock, NULL, 0); \
})

#define __KSPAN_HOLD(text, lock, is_shared)						\
({											\
	struct kspan_desc *const __kspan_at =						\
		__KSPAN_DESC(__KSPAN_ROLE_HOLD, KSPAN_KIND_TIMER, KSPAN_LOG_NONE, "hold " text); \
											\
	if (__kspan_site_on(__kspan_at))						\
		__kspan_hold(__kspan_at, lock, is_shared);				\
})

#define __KSPAN_FINDER() \
	__KSPAN_DESC(__KSPAN_ROLE_FINDER, KSPAN_KIND_TIMER, KSPAN_LOG_NONE, __KSPAN_HOLD_LABEL)

struct __kspan_held {
	struct kspan_desc *finder;
	const void *lock;
	bool is_shared;
};

static __always_inline void __kspan_let_go(const struct __kspan_held *held)
{
	if (__kspan_site_on(held->finder))
		__kspan_release(held->finder, held->lock, held->is_shared);
}

/* In each of these @call is the kernel's own function or macro, and the rest are its arguments. */

#define __KSPAN_LOCK(call, is_shared, text, lock, ...)					\
({											\
	__auto_type __kspan_lock = (lock);						\
	struct kspan_timer __kspan_wait;						\
											\
	__KSPAN_WAIT(__kspan_wait, text, __kspan_lock);					\
	call(__kspan_lock, ##__VA_ARGS__);						\
	kspan_stop(&__kspan_wait);							\
	__KSPAN_HOLD(text, __kspan_lock, is_shared);					\
})

#define __KSPAN_LOCK_OR_FAIL(call, is_shared, text, lock, ...)				\
({											\
	__auto_type __kspan_lock = (lock);						\
	struct kspan_timer __kspan_wait;						\
	int __kspan_err;								\
											\
	__KSPAN_WAIT(__kspan_wait, text, __kspan_lock);					\
	__kspan_err = call(__kspan_lock, ##__VA_ARGS__);				\
	kspan_stop(&__kspan_wait);							\
	if (!__kspan_err)								\
		__KSPAN_HOLD(text, __kspan_lock, is_shared);				\
	__kspan_err;									\
})

#define __KSPAN_TRY_LOCK(call, is_shared, text, lock, ...)				\
({											\
	__auto_type __kspan_lock = (lock);						\
	__auto_type __kspan_is_taken = call(__kspan_lock, ##__VA_ARGS__);		\
											\
	if (__kspan_is_taken)								\
		__KSPAN_HOLD(text, __kspan_lock, is_shared);				\
	__kspan_is_taken;								\
})

#define __KSPAN_UNLOCK(call, is_shared, text, lock, ...)				\
({											\
	__auto_type __kspan_lock = (lock);						\
											\
	__kspan_let_go(&(struct __kspan_held){ __KSPAN_FINDER(), __kspan_lock, is_shared }); \
	call(__kspan_lock, ##__VA_ARGS__);						\
})

/* A guard's own variables, which have names of their own. Its hold ends before its lock goes. */
struct __kspan_guard {
	const void *lock;
	struct kspan_timer wait;
};

#define __KSPAN_GUARD_ARGUMENT(state, text, argument)					\
({											\
	__auto_type __kspan_lock = (argument);						\
											\
	state.lock = __kspan_lock;							\
	__KSPAN_WAIT(state.wait, text, __kspan_lock);					\
	__kspan_lock;									\
})

#define __KSPAN_GUARD_HELD(state, is_shared, text)					\
	struct __kspan_held __PASTE(state, _held) __kspan_cleanup(__kspan_let_go) = ({	\
		kspan_stop(&state.wait);						\
		__KSPAN_HOLD(text, state.lock, is_shared);				\
		(struct __kspan_held){ __KSPAN_FINDER(), state.lock, is_shared };	\
	})

#define __KSPAN_GUARD(state, is_shared, text, class, lock)				\
	struct __kspan_guard state;							\
	guard(class)(__KSPAN_GUARD_ARGUMENT(state, text, lock));			\
	__KSPAN_GUARD_HELD(state, is_shared, text)

/* Runs the statement that follows once, in the scope of a declaration. */
#define __KSPAN_WITH(declaration, done) \
	for (declaration; ; ({ goto done; })) if (0) { done: break; } else

#define __KSPAN_SCOPED_GUARD(state, is_shared, text, class, lock)			\
	__KSPAN_WITH(struct __kspan_guard state, __PASTE(state, _left))			\
	scoped_guard(class, __KSPAN_GUARD_ARGUMENT(state, text, lock))			\
	__KSPAN_WITH(__KSPAN_GUARD_HELD(state, is_shared, text), __PASTE(state, _released))

#endif /* _KSPAN_BUILD_H */
