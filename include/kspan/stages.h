/* SPDX-License-Identifier: GPL-2.0 */
/* A scope whose time is split into stages. Include <kspan.h>, not this. */
#ifndef _KSPAN_STAGES_H
#define _KSPAN_STAGES_H

#include "timer.h"

/**
 * struct kspan_stages - A scope and the stage that is under way. KSPAN_STAGES() declares it.
 */
struct kspan_stages {
	/* private: */
	u64 origin;		/* the scope's; 0 while it is off, and the rest is then undefined */
	u64 begin;
	struct kspan_desc *scope;
	struct kspan_desc *stage;	/* the scope's, until the first stage */
	u64 stage_origin;
	u64 stage_begin;
	u64 own;		/* the scope's self time, from before the first stage */
	u64 owed;		/* what the last boundary cost the stage beyond the usual */
};

/* No pass has this origin, so the first boundary takes the general path. */
#define __KSPAN_NO_STAGE 1

void __kspan_stage(struct kspan_stages *stages, struct kspan_desc *next);
void __kspan_end_stages(struct kspan_stages *stages);

static __always_inline bool __kspan_stages_begin(struct kspan_stages *stages,
						 struct kspan_desc *site)
{
	stages->origin = 0;
	if (__kspan_site_on(site)) {
		stages->scope = site;
		stages->stage = site;
		stages->stage_origin = __KSPAN_NO_STAGE;
		stages->begin = __kspan_begin(site, &stages->origin);
	}
	return true;
}

static __always_inline void __kspan_stages_end(struct kspan_stages *stages)
{
	if (unlikely(stages->origin)) {
		__kspan_end_stages(stages);
		__kspan_keep_frame();
	}
}

/* Or a kernel that zeroes its stack would do that on every pass, even while the site is off. */
#if __has_attribute(__uninitialized__)
#define __KSPAN_UNSET __attribute__((__uninitialized__))
#else
#define __KSPAN_UNSET
#endif

/* A stage's descriptor has the address of its scope's, which must therefore have a name. */
#define __KSPAN_STAGES(stages, scope, label, sum, ...)					\
	__KSPAN_NO_SKIP();								\
	static struct kspan_desc scope = {						\
		__KSPAN_NAMES(KSPAN_KIND_SCOPE, label), .options = { __VA_ARGS__ },	\
		.source_sum = sum,							\
	};										\
	struct kspan_stages stages __kspan_cleanup(__kspan_stages_end) __KSPAN_UNSET;	\
	const bool __PASTE(scope, _has_begun) __maybe_unused = ({			\
		__KSPAN_LIST(&__kspan_site_ops, &scope);				\
											\
		__KSPAN_CHECK_OPTIONS(__VA_ARGS__);					\
		__kspan_stages_begin(&stages, &scope);					\
	})

#define __KSPAN_STAGE(stages, scope, label)						\
({											\
	static struct kspan_desc __kspan_next = {					\
		__KSPAN_NAMES(KSPAN_KIND_STAGE, label), .parent = &scope,		\
	};										\
	__KSPAN_LIST(&__kspan_site_ops, &__kspan_next);					\
											\
	if (unlikely((stages)->origin))							\
		__kspan_stage(stages, &__kspan_next);					\
})

/**
 * KSPAN_STAGES() - KSPAN_SCOPE(), with its time split by kspan_stage().
 * @stages: the name of the &struct kspan_stages to declare
 * @label: the scope's name
 * @...: options
 *
 * The stages add up to the scope. What comes before the first is the scope's self time.
 */
#define KSPAN_STAGES(stages, label, ...)						\
	__KSPAN_STAGES(stages, __kspan_innermost, __KSPAN_LABEL(label), 0, __VA_ARGS__);\
	struct kspan_stages *const __kspan_stages __maybe_unused = &stages

/**
 * kspan_stage() - End the stage under way and begin this one, with one reading of the clock.
 * @stages: a pointer to the innermost KSPAN_STAGES() around it, in the same function
 * @label: the stage's name
 *
 * This is a plain statement. It may be in a loop or a branch, and a goto may pass it. A stage is a
 * site of its own, which is on whenever its scope is. The last ends with the scope.
 */
#define kspan_stage(stages, label)							\
do {											\
	BUILD_BUG_ON_MSG(__builtin_constant_p((stages) != __kspan_stages) &&		\
			 (stages) != __kspan_stages,					\
			 "give kspan_stage() the innermost KSPAN_STAGES()");		\
	__KSPAN_STAGE(__kspan_stages, __kspan_innermost, __KSPAN_LABEL(label));		\
} while (0)

#endif /* _KSPAN_STAGES_H */
