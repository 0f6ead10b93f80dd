/* SPDX-License-Identifier: GPL-2.0 */
/* Labels, files and task names may hold any bytes. They leave the program only through these. */
#ifndef KSPAN_RENDER_ESCAPE_H
#define KSPAN_RENDER_ESCAPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Room for the escaped form of a string of @bytes, both with their NUL. */
#define KSPAN_ESCAPED_BYTES(bytes) ((size_t)4 * (bytes))

/*
 * Copies @text with \xNN for control characters and invalid bytes, and \uNNNN
 * for other unsafe characters. What does not fit in @room, which is at least 1,
 * is left off between characters. Returns @escaped.
 */
char *kspan_escape(char *escaped, size_t room, const char *text);

/* Writes the same, at any length. */
void kspan_escape_text(FILE *out, const char *text);

/* Writes that as a CSV field, with a ' before what a spreadsheet would take for a formula. */
void kspan_escape_csv(FILE *out, const char *text);

/* Writes a JSON string with its quotes. An invalid byte becomes U+FFFD. */
void kspan_escape_json(FILE *out, const char *text);

/* UTF-8 without a locale, which a static binary on a board does not have. */

#define KSPAN_CHAR_INVALID UINT32_MAX

struct kspan_char {
	uint32_t code;			/* or KSPAN_CHAR_INVALID, for one byte that is not UTF-8 */
	unsigned int bytes;
};

/* The first character of @text. Overlong forms and surrogates are invalid. */
struct kspan_char kspan_char_at(const char *text);

/* False for what could steer a terminal, break a line or reorder it. */
bool kspan_char_is_safe(uint32_t code);

/* The columns that @text takes on a terminal. */
size_t kspan_text_width(const char *text);

/* The length in bytes of the longest start of @text that fits in @width columns. */
size_t kspan_text_head(const char *text, size_t width);

/* The longest end of @text that does. */
const char *kspan_text_tail(const char *text, size_t width);

#endif /* KSPAN_RENDER_ESCAPE_H */
