// SPDX-License-Identifier: GPL-2.0
#include "source/functions.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A pattern with a dot asks for some of the compiler's symbols by themselves. */
#define WITH_ITS_FUNCTION	1U
#define BY_ITSELF		2U

/* Padding, the cold part of a function, a trampoline or a BPF program. */
static bool is_never_called(const struct kspan_listed *symbol)
{
	return !strncmp(symbol->name, "__pfx_", 6) || !strncmp(symbol->name, "__cfi_", 6) ||
	       strstr(symbol->name, ".cold") || !strcmp(symbol->module, "bpf") ||
	       !strncmp(symbol->module, "__builtin__", 11);
}

static const char *copy_name(char to[KSPAN_NAME_BYTES], const char *name, unsigned int mark)
{
	snprintf(to, KSPAN_NAME_BYTES, "%.*s", (int)strcspn(name, mark == BY_ITSELF ? "" : "."),
		 name);
	return to;
}

/* As in a selector, a module can go by the name of its file. */
static void copy_module(char to[KSPAN_NAME_BYTES], const char *pattern, int len)
{
	if (len > 3 && !strncmp(pattern + len - 3, ".ko", 3))
		len -= 3;
	snprintf(to, KSPAN_NAME_BYTES, "%.*s", len ?: 1, len ? pattern : "*");
	for (char *dash = to; !strchr(to, '[') && (dash = strchr(dash, '-'));)
		*dash = '_';
}

struct kspan_matches kspan_functions_match(struct kspan_symbol_list *list, const char *pattern)
{
	const char *colon = strchr(pattern, ':'), *name = colon ? colon + 1 : pattern;
	const unsigned int mark = strchr(name, '.') ? BY_ITSELF : WITH_ITS_FUNCTION;
	char module[KSPAN_NAME_BYTES], function[KSPAN_NAME_BYTES];
	const size_t fixed = strcspn(name, "*?[\\");
	struct kspan_matches matches = { 0 };

