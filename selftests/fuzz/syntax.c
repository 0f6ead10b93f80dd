// SPDX-License-Identifier: GPL-2.0
/* Judges of the tool's output, which share no code with it. */
#include <string.h>

#include "fuzz.h"

#define DIGITS "0123456789"

/* Steps over one character. Returns its code, or -1 if it is not UTF-8. */
static int take_character(const char **text)
{
	static const int least[] = { 0, 0x80, 0x800, 0x10000 };
	int code = (unsigned char)*(*text)++, more = (code >= 0xe0) + (code >= 0xf0) + 1;

	if (code < 0x80)
		return code;
	if (code < 0xc0 || code > 0xf4)
		return -1;
	code &= 0x3f >> more;
	for (int i = 0; i < more; i++) {
		if ((**text & 0xc0) != 0x80)
			return -1;
		code = code << 6 | (*(*text)++ & 0x3f);
	}
	return code < least[more] || code > 0x10ffff || code >> 11 == 0x1b ? -1 : code;
}

bool fuzz_is_utf8(const char *text)
{
	while (*text)
		if (take_character(&text) < 0)
			return false;
	return true;
}

bool fuzz_is_printable(const char *text)
{
	while (*text) {
		int code = take_character(&text);

		if ((code < ' ' && code != '\n') || (code >= 0x7f && code < 0xa0))
			return false;
	}
	return true;
}

static bool take(const char **text, const char *word)
{
	while (**text == ' ' || **text == '\n')
		++*text;
	if (strncmp(*text, word, strlen(word)) != 0)
		return false;
	*text += strlen(word);
	return true;
}

static bool take_string(const char **text)
{
	const char *at;

	if (!take(text, "\""))
		return false;
	for (at = *text; *at != '"'; at++) {
		if ((unsigned char)*at < ' ')
			return false;
		if (*at != '\\')
			continue;
		if (!*++at || !strchr("\"\\/bfnrtu", *at))
			return false;
		for (int i = 1; *at == 'u' && i <= 4; i++)
			if (!at[i] || !strchr(DIGITS "abcdefABCDEF", at[i]))
				return false;
	}
	*text = at + 1;
	return true;
}

static bool take_digits(const char **text)
{
	const char *first = *text;

	while (**text >= '0' && **text <= '9')
		++*text;
	return *text > first;
}

static bool take_number(const char **text)
{
	*text += **text == '-';
	if (**text == '0')
		++*text;
	else if (!take_digits(text))
		return false;
	if (take(text, ".") && !take_digits(text))
		return false;
	if (!take(text, "e"))
		return true;
	*text += **text == '-' || **text == '+';
	return take_digits(text);
}

static bool take_value(const char **text)
{
	bool object = take(text, "{");
	const char *close = object ? "}" : "]";

	if (**text == '"' && !object)
		return take_string(text);
	if (!object && !take(text, "["))
		return take(text, "null") || take(text, "true") || take(text, "false") ||
		       take_number(text);
	if (take(text, close))
		return true;
	do {
		if ((object && !(take_string(text) && take(text, ":"))) || !take_value(text))
			return false;
	} while (take(text, ","));
	return take(text, close);
}

bool fuzz_is_json(const char *text)
{
	while (take(&text, "") && *text)
		if (!take_value(&text))
			return false;
	return true;
}
