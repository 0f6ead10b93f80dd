/* SPDX-License-Identifier: GPL-2.0 */
/* Log lines, on the spans' timeline. Include <kspan.h>, not this. */

/**
 * DOC: Log lines
 *
 * Each is a site, labelled with its format, which must be a literal. Any context will do. Except in
 * kspan_log_error(), arguments are evaluated only while the site is on. A message is cut at 255
 * bytes, and needs no newline.
 *
 * The levels are debug, info, warn and error. A line passes at its own level and
 * those before it, and none passes at the level off.
 */
#ifndef _KSPAN_LOG_H
#define _KSPAN_LOG_H

#include "site.h"

/* Smaller allocations are too many to be worth a line. */
#define KSPAN_LOG_ALLOC_ABOVE_BYTES 1024

__printf(3, 4) void __kspan_log(struct kspan_desc *site, u64 number, const char *format, ...);
__printf(4, 5) void __kspan_log_error(struct kspan_desc *site, struct __kspan_error_site *where,
				      long code, const char *format, ...);
void __kspan_log_alloc(struct kspan_desc *site, const char *allocator, const char *purpose,
		       u64 size);

#define __KSPAN_LOG_SITE(type, label) \
	__KSPAN_DESC(__KSPAN_ROLE_SITE, KSPAN_KIND_LOG, type, "" label)

#define __KSPAN_LOG(type, number, format, ...)						\
do {											\
	struct kspan_desc *const __kspan_at = __KSPAN_LOG_SITE(type, format);		\
											\
	if (__kspan_site_on(__kspan_at))						\
		__kspan_log(__kspan_at, number, format, ##__VA_ARGS__);			\
} while (0)

/**
 * kspan_log_debug() - Log a line at the level debug.
 * @format: as for printk()
 * @...: its arguments
 */
#define kspan_log_debug(format, ...) __KSPAN_LOG(KSPAN_LOG_DEBUG, 0, format, ##__VA_ARGS__)

/**
 * kspan_log_info() - Log a line at the level info.
 * @format: as for printk()
 * @...: its arguments
 */
#define kspan_log_info(format, ...) __KSPAN_LOG(KSPAN_LOG_INFO, 0, format, ##__VA_ARGS__)

/**
 * kspan_log_warn() - Log a line at the level warn.
 * @format: as for printk()
 * @...: its arguments
 */
#define kspan_log_warn(format, ...) __KSPAN_LOG(KSPAN_LOG_WARN, 0, format, ##__VA_ARGS__)

/**
 * kspan_log_error() - Log an error with its code, to the kernel log as well.
 * @code: a negative errno, which is shown by name too, or a number of your own
 * @format: as for printk()
 * @...: its arguments, which are always evaluated
 *
 * It passes at every level. The kernel log gets it even while the site is off and
 * with KSPAN_DISABLE, ten times in five seconds at most for each site.
 *
 * Context: Any in which printk() is safe.
 */
#define kspan_log_error(code, format, ...)						\
do {											\
	struct kspan_desc *const __kspan_at = __KSPAN_LOG_SITE(KSPAN_LOG_ERROR, format); \
											\
	__kspan_log_error(__kspan_site_on(__kspan_at) ? __kspan_at : NULL,		\
			  __KSPAN_ERROR_SITE(), code, format, ##__VA_ARGS__);		\
} while (0)

/**
 * kspan_log_event() - Log something that happened, at every level.
 * @format: as for printk()
 * @...: its arguments
 */
#define kspan_log_event(format, ...) __KSPAN_LOG(KSPAN_LOG_EVENT, 0, format, ##__VA_ARGS__)

/**
 * kspan_log_op() - Log an operator's action, at every level.
 * @format: as for printk()
 * @...: its arguments
 */
#define kspan_log_op(format, ...) __KSPAN_LOG(KSPAN_LOG_OP, 0, format, ##__VA_ARGS__)

/**
 * kspan_log_state() - Log a change of state, at the level info.
 * @state: an &enum kspan_state
 * @format: as for printk()
 * @...: its arguments
 */
#define kspan_log_state(state, format, ...) \
	__KSPAN_LOG(KSPAN_LOG_STATE, state, format, ##__VA_ARGS__)

/**
 * kspan_log_alloc() - Log an allocation of more than 1,024 bytes, at the level info.
 * @allocator: a string, such as "kmalloc", of up to 30 bytes
 * @purpose: a string
 * @size: in bytes
 *
 * The site's label is "alloc".
 */
#define kspan_log_alloc(allocator, purpose, size)					\
do {											\
	struct kspan_desc *const __kspan_at = __KSPAN_LOG_SITE(KSPAN_LOG_ALLOC, "alloc"); \
											\
	if (__kspan_site_on(__kspan_at))						\
		__kspan_log_alloc(__kspan_at, allocator, purpose, size);		\
} while (0)

#endif /* _KSPAN_LOG_H */
