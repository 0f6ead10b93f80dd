/* SPDX-License-Identifier: GPL-2.0 */
/*
 * kspan's macros, compiled to nothing: arguments are checked but not evaluated.
 * This file needs no other part of kspan, so a driver may carry a copy as its
 * own kspan.h. The live macros share its first half.
 */
#ifndef _KSPAN_STUBS_H
#define _KSPAN_STUBS_H

#include <linux/build_bug.h>
#include <linux/compiler.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/ratelimit.h>
#include <linux/types.h>

/**
 * struct kspan_options - What may follow a site's label.
 * @detail: from 0, the default, to 255; ``--detail N`` leaves out the sites above N
 */
struct kspan_options {
	u8 detail;
};

/* Only a literal pastes onto "". It must have 1 to 255 bytes. */
#define __KSPAN_LABEL(label) \
	__builtin_choose_expr(sizeof(char[sizeof("" label "") - 2 < 255 ? 1 : -1]), label, 0)

/*
 * An initialiser would take the 3 of KSPAN_SCOPE("q%d", 3) for the first option.
 * Written after a structure, only ".option = value" is an expression.
 */
#define __KSPAN_CHECK_OPTIONS(...) __KSPAN_CHECK_EACH(__VA_ARGS__, , , )
#define __KSPAN_CHECK_EACH(a, b, c, ...) \
	((void)(__KSPAN_CHECK_ONE(a) + __KSPAN_CHECK_ONE(b) + __KSPAN_CHECK_ONE(c)))
#define __KSPAN_CHECK_ONE(option) __alignof__(typeof((*(struct kspan_options *)NULL) option))

struct __kspan_symbol {
	s64 value;
	const char *name;
};

/* sparse cannot compare strings. */
#ifdef __CHECKER__
#define __KSPAN_CHECK_TAG(name) ((void)sizeof("" name ""))
#else
#define __KSPAN_CHECK_TAG(name)								\
	BUILD_BUG_ON_MSG(sizeof("" name "") - 2 >= 31 || __builtin_strchr(name, ',') ||	\
			 __builtin_strchr(name, '=') || __builtin_strchr(name, ' ') ||	\
			 !__builtin_strcmp(name, "cpu") || !__builtin_strcmp(name, "task") || \
			 !__builtin_strcmp(name, "context") ||				\
			 !__builtin_strcmp(name, "value") || !__builtin_strcmp(name, "bytes"), \
			 "rename this tag; <kspan/tag.h> says which names are allowed")
#endif

#ifdef __CHECKER__	/* sparse lacks the built-in */
#define __KSPAN_IS_POINTER(key) (sizeof(key) == sizeof(long))
#else
#define __KSPAN_IS_POINTER(key) (__builtin_classify_type(key) == __builtin_classify_type(""))
#endif

/* A negative integer is the same key at any width, and a pointer is not cast to a wider type. */
#define __KSPAN_KEY(key) \
	((u64)(__force typeof(__builtin_choose_expr(__KSPAN_IS_POINTER(key), 0UL, 0ULL)))(key))

/*
 * gcc lets a goto or case skip a variable that has a cleanup, and then runs the
 * cleanup on garbage. It does refuse to skip a variably modified type, so a
 * scope declares one whose size gcc does not fold. clang needs no such help.
 */
#if defined(__clang__) || defined(__CHECKER__)
#define __KSPAN_NO_SKIP() static_assert(1)
#else
#define __KSPAN_NO_SKIP()								\
	_Pragma("GCC diagnostic push")							\
	_Pragma("GCC diagnostic ignored \"-Wvla\"")					\
	typedef char __UNIQUE_ID(a_jump_skips_this_kspan_scope)[({ 1; }) + 0 * (long)""]	\
		__maybe_unused;								\
	_Pragma("GCC diagnostic pop")							\
	static_assert(1)
#endif

/**
 * enum kspan_state - What kspan_log_state() reports.
 * @KSPAN_STATE_INIT: setting up
 * @KSPAN_STATE_RUNNING: at work
 * @KSPAN_STATE_WAITING: idle, or held up
 * @KSPAN_STATE_STOP: shutting down
 */
enum kspan_state {
	KSPAN_STATE_INIT,
	KSPAN_STATE_RUNNING,
	KSPAN_STATE_WAITING,
	KSPAN_STATE_STOP,
};

/* What kspan_log_error() needs for the kernel log. */
struct __kspan_error_site {
	struct ratelimit_state limit;
	const char *module;
	const char *function;
};

#define __KSPAN_ERROR_SITE()								\
({											\
	static struct __kspan_error_site __kspan_where = {				\
		RATELIMIT_STATE_INIT(__kspan_where.limit, DEFAULT_RATELIMIT_INTERVAL,	\
				     DEFAULT_RATELIMIT_BURST),				\
		KBUILD_MODNAME, __func__,						\
	};										\
											\
	&__kspan_where;									\
})

static inline __printf(3, 0) void __kspan_print_error(struct __kspan_error_site *site, long code,
						      const char *format, va_list args)
{
	char text[256], name[32] = "";
	bool cut;
	int len;

	if (!___ratelimit(&site->limit, site->function))
		return;
	len = vsnprintf(text, sizeof(text), format, args);
	cut = len >= sizeof(text);
	len = cut ? sizeof(text) - 1 : len;
	len -= len && text[len - 1] == '\n';
	if (IS_ERR_VALUE(code))
		snprintf(name, sizeof(name), " %pe", ERR_PTR(code));
	printk(KERN_ERR "%s: %s: %*pEhp%s (error %ld%s)\n", site->module, site->function, len, text,
	       cut ? " [truncated]" : "", code, name);
}

