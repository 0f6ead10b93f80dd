// SPDX-License-Identifier: GPL-2.0
#include "source/functions.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int kspan_tracefs_open(const char *name, int flags)
{
	bool is_mounted = !access("/sys/kernel/tracing/events", F_OK);
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "/sys/kernel/%stracing/%s", is_mounted ? "" : "debug/", name);
	fd = open(path, flags | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

#define LINE_BYTES 1024

struct listed {
	const char *name;
	const char *module;
};

/* The kernel's lists all end a line in "NAME" or "NAME [MODULE]". Cuts @line up. */
static struct listed parse(char *line)
{
	struct listed symbol = { .module = KSPAN_CORE_KERNEL };
	char *end = strchr(line, '['), *name;

	if (end && end > line) {
		symbol.module = end + 1;
		*strchrnul(end--, ']') = '\0';
	} else {
		end = strchrnul(line, '\n');
	}
	*end = '\0';
	for (name = end; name > line && name[-1] != ' ' && name[-1] != '\t';)
		name--;
	symbol.name = name;
	return symbol;
}

/* Padding, the cold part of a function, a trampoline or a BPF program. */
static bool is_never_called(struct listed symbol)
{
	return !strncmp(symbol.name, "__pfx_", 6) || !strncmp(symbol.name, "__cfi_", 6) ||
	       strstr(symbol.name, ".cold") || !strcmp(symbol.module, "bpf") ||
	       !strncmp(symbol.module, "__builtin__", 11);
}

static bool is_text(const char *type)
{
	return type[1] && strchr("tTwW", type[1]);
}

static int add(struct kspan_matches *matches, struct listed listed, const char *function,
	       uint64_t address)
{
	struct kspan_symbol *symbol = matches->symbols;

	for (; symbol < matches->symbols + matches->len; symbol++) {
		if (address && symbol->address == address)
			return 0;
		if (!strcmp(symbol->name, listed.name) && !strcmp(symbol->module, listed.module)) {
			symbol->copies++;
			return 0;
		}
	}
	if (matches->len == KSPAN_MAX_SYMBOLS)
		return -E2BIG;
	snprintf(symbol->module, sizeof(symbol->module), "%s", listed.module);
	snprintf(symbol->name, sizeof(symbol->name), "%s", listed.name);
	snprintf(symbol->function, sizeof(symbol->function), "%s", function);
	symbol->address = address;
	symbol->copies = 1;
	symbol->is_part = strstr(listed.name + strlen(function), ".part.");
	matches->len++;
	return 0;
}

static int find_symbols(FILE *list, const char *module, const char *name,
			struct kspan_matches *matches)
{
	size_t fixed = strcspn(name, "*?[\\");
	char line[LINE_BYTES], function[KSPAN_NAME_BYTES];
	int err = 0;

	while (!err && fgets(line, sizeof(line), list)) {
		const char *type = strchr(line, ' ');
		struct listed listed;

		if (!type || (matches->has_module && strncmp(type + 3, name, fixed) != 0))
			continue;
		listed = parse(line);
		if (fnmatch(module, listed.module, 0) || is_never_called(listed))
			continue;
		matches->has_module = true;
		/* A pattern with a dot asks for some of the compiler's symbols by themselves. */
		snprintf(function, sizeof(function), "%.*s",
			 (int)strcspn(listed.name, strchr(name, '.') ? "" : "."), listed.name);
		if (fnmatch(name, function, 0))
			continue;
		if (is_text(type))
			err = add(matches, listed, function, strtoull(line, NULL, 16));
		else
			matches->has_data |= !strchr(listed.name, '.');
	}
	return err;
}

/* Whether @name is @other under another prefix, as __x64_sys_getpid is __do_sys_getpid. */
static bool ends_as(const char *name, const char *other)
{
	const char *stem = other + strspn(other, "_"), *rest = strchr(stem, '_');
	size_t len = strlen(name);

	if (stem > other && rest && len >= strlen(rest) && !strcmp(name + len - strlen(rest), rest))
		return true;
	return len >= strlen(stem) && *name == '_' && !strcmp(name + len - strlen(stem), stem);
}

/* The kernel gives some functions a second name on purpose, and a section's start has one too. */
static bool is_another_name(const char *name, const char *function)
{
	return !strcmp(name, "init_module") || !strcmp(name, "cleanup_module") ||
	       !strcmp(function, "init_module") || !strcmp(function, "cleanup_module") ||
	       (*name == '_' && strstr(name, "text")) || *name == '$' || !*name ||
	       ends_as(name, function) || ends_as(function, name);
}

static bool is_among(const char *name, const char *names)
{
	size_t len = strlen(name);

	for (const char *at = strstr(names, name); at; at = strstr(at + 1, name))
		if ((at == names || at[-1] == '|') && (!at[len] || at[len] == '|'))
			return true;
	return false;
}

/* Calls to @other land on @symbol as well, so its whole function takes both names. */
static void add_name(struct kspan_matches *matches, const struct kspan_symbol *symbol,
		     const char *other)
{
	char before[KSPAN_NAME_BYTES];
	size_t len = snprintf(before, sizeof(before), "%s", symbol->function);

	for (size_t i = 0; i < matches->len; i++) {
		struct kspan_symbol *each = &matches->symbols[i];

		if (!strcmp(each->function, before) && !strcmp(each->module, symbol->module))
			snprintf(each->function + len, KSPAN_NAME_BYTES - len, "|%s", other);
	}
}

static void find_merged(FILE *list, struct kspan_matches *matches)
{
	char line[LINE_BYTES], own[KSPAN_NAME_BYTES], other[KSPAN_NAME_BYTES];

	while (matches->len && fgets(line, sizeof(line), list)) {
		uint64_t address = strtoull(line, NULL, 16);
		const struct kspan_symbol *symbol = matches->symbols;
		struct listed listed;

		while (symbol < matches->symbols + matches->len && symbol->address != address)
			symbol++;
		if (!address || symbol == matches->symbols + matches->len)
			continue;
		listed = parse(line);
		snprintf(own, sizeof(own), "%.*s", (int)strcspn(symbol->name, "."), symbol->name);
		snprintf(other, sizeof(other), "%.*s", (int)strcspn(listed.name, "."), listed.name);
		if (strcmp(own, other) != 0 && !is_never_called(listed) &&
		    !is_another_name(other, own) && !is_among(other, symbol->function))
			add_name(matches, symbol, other);
	}
}

static bool is_same_function(const struct kspan_symbol *a, const struct kspan_symbol *b)
{
	return !strcmp(a->module, b->module) && !strcmp(a->function, b->function);
}

/* Brings each function's symbols together. The functions stay in the kernel's order. */
static void group(struct kspan_matches *matches)
{
	struct kspan_symbol *symbols = matches->symbols;

	for (size_t i = 1; i < matches->len; i++) {
		const struct kspan_symbol symbol = symbols[i];
		size_t place = i;

		while (place && !is_same_function(&symbols[place - 1], &symbol))
			place--;
		if (!place)
			continue;
		memmove(&symbols[place + 1], &symbols[place], (i - place) * sizeof(symbol));
		symbols[place] = symbol;
	}
}

int kspan_functions_match(const char *pattern, struct kspan_matches *matches)
{
	const char *colon = strchr(pattern, ':');
	FILE *list = fopen("/proc/kallsyms", "re");
	int err, module_len = colon ? (int)(colon - pattern) : 0;
	char module[KSPAN_NAME_BYTES] = "*";

	if (!list)
		return -errno;
	memset(matches, 0, sizeof(*matches));
	/* As in a selector, a module can go by the name of its file. */
	if (module_len > 3 && !strncmp(pattern + module_len - 3, ".ko", 3))
		module_len -= 3;
	if (module_len)
		snprintf(module, sizeof(module), "%.*s", module_len, pattern);
	for (char *dash = module; !strchr(module, '[') && (dash = strchr(dash, '-'));)
		*dash = '_';

	err = find_symbols(list, module, colon ? colon + 1 : pattern, matches);
	if (!err && fseek(list, 0, SEEK_SET))
		err = -errno;
	if (!err)
		find_merged(list, matches);
	fclose(list);
	group(matches);
	return err;
}

size_t kspan_function_len(const struct kspan_matches *matches, size_t first)
{
	size_t end = first;

	while (end < matches->len &&
	       is_same_function(&matches->symbols[first], &matches->symbols[end]))
		end++;
	return end - first;
}

/* Takes over @fd. Returns 1, 0, or -1 if the list cannot be read. */
static int is_listed(int fd, const struct kspan_symbol *wanted)
{
	FILE *list = fd < 0 ? NULL : fdopen(fd, "r");
	char line[LINE_BYTES];
	bool found = false;

	if (!list) {
		if (fd >= 0)
			close(fd);
		return -1;
	}
	while (!found && fgets(line, sizeof(line), list)) {
		struct listed symbol = parse(line);

		found = !strcmp(symbol.name, wanted->name) &&
			!strcmp(symbol.module, wanted->module);
	}
	fclose(list);
	return found;
}

bool kspan_symbol_is_blacklisted(const struct kspan_symbol *wanted)
{
	int fd = open("/sys/kernel/debug/kprobes/blacklist", O_RDONLY | O_CLOEXEC);

	return is_listed(fd, wanted) > 0;
}

bool kspan_symbol_is_notrace(const struct kspan_symbol *wanted)
{
	return !is_listed(kspan_tracefs_open("available_filter_functions", O_RDONLY), wanted);
}
