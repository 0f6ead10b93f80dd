// SPDX-License-Identifier: GPL-2.0
#include "source/functions.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "source/tracefs.h"

#define LINE_BYTES 1024

struct symbol {
	const char *name;
	const char *module;
};

/* The kernel's lists all end a line in "NAME" or "NAME [MODULE]". Cuts @line up. */
static struct symbol parse(char *line)
{
	struct symbol symbol = { .module = KSPAN_CORE_KERNEL };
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
static bool is_never_called(struct symbol symbol)
{
	return !strncmp(symbol.name, "__pfx_", 6) || !strncmp(symbol.name, "__cfi_", 6) ||
	       strstr(symbol.name, ".cold") || !strcmp(symbol.module, "bpf") ||
	       !strncmp(symbol.module, "__builtin__", 11);
}

static int add(struct kspan_matches *matches, struct symbol symbol)
{
	struct kspan_function *function = matches->functions;

	for (; function < matches->functions + matches->len; function++) {
		if (!strcmp(function->name, symbol.name) &&
		    !strcmp(function->module, symbol.module)) {
			function->copies++;
			return 0;
		}
	}
	if (matches->len == KSPAN_MAX_PROBES)
		return -E2BIG;
	snprintf(function->module, sizeof(function->module), "%s", symbol.module);
	snprintf(function->name, sizeof(function->name), "%s", symbol.name);
	function->copies = 1;
	matches->len++;
	return 0;
}

int kspan_functions_match(const char *pattern, struct kspan_matches *matches)
{
	const char *colon = strchr(pattern, ':'), *name = colon ? colon + 1 : pattern;
	size_t fixed = strcspn(name, "*?[\\");
	char line[LINE_BYTES], module[KSPAN_NAME_BYTES] = "*";
	FILE *symbols = fopen("/proc/kallsyms", "re");
	int err = 0, module_len = colon ? (int)(colon - pattern) : 0;

	if (!symbols)
		return -errno;
	memset(matches, 0, sizeof(*matches));
	/* As in a selector, a module can go by the name of its file. */
	if (module_len > 3 && !strncmp(pattern + module_len - 3, ".ko", 3))
		module_len -= 3;
	if (module_len)
		snprintf(module, sizeof(module), "%.*s", module_len, pattern);
	for (char *dash = module; !strchr(module, '[') && (dash = strchr(dash, '-'));)
		*dash = '_';

	while (!err && fgets(line, sizeof(line), symbols)) {
		const char *type = strchr(line, ' ');
		struct symbol symbol;

		if (!type || (matches->has_module && strncmp(type + 3, name, fixed) != 0))
			continue;
		symbol = parse(line);
		if (fnmatch(module, symbol.module, 0) || is_never_called(symbol))
			continue;
		matches->has_module = true;
		if (fnmatch(name, symbol.name, 0)) {
			if (!name[fixed] && !strncmp(symbol.name, name, fixed) &&
			    symbol.name[fixed] == '.' && strchr("tT", type[1]))
				snprintf(matches->variant, KSPAN_NAME_BYTES, "%s", symbol.name);
		} else if (strchr("tTwW", type[1])) {
			err = add(matches, symbol);
		} else {
			matches->has_data = true;
		}
	}
	fclose(symbols);
	return err;
}

/* Takes over @fd. Returns 1, 0, or -1 if the list cannot be read. */
static int is_listed(int fd, const struct kspan_function *function)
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
		struct symbol symbol = parse(line);

		found = !strcmp(symbol.name, function->name) &&
			!strcmp(symbol.module, function->module);
	}
	fclose(list);
	return found;
}

bool kspan_function_is_blacklisted(const struct kspan_function *function)
{
	int fd = open("/sys/kernel/debug/kprobes/blacklist", O_RDONLY | O_CLOEXEC);

	return is_listed(fd, function) > 0;
}

bool kspan_function_is_notrace(const struct kspan_function *function)
{
	return !is_listed(kspan_tracefs_open("available_filter_functions", O_RDONLY), function);
}
