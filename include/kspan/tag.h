/* SPDX-License-Identifier: GPL-2.0 */
/* Tags on a timer's pass. Include <kspan.h>, not this. */

/**
 * DOC: Tags
 *
 * A tag is a property of a span that takes few values, such as its device, queue, operation or
 * result. kspan keeps exact statistics for each combination, which ``--by`` and ``--where`` use.
 *
 * Each form takes a named scope, an owned timer or a keyed one, at any time while that runs and in
 * any context. The value is evaluated only then. A pass keeps up to four tags and counts any more
 * as lost, and a later tag replaces an earlier one of the same name.
 *
 * A name is a string literal of 1 to 31 bytes with no comma, equals sign or space. It cannot be
 * "cpu", "task", "context", "value" or "bytes", which ``--by`` has a meaning for.
 */
#ifndef _KSPAN_TAG_H
#define _KSPAN_TAG_H

#include "timer.h"

enum __kspan_tag_kind {
	__KSPAN_TAG_TEXT,
	__KSPAN_TAG_NUMBER,
	__KSPAN_TAG_ERRNO,
};

/* kspan finds these as it does sites; see <kspan/site.h>. */
struct kspan_tag_desc {
	u64 id;				/* kspan's hash of the rest, the same after a reload */
	u16 kind;			/* enum __kspan_tag_kind */
	u16 nr_symbols;
	const char *name;
	const struct __kspan_symbol *symbols;
};

int __kspan_tag_mark(const char *value, const struct kernel_param *param);

static const struct kernel_param_ops __kspan_tag_ops __maybe_unused = {
	.set = __kspan_tag_mark,
};

/* Each returns the timer's new handle, and trusts neither the old one nor the origin. */
u64 __kspan_tag_text(u64 handle, u64 origin, const struct kspan_tag_desc *tag, const char *text);
u64 __kspan_tag_number(u64 handle, u64 origin, const struct kspan_tag_desc *tag, s64 number);

#define __KSPAN_TAG(timer, call, tag_kind, tag_name, value, table, nr)			\
do {											\
	static struct kspan_tag_desc __kspan_tag = {					\
		.kind = tag_kind,							\
		.nr_symbols = nr,							\
		.name = "" tag_name "",							\
		.symbols = table,							\
	};										\
	__KSPAN_LIST(&__kspan_tag_ops, &__kspan_tag);					\
											\
	__KSPAN_CHECK_TAG(tag_name);							\
	__KSPAN_IF_RUNNING(timer, __kspan_timer->handle =				\
		call(__kspan_timer->handle, __kspan_timer->origin, &__kspan_tag, value)); \
} while (0)

/**
 * kspan_tag_text() - Tag a pass with a string.
 * @timer: a pointer to its timer
 * @name: the tag's name
 * @text: its first 31 bytes are copied, and NULL shows as "(null)"
 */
#define kspan_tag_text(timer, name, text) \
	__KSPAN_TAG(timer, __kspan_tag_text, __KSPAN_TAG_TEXT, name, text, NULL, 0)

/**
 * kspan_tag_int() - Tag a pass with a number.
 * @timer: a pointer to its timer
 * @name: the tag's name
 * @number: an s64
 */
#define kspan_tag_int(timer, name, number) \
	__KSPAN_TAG(timer, __kspan_tag_number, __KSPAN_TAG_NUMBER, name, number, NULL, 0)

/**
 * kspan_tag_symbol() - Tag a pass with a number that has names.
 * @timer: a pointer to its timer
 * @name: the tag's name
 * @number: an s64, which shows as itself if it has no name
 * @...: constant pairs such as ``{ READ, "read" }``, as for ``__print_symbolic()``
 */
#define kspan_tag_symbol(timer, name, number, ...)					\
do {											\
	static const struct __kspan_symbol __kspan_symbols[] = { __VA_ARGS__ };		\
											\
	__KSPAN_TAG(timer, __kspan_tag_number, __KSPAN_TAG_NUMBER, name, number,	\
		    __kspan_symbols, ARRAY_SIZE(__kspan_symbols));			\
} while (0)

static __always_inline s64 __kspan_errno(long result)
{
	return result < 0 ? result : 0;
}

/**
 * kspan_tag_errno() - Tag a pass with its result.
 * @timer: a pointer to its timer
 * @name: the tag's name
 * @result: a negative errno shows as "-EIO" does, and zero or more as "ok"
 */
#define kspan_tag_errno(timer, name, result) \
	__KSPAN_TAG(timer, __kspan_tag_number, __KSPAN_TAG_ERRNO, name, __kspan_errno(result), \
		    NULL, 0)

#endif /* _KSPAN_TAG_H */
