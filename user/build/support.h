/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Memory, messages, files and programs for kspan-instrument. It is a short-lived program, so
 * memory is kept until it exits, and running out of that ends it.
 */
#ifndef KSPAN_BUILD_SUPPORT_H
#define KSPAN_BUILD_SUPPORT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "core/macros.h"

/* These are kspan's own. */
enum { STATUS_FAILED = 1, STATUS_USAGE = 2, STATUS_COMMAND_FAILED = 4 };

/* Messages begin with this name. */
extern const char *speaker;

__printf(1, 2) void say(const char *format, ...);
#define die(...)	(say(__VA_ARGS__), exit(STATUS_FAILED))

/* The memory is zeroed. */
void *allocate(size_t bytes);
__printf(1, 2) char *format(const char *format, ...);

/* A zeroed list is empty. Its items move as it grows, and a zeroed one follows the last. */
#define LIST(type)	struct { type *items; size_t len; size_t room; }
#define list_add(list, ...)								\
	((list)->items = list_grow((list)->items, (list)->len, &(list)->room,		\
				   sizeof(typeof(*(list)->items))),			\
	 (list)->items[(list)->len++] = (__VA_ARGS__))
#define list_each(item, list)								\
	for (typeof(*(list)->items) *(item) = (list)->items;				\
	     (item) && (item) < (list)->items + (list)->len; (item)++)

void *list_grow(void *items, size_t len, size_t *room, size_t item_bytes);

typedef LIST(const char *) words_t;

/* Whether the @len bytes at @word are in @list, which has a space after each of its words. */
bool is_among(const char *word, size_t len, const char *list);

static inline bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static inline bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

/* A NUL follows its bytes, and may be among them. */
struct text {
	const char *bytes;
	size_t len;
};

static inline bool text_equal(struct text a, struct text b)
{
	return a.len == b.len && !memcmp(a.bytes, b.bytes, a.len);
}

/* Replaces @removed bytes at @at by @added. */
struct edit {
	size_t at;
	size_t removed;
	const char *added;
};

typedef LIST(struct edit) edits_t;

/* Edits at one place keep their order. Line ends are never removed. */
struct text text_edit(struct text text, const edits_t *edits);

/* Puts @new in the place of each @old. */
struct text text_replace(struct text text, const char *old, const char *new);

/* A C string literal of @len bytes, with its quotes. */
const char *literal(const char *bytes, size_t len);

/* The result's bytes are NULL if it fails. */
struct text read_file(const char *path);

/* These return false, with errno set, if they fail. */
bool write_all(int fd, struct text text);
bool write_file(const char *path, struct text text);

/* The part of @path before its last slash, or ".". */
const char *directory_of(const char *path);

/* @path with its links followed, or as it is if that fails. */
const char *real_path(const char *path);

/* The same for its directory alone. A tree may be made of links to files that lie elsewhere. */
const char *full_path(const char *path);

/* Makes a directory of our own under @parent, or under TMPDIR if that is NULL. */
const char *make_scratch(const char *parent);
void remove_scratch(const char *path);

/* Runs @argv with @fd as its descriptor @as, unless @fd is -1. Returns a status as a shell does. */
int run_program(const char *const *argv, int fd, int as);

/* The same, and sets @output to what it wrote to descriptor @from. */
int run_and_keep(const char *const *argv, int from, struct text *output);

#endif /* KSPAN_BUILD_SUPPORT_H */
