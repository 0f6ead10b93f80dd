// SPDX-License-Identifier: GPL-2.0
#include "source/kallsyms.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/macros.h"

int kspan_tracefs_open(const char *name, int flags)
{
	bool is_mounted = !access("/sys/kernel/tracing/events", F_OK);
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "/sys/kernel/%stracing/%s", is_mounted ? "" : "debug/", name);
	fd = open(path, flags | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

static int open_source(enum kspan_symbol_source source)
{
	int fd;

	if (source == KSPAN_SYMBOLS_TRACEABLE)
		return kspan_tracefs_open("available_filter_functions", O_RDONLY);
	fd = open(source == KSPAN_SYMBOLS_ALL ? "/proc/kallsyms" :
						"/sys/kernel/debug/kprobes/blacklist",
		  O_RDONLY | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

static int read_text(char **text, enum kspan_symbol_source source)
{
	int err, fd = open_source(source);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	size_t room = 0;

	if (fd < 0)
		return fd;
	if (!file) {
		close(fd);
		return -ENOMEM;
	}
	errno = ENODATA;
	err = getdelim(text, &room, '\0', file) < 0 ? -errno : 0;
	fclose(file);
	return err;
}

/* The kernel's lists all end a line in "NAME" or "NAME [MODULE]". Cuts @line up. */
static struct kspan_listed parse(char *line, char *end, bool has_address)
{
	struct kspan_listed symbol = { .module = KSPAN_CORE_KERNEL };
	char *name, *bracket = end[-1] == ']' ? memrchr(line + 1, '[', end - line - 1) : NULL;

	if (bracket) {
		end[-1] = '\0';
		symbol.module = bracket + 1;
		end = bracket - 1;
	}
	*end = '\0';
	for (name = end; name > line && name[-1] != ' ' && name[-1] != '\t';)
		name--;
	symbol.name = name;
	if (has_address && name > line + 2) {
		symbol.address = strtoull(line, NULL, 16);
		symbol.is_text = strchr("tTwW", name[-2]);
	}
	return symbol;
}

static int compare_names(const void *left, const void *right)
{
	const struct kspan_listed *a = left, *b = right;

	return strcmp(a->name, b->name) ?: strcmp(a->module, b->module);
}

int kspan_symbol_list_read(struct kspan_symbol_list *list, enum kspan_symbol_source source)
{
	int err = read_text(&list->text, source);
	size_t room = 0;

	if (err)
		return err;
	for (char *line = list->text, *end; (end = strchr(line, '\n')); line = end + 1) {
		struct kspan_listed *items =
			kspan_array_grow(list->items, list->len, &room, sizeof(*items));

		if (!items)
			return -ENOMEM;
		list->items = items;
		if (end > line)
			items[list->len++] = parse(line, end, source == KSPAN_SYMBOLS_ALL);
	}
	if (source != KSPAN_SYMBOLS_ALL && list->len)
		qsort(list->items, list->len, sizeof(*list->items), compare_names);
	return 0;
}

void kspan_symbol_list_clear(struct kspan_symbol_list *list)
{
	free(list->items);
	free(list->text);
	*list = (struct kspan_symbol_list){ 0 };
}

bool kspan_symbol_list_has(const struct kspan_symbol_list *list, const char *module,
			   const char *name)
{
	const struct kspan_listed wanted = { .name = name, .module = module };

	return list->len && bsearch(&wanted, list->items, list->len, sizeof(wanted), compare_names);
}
