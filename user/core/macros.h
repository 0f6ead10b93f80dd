/* SPDX-License-Identifier: GPL-2.0 */
/* The macros that the kernel has and the C library lacks, and arrays that grow. */
#ifndef KSPAN_CORE_MACROS_H
#define KSPAN_CORE_MACROS_H

#include <stddef.h>
#include <stdlib.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#endif

/**
 * kspan_array_grow() - Make room in an array for one more item.
 * @items: the array, or NULL
 * @len: the number of items in it
 * @room: the number that fit; updated
 * @item_bytes: the size of one
 *
 * Return: the array, which may have moved, or NULL if it is full and unchanged.
 */
static inline void *kspan_array_grow(void *items, size_t len, size_t *room, size_t item_bytes)
{
	size_t more = *room ? 2 * *room : 8;

	if (len < *room)
		return items;
	items = reallocarray(items, more, item_bytes);
	if (items)
		*room = more;
	return items;
}

/* Has a function's format checked, as the kernel's macro does. */
#ifndef __printf
#define __printf(string, first) __attribute__((__format__(__printf__, string, first)))
#endif

/* Keeps a rare case out of a loop, whose variables can then stay in registers. */
#define kspan_rare __attribute__((__noinline__))

/* Has all else that a function calls inlined in it, as far as this file defines that. */
#define kspan_flat __attribute__((__flatten__))

#ifndef container_of
#define container_of(pointer, type, member) \
	((type *)(void *)((char *)(pointer) - offsetof(type, member)))
#endif

#endif /* KSPAN_CORE_MACROS_H */
