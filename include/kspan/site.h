/* SPDX-License-Identifier: GPL-2.0 */
/* The descriptor that a macro leaves in a driver. Include <kspan.h>, not this. */
#ifndef _KSPAN_SITE_H
#define _KSPAN_SITE_H

#include <linux/jump_label.h>
#include <linux/module.h>
#include <linux/moduleparam.h>

#include "../uapi/kspan.h"

#define __KSPAN_LIVE
#include "stubs.h"

struct kspan_bank;

/* What a descriptor is to kspan. */
enum __kspan_role {
	__KSPAN_ROLE_SITE,
	__KSPAN_ROLE_KEYED,	/* the site of KSPAN_START_KEY() */
	__KSPAN_ROLE_FINDER,	/* kspan_find(); its stamp stands for its label */
	__KSPAN_ROLE_HOLD,	/* keyed, under the one label that all locks share */
};

/* A cache line of its own, so that the driver's writes to its neighbours cost a pass nothing. */
struct kspan_desc {
	/* Every pass reads these, and kspan writes them only at a cut. */
	struct kspan_bank __percpu *bank;	/* under RCU; never NULL once the key was on */
	u32 stamp;				/* the upper half of a pass's origin */

	u32 line;
	union {
		struct static_key_false key;
		struct kspan_desc *parent;	/* a stage's scope, whose key it goes by */
	};
	union {
		const char *label;		/* until kspan has copied it */
		struct kspan_desc *twin;	/* then the next with the same identity */
	};
	const char *file;
	const char *function;
	u8 kind;				/* enum kspan_site_kind */
	u8 log_type;				/* enum kspan_log_type */
	struct kspan_options options;
	u8 role;				/* enum __kspan_role */
	union {
		u32 source_sum;			/* until kspan has copied it */
		u32 token;			/* then, by which a named scope finds its bank */
	};
} __aligned(64);

/*
 * kspan finds a module's sites in its table of parameters, the only table that
 * a module can extend with no linker script and that is readable before its
 * init runs. These entries have no permissions, so sysfs does not show them,
 * and their set method marks them as ours.
 *
 * The number in that method's name versions all that drivers compile in: this
 * descriptor, the timer and the calls that take them. A driver built with
 * another number does not load.
 */
#define __kspan_site_tag __kspan_driver_abi_2
int __kspan_site_tag(const char *value, const struct kernel_param *param);

/*
 * This lives in the driver, as the loader reads it after letting go of kspan. It
 * is kept even with no site, since a driver that only stops timers must match too.
 */
static const struct kernel_param_ops __kspan_site_ops __used = {
	.set = __kspan_site_tag,
};

/* All built-in code shares one table, so there an entry's name ends with its module's. */
#define __KSPAN_BUILTIN_PREFIX "kspan.site."
#ifdef MODULE
#define __KSPAN_PARAM_NAME "kspan.site"
#else
#define __KSPAN_PARAM_NAME __KSPAN_BUILTIN_PREFIX KBUILD_MODNAME
#endif

#define __KSPAN_LIST(operations, descriptor)					\
	static struct kernel_param __moduleparam_const __kspan_param __used	\
	__section("__param") __aligned(__alignof__(struct kernel_param)) = {	\
		.name = __KSPAN_PARAM_NAME,					\
		.mod = THIS_MODULE,						\
		.ops = operations,						\
		.level = -1,							\
		.arg = descriptor,						\
	}

#define __KSPAN_NAMES(site_kind, site_label)                                                       \
	.line = __LINE__, .label = site_label, .file = __FILE__, .function = __func__,             \
	.kind = site_kind

#define __KSPAN_SITE(kind, label, ...) \
	__KSPAN_DESC(__KSPAN_ROLE_SITE, kind, KSPAN_LOG_NONE, label, __VA_ARGS__)
#define __KSPAN_DESC(site_role, site_kind, type, site_label, ...)		\
({										\
	static struct kspan_desc __kspan_site = {				\
		__KSPAN_NAMES(site_kind, site_label),					\
		.log_type = type,						\
		.role = site_role,						\
		.options = { __VA_ARGS__ },					\
	};									\
	__KSPAN_LIST(&__kspan_site_ops, &__kspan_site);				\
										\
	__KSPAN_CHECK_OPTIONS(__VA_ARGS__);					\
	&__kspan_site;								\
})

static __always_inline bool __kspan_site_on(struct kspan_desc *site)
{
	return static_branch_unlikely(&site->key);
}

#endif /* _KSPAN_SITE_H */