	copy_module(module, pattern, colon ? (int)(colon - pattern) : 0);
	for (size_t i = 0; i < list->len; i++) {
		struct kspan_listed *symbol = &list->items[i];

		if ((matches.has_module && strncmp(symbol->name, name, fixed) != 0) ||
		    fnmatch(module, symbol->module, 0) || is_never_called(symbol))
			continue;
		matches.has_module = true;
		if (fnmatch(name, copy_name(function, symbol->name, mark), 0))
			continue;
		if (!symbol->is_text) {
			matches.has_data |= !strchr(symbol->name, '.');
			continue;
		}
		symbol->marks |= mark;
		if (!matches.first)
			matches.first = symbol;
		else if (!matches.elsewhere && strcmp(symbol->module, matches.first->module) != 0)
			matches.elsewhere = symbol;
	}
	return matches;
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

static int compare_addresses(const void *left, const void *right)
{
	const struct kspan_symbol *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

/* The names lie in one text, in the kernel's order. */
static int compare_places(const void *left, const void *right)
{
	const struct kspan_symbol *a = left, *b = right;

	return compare_addresses(a, b) ?: (a->name > b->name) - (a->name < b->name) ?:
	       a->is_repeated - b->is_repeated;
}

static int compare_functions(const struct kspan_symbol *a, const struct kspan_symbol *b)
{
	return strcmp(a->module, b->module) ?: strcmp(a->function, b->function);
}

static int compare_names(const void *left, const void *right)
{
	const struct kspan_symbol *a = left, *b = right;

	return compare_functions(a, b) ?: strcmp(a->name, b->name) ?: compare_places(a, b);
}

static void sort(struct kspan_functions *functions, int (*compare)(const void *, const void *))
{
	qsort(functions->symbols, functions->nr_symbols, sizeof(*functions->symbols), compare);
}

static int take_marked(struct kspan_functions *functions, const struct kspan_symbol_list *list)
{
	size_t len = 0;

	for (size_t i = 0; i < list->len; i++)
		len += __builtin_popcount(list->items[i].marks);
	if (len > KSPAN_MAX_SYMBOLS)
		return -E2BIG;
	functions->symbols = calloc(len + 1, sizeof(*functions->symbols));
	if (!functions->symbols)
		return -ENOMEM;

	for (const struct kspan_listed *at = list->items; at < list->items + list->len; at++) {
		for (unsigned int mark = WITH_ITS_FUNCTION; mark <= at->marks; mark *= 2) {
			struct kspan_symbol *symbol = &functions->symbols[functions->nr_symbols];

			if (!(at->marks & mark))
				continue;
			*symbol = (struct kspan_symbol){
				.module = at->module,
				.name = at->name,
				.address = at->address,
				.is_part = mark != BY_ITSELF && strstr(at->name, ".part."),
				.is_repeated = mark == BY_ITSELF && at->marks != BY_ITSELF,
			};
			copy_name(symbol->function, at->name, mark);
			functions->nr_symbols += !symbol->is_repeated || strchr(at->name, '.');
		}
	}
	return 0;
}

/* Of the names that one address has, the first stays. The symbols are left in order of address. */
static void drop_aliases(struct kspan_functions *functions)
{
	struct kspan_symbol *symbols = functions->symbols;
	size_t len = 0;

	sort(functions, compare_places);
	for (size_t i = 0; i < functions->nr_symbols; i++)
		if (!len || !symbols[i].address || symbols[i].is_repeated ||
		    symbols[i].address != symbols[len - 1].address)
			symbols[len++] = symbols[i];
	functions->nr_symbols = len;
}

/* Calls to @other land on @symbol as well, so its whole function takes both names. */
static void add_name(struct kspan_functions *functions, const struct kspan_symbol *symbol,
		     const char *other)
{
	const struct kspan_symbol before = *symbol;
	const size_t len = strlen(before.function);

	for (size_t i = 0; i < functions->nr_symbols; i++) {
		struct kspan_symbol *each = &functions->symbols[i];

		if (!compare_functions(each, &before))
			snprintf(each->function + len, KSPAN_NAME_BYTES - len, "|%s", other);
	}
}

static void name_merged(struct kspan_functions *functions, const struct kspan_symbol_list *list)
{
	char own[KSPAN_NAME_BYTES], other[KSPAN_NAME_BYTES];
	struct kspan_symbol wanted = { 0 };

	for (const struct kspan_listed *at = list->items; at < list->items + list->len; at++) {
		const struct kspan_symbol *symbol;

		wanted.address = at->address;
		symbol = bsearch(&wanted, functions->symbols, functions->nr_symbols, sizeof(wanted),
				 compare_addresses);
		if (!symbol || !at->address || is_never_called(at))
			continue;
		copy_name(own, symbol->name, WITH_ITS_FUNCTION);
		copy_name(other, at->name, WITH_ITS_FUNCTION);
		if (strcmp(own, other) != 0 && !is_another_name(other, own) &&
		    !is_among(other, symbol->function))
			add_name(functions, symbol, other);
	}
}

/* Nothing says which clone is of which of two namesakes, so then each symbol stands alone. */
static void number_function(struct kspan_functions *functions, struct kspan_symbol *first,
			    const struct kspan_symbol *end)
{
	bool has_namesakes = false, has_parts = false;

	for (const struct kspan_symbol *symbol = first; symbol < end; symbol++) {
		has_namesakes |= symbol > first && !strcmp(symbol->name, symbol[-1].name);
		has_parts |= symbol->is_part;
	}
	for (struct kspan_symbol *symbol = first; symbol < end; symbol++) {
		size_t len = strlen(symbol->function);

		symbol->has_namesake = has_namesakes;
		symbol->is_part &= !has_namesakes;
		symbol->has_parts = has_parts && !has_namesakes;
		functions->len += has_namesakes || symbol == first;
		symbol->number = functions->len - 1;
		if (has_namesakes)
			snprintf(symbol->function + len, KSPAN_NAME_BYTES - len, "#%td",
				 symbol - first + 1);
	}
}

int kspan_functions_gather(struct kspan_functions *functions, const struct kspan_symbol_list *list)
{
	struct kspan_symbol *first, *next, *end;
	int err = take_marked(functions, list);

	if (err)
		return err;
	drop_aliases(functions);
	name_merged(functions, list);
	sort(functions, compare_names);

	end = functions->symbols + functions->nr_symbols;
	for (first = functions->symbols; first < end; first = next) {
		for (next = first; next < end && !compare_functions(first, next);)
			next++;
		number_function(functions, first, next);
	}
	return functions->len > KSPAN_MAX_PROBES ? -E2BIG : 0;
}
