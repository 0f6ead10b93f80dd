/* SPDX-License-Identifier: GPL-2.0 */
/* A C file as libclang reads it: its tokens and its functions. */
#ifndef KSPAN_BUILD_UNIT_H
#define KSPAN_BUILD_UNIT_H

#include <clang-c/Index.h>

#include "build/support.h"

struct token {
	const char *at;			/* in its file's text */
	unsigned int len;
	CXTokenKind kind;		/* never a comment */
	const struct token *directive;	/* the # that begins the one that it is in, or NULL */
};

struct file {
	const char *path;		/* as the compiler names it */
	CXFile handle;
	struct text text;
	/* These are empty until file_tokenize(). They include what the preprocessor skips. */
	LIST(struct token) tokens;
	LIST(struct token) comments;
	edits_t edits;

	struct file *includer;		/* NULL for the main file */
	const char *copy;		/* where it is written with its edits, or NULL */
};

struct function {
	const char *name;
	struct file *file;
	CXCursor cursor;
	CXCursor body;
	size_t head;			/* offsets in the file */
	size_t brace;
	size_t end;
	const char *obstacle;		/* why it can take no scope, to follow "since"; or NULL */
	bool spares_callees;		/* what is inlined into it can take none either */
};

typedef LIST(struct function) functions_t;

struct unit {
	CXTranslationUnit tree;
	LIST(struct file *) files;	/* those that are the driver's own; the main one is first */
	functions_t functions;		/* defined in those, in order */
};

/* Parses @text as the file @path. With no @args, it reads no headers. Returns false if it fails. */
bool unit_parse(struct unit *unit, const char *path, struct text text, const words_t *args);
void unit_close(struct unit *unit);

struct file *unit_add_file(struct unit *unit, CXFile handle, const char *path, struct text text);

/* Returns the own file in which @place is, or is expanded, or else NULL. Sets @offset. */
struct file *unit_locate(const struct unit *unit, CXSourceLocation place, size_t *offset);

/* Lists the functions of the own files, with no obstacles yet. */
void unit_find_functions(struct unit *unit);

/* Gives an obstacle to all that the functions with @spares_callees call, directly or not. */
void functions_spare_callees(functions_t *functions);

void file_tokenize(struct file *file, CXTranslationUnit tree);

/* The first token at or after @offset, which may be the zeroed one that ends the list. */
const struct token *file_token_from(const struct file *file, size_t offset);

static inline size_t file_offset(const struct file *file, const struct token *token)
{
	return token->at - file->text.bytes;
}

unsigned int file_line(const struct file *file, size_t offset);

static inline void file_insert(struct file *file, size_t offset, const char *text)
{
	list_add(&file->edits, (struct edit){ offset, 0, text });
}

/* @words has a space after each. */
static inline bool token_is(const struct token *token, const char *words)
{
	return token->at && is_among(token->at, token->len, words);
}

static inline const char *token_text(const struct token *token)
{
	return format("%.*s", (int)token->len, token->at);
}

/*
 * The ) that closes the ( at @open, or NULL if the file ends or a directive begins or ends first.
 */
const struct token *token_closer(const struct token *open);

/* The first of @words between two offsets, or NULL. */
const struct token *file_find(const struct file *file, size_t from, size_t to, const char *words);

/* Takes over a string of libclang's. */
const char *take_string(CXString string);

typedef LIST(CXCursor) cursors_t;

cursors_t children_of(CXCursor cursor);

#endif /* KSPAN_BUILD_UNIT_H */
