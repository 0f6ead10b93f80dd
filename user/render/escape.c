// SPDX-License-Identifier: GPL-2.0
#include "render/escape.h"

#include <string.h>

#define PIECE_BYTES 12

/* The length of the run at @text that every format takes as it is, which is nearly always all. */
static size_t plain_run(const char *text)
{
	const unsigned char *in = (const unsigned char *)text;
	size_t len = 0;

	while (in[len] >= ' ' && in[len] <= '~' && in[len] != '"' && in[len] != '\\')
		len++;
	return len;
}

/* Puts the safe form of the first character of @text in @piece, and returns the rest. */
static const char *take_piece(char piece[PIECE_BYTES], const char *text)
{
	struct kspan_char c = kspan_char_at(text);

	if (kspan_char_is_safe(c.code)) {
		memcpy(piece, text, c.bytes);
		piece[c.bytes] = '\0';
	} else if (c.bytes == 1) {
		snprintf(piece, PIECE_BYTES, "\\x%02x", (unsigned char)*text);
	} else {
		snprintf(piece, PIECE_BYTES, "\\u%04x", c.code);
	}
	return text + c.bytes;
}

char *kspan_escape(char *escaped, size_t room, const char *text)
{
	size_t len = 0;

	while (*text) {
		char piece[PIECE_BYTES];
		size_t more;

		text = take_piece(piece, text);
		more = strlen(piece);
		if (more >= room - len)
			break;
		memcpy(escaped + len, piece, more + 1);
		len += more;
	}
	escaped[len] = '\0';
	return escaped;
}

static void put_escaped(FILE *out, const char *text, bool double_quotes)
{
	for (;;) {
		size_t len = plain_run(text);
		char piece[PIECE_BYTES];

		fwrite(text, 1, len, out);
		text += len;
		if (!*text)
			return;
		if (double_quotes && *text == '"')
			fputc('"', out);
		text = take_piece(piece, text);
		fputs(piece, out);
	}
}

void kspan_escape_text(FILE *out, const char *text)
{
	put_escaped(out, text, false);
}

void kspan_escape_csv(FILE *out, const char *text)
{
	/* Spreadsheets skip leading spaces, and in some countries split fields at semicolons. */
	char first = text[strspn(text, " ")];
	bool quoted = strpbrk(text, "\",;");

	if (quoted)
		fputc('"', out);
	if (first && strchr("=+-@", first))
		fputc('\'', out);
	put_escaped(out, text, true);
	if (quoted)
		fputc('"', out);
}

void kspan_escape_json(FILE *out, const char *text)
{
	fputc('"', out);
	for (;;) {
		size_t len = plain_run(text);
		struct kspan_char c;

		fwrite(text, 1, len, out);
		text += len;
		if (!*text)
			break;

		c = kspan_char_at(text);
		if (c.code == '"' || c.code == '\\')
			fprintf(out, "\\%c", *text);
		else if (kspan_char_is_safe(c.code))
			fwrite(text, 1, c.bytes, out);
		else
			fprintf(out, "\\u%04x", c.code == KSPAN_CHAR_INVALID ? 0xfffd : c.code);
		text += c.bytes;
	}
	fputc('"', out);
}
