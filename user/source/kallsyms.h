/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's lists of symbols: all of them, those that can be traced, and those that must not. */
#ifndef KSPAN_SOURCE_KALLSYMS_H
#define KSPAN_SOURCE_KALLSYMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <uapi/kspan.h>

#define KSPAN_CORE_KERNEL "vmlinux"	/* stands for a module's name */

struct kspan_listed {
	const char *name;
	const char *module;
	uint64_t address;		/* or 0, if the kernel hides it */
	bool is_text;
	uint8_t marks;			/* for the caller's use */
};

/* A zeroed structure is empty. */
struct kspan_symbol_list {
	struct kspan_listed *items;
	size_t len;
	char *text;
};

enum kspan_symbol_source {
	KSPAN_SYMBOLS_ALL,		/* in the kernel's order; only these have addresses */
	KSPAN_SYMBOLS_TRACEABLE,
	KSPAN_SYMBOLS_BLACKLISTED,	/* for kprobes */
};

/* Returns 0 or a negative errno. Always clear. */
int kspan_symbol_list_read(struct kspan_symbol_list *list, enum kspan_symbol_source source);
void kspan_symbol_list_clear(struct kspan_symbol_list *list);

/* @list must not be of KSPAN_SYMBOLS_ALL. */
bool kspan_symbol_list_has(const struct kspan_symbol_list *list, const char *module,
			   const char *name);

/* Opens a file of tracefs, wherever that is mounted. Returns it, or a negative errno. */
int kspan_tracefs_open(const char *name, int flags);

#endif /* KSPAN_SOURCE_KALLSYMS_H */