#ifndef __KSPAN_LIVE

struct kspan_timer {
};

struct kspan_stages {
};

struct kspan_accum {
};

#define __KSPAN_CHECK(label, ...) \
	((void)__KSPAN_LABEL(label), __KSPAN_CHECK_OPTIONS(__VA_ARGS__))

/* The operand of sizeof is checked and counts as a use, but is not evaluated. */
#define __KSPAN_UNEVALUATED(type, value) ((void)sizeof((type){ value }))

#define __KSPAN_DECLARE(type, name, label, ...)	\
	__KSPAN_NO_SKIP();			\
	struct type name __maybe_unused;	\
	typedef typeof(__KSPAN_CHECK(label, __VA_ARGS__)) *__UNIQUE_ID(kspan_check) __maybe_unused

#define KSPAN_SCOPE_NAMED(timer, label, ...) __KSPAN_DECLARE(kspan_timer, timer, label, __VA_ARGS__)
#define KSPAN_SCOPE(label, ...) \
	KSPAN_SCOPE_NAMED(__UNIQUE_ID(kspan_scope), label, ##__VA_ARGS__)
#define KSPAN_FUNC(...) KSPAN_SCOPE("function", __VA_ARGS__)
#define KSPAN_START(timer, label, ...) (kspan_stop(timer), __KSPAN_CHECK(label, __VA_ARGS__))
#define KSPAN_BETWEEN(label, begin, end, ...)					\
	(__KSPAN_UNEVALUATED(u64, begin), __KSPAN_UNEVALUATED(u64, end),	\
	 __KSPAN_CHECK(label, __VA_ARGS__))
#define kspan_stop(timer) __KSPAN_UNEVALUATED(struct kspan_timer *, timer)
#define kspan_cancel(timer) kspan_stop(timer)
#define kspan_set_value(timer, value) (kspan_stop(timer), __KSPAN_UNEVALUATED(u64, value))
#define kspan_set_bytes kspan_set_value
#define KSPAN_BETWEEN_NS KSPAN_BETWEEN
#define KSPAN_STAGES(stages, label, ...) __KSPAN_DECLARE(kspan_stages, stages, label, __VA_ARGS__)
#define kspan_stage(stages, label) \
	(__KSPAN_UNEVALUATED(struct kspan_stages *, stages), (void)__KSPAN_LABEL(label))
#define kspan_cycles() ((u64)0)
#define KSPAN_ACCUM(accum, label, ...) __KSPAN_DECLARE(kspan_accum, accum, label, __VA_ARGS__)
#define kspan_lap_start(accum) __KSPAN_UNEVALUATED(struct kspan_accum *, accum)
#define kspan_lap_stop(accum) kspan_lap_start(accum)

#define __KSPAN_TAG(timer, name, type, value)	\
do {						\
	__KSPAN_CHECK_TAG(name);		\
	kspan_stop(timer);			\
	__KSPAN_UNEVALUATED(type, value);	\
} while (0)

#define kspan_tag_text(timer, name, text) __KSPAN_TAG(timer, name, const char *, text)
#define kspan_tag_int(timer, name, number) __KSPAN_TAG(timer, name, s64, number)
#define kspan_tag_errno(timer, name, result) __KSPAN_TAG(timer, name, long, result)
#define kspan_tag_symbol(timer, name, number, ...) \
	kspan_tag_int(timer, name, ((void)(struct __kspan_symbol[]){ __VA_ARGS__ }, number))

static __always_inline struct kspan_timer *__kspan_no_timer(void)
{
	static struct kspan_timer none;

	return &none;
}

#define KSPAN_START_KEY(key, label, ...)	\
({						\
	(void)sizeof(__KSPAN_KEY(key));		\
	__KSPAN_CHECK(label, __VA_ARGS__);	\
	__kspan_no_timer();			\
})
#define kspan_find(key, label) KSPAN_START_KEY(key, label)

/* Never defined, since it is never called. */
__printf(1, 2) int __kspan_check_format(const char *format, ...);

/* A statement, as gcc 14 checks no format after "0 &&". */
#define kspan_log_debug(format, ...)					\
({									\
	if (0)								\
		__kspan_check_format("" format, ##__VA_ARGS__);		\
})
#define kspan_log_info kspan_log_debug
#define kspan_log_warn kspan_log_debug
#define kspan_log_event kspan_log_debug
#define kspan_log_op kspan_log_debug
#define kspan_log_state(state, format, ...) \
	(__KSPAN_UNEVALUATED(enum kspan_state, state), kspan_log_debug(format, ##__VA_ARGS__))
#define kspan_log_alloc(allocator, purpose, size)	\
	(__KSPAN_UNEVALUATED(const char *, allocator),	\
	 __KSPAN_UNEVALUATED(const char *, purpose), __KSPAN_UNEVALUATED(u64, size))

static inline __printf(3, 4) void __kspan_error(struct __kspan_error_site *site, long code,
						const char *format, ...)
{
	va_list args;

	va_start(args, format);
	__kspan_print_error(site, code, format, args);
	va_end(args);
}

#define kspan_log_error(code, format, ...) \
	__kspan_error(__KSPAN_ERROR_SITE(), code, "" format, ##__VA_ARGS__)

#endif /* __KSPAN_LIVE */
#endif /* _KSPAN_STUBS_H */
