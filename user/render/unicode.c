// SPDX-License-Identifier: GPL-2.0
#include "render/escape.h"

#include "core/macros.h"

struct range {
	uint32_t first, last;
};

/* Controls, line and paragraph separators, and the marks that set the direction of text. */
static const struct range unsafe[] = {
	{ 0x00, 0x1f },	    { 0x7f, 0x9f },	{ 0x061c, 0x061c }, { 0x200e, 0x200f },
	{ 0x2028, 0x202e }, { 0x2066, 0x2069 }, { 0xfeff, 0xfeff },
};

/* The common blocks only: a rarer character that is missed costs a column of alignment. */
static const struct range combining[] = {
	{ 0x0300, 0x036f }, { 0x0483, 0x0489 }, { 0x0591, 0x05bd }, { 0x064b, 0x065f },
	{ 0x0e31, 0x0e31 }, { 0x0e34, 0x0e3a }, { 0x0e47, 0x0e4e }, { 0x1160, 0x11ff },
	{ 0x1ab0, 0x1aff }, { 0x1dc0, 0x1dff }, { 0x200b, 0x200d }, { 0x2060, 0x2064 },
	{ 0x20d0, 0x20ff }, { 0x3099, 0x309a }, { 0xfe00, 0xfe0f }, { 0xfe20, 0xfe2f },
};

static const struct range wide[] = {
	{ 0x1100, 0x115f },   { 0x231a, 0x231b },   { 0x23e9, 0x23ec },	  { 0x23f0, 0x23f0 },
	{ 0x23f3, 0x23f3 },   { 0x26a1, 0x26a1 },   { 0x2705, 0x2705 },	  { 0x274c, 0x274c },
	{ 0x2b50, 0x2b50 },   { 0x2e80, 0x303e },   { 0x3041, 0x4dbf },	  { 0x4e00, 0xa4cf },
	{ 0xa960, 0xa97f },   { 0xac00, 0xd7a3 },   { 0xf900, 0xfaff },	  { 0xfe10, 0xfe19 },
	{ 0xfe30, 0xfe6f },   { 0xff01, 0xff60 },   { 0xffe0, 0xffe6 },	  { 0x1f300, 0x1f64f },
	{ 0x1f680, 0x1f6ff }, { 0x1f7e0, 0x1f7f0 }, { 0x1f900, 0x1f9ff }, { 0x1fa70, 0x1faff },
	{ 0x20000, 0x3fffd },
};

static bool within(uint32_t code, const struct range *ranges, size_t len)
{
	for (size_t i = 0; i < len && ranges[i].first <= code; i++)
		if (code <= ranges[i].last)
			return true;
	return false;
}

struct kspan_char kspan_char_at(const char *text)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const struct kspan_char invalid = { KSPAN_CHAR_INVALID, 1 };
	const unsigned char *in = (const unsigned char *)text;
	struct kspan_char c = { in[0], 1 };

	if (in[0] < 0x80)
		return c;
	if (in[0] < 0xc0 || in[0] >= 0xf8)
		return invalid;

	c.bytes = 2 + (in[0] >= 0xe0) + (in[0] >= 0xf0);
	c.code &= 0x7fU >> c.bytes;
	for (unsigned int i = 1; i < c.bytes; i++) {
		if ((in[i] & 0xc0) != 0x80)
			return invalid;
		c.code = c.code << 6 | (in[i] & 0x3f);
	}
	if (c.code < least[c.bytes] || c.code > 0x10ffff || (c.code >= 0xd800 && c.code <= 0xdfff))
		return invalid;
	return c;
}

bool kspan_char_is_safe(uint32_t code)
{
	return code != KSPAN_CHAR_INVALID && !within(code, unsafe, ARRAY_SIZE(unsafe));
}

static size_t char_width(uint32_t code)
{
	if (within(code, combining, ARRAY_SIZE(combining)))
		return 0;
	return within(code, wide, ARRAY_SIZE(wide)) ? 2 : 1;
}

size_t kspan_text_width(const char *text)
{
	size_t width = 0;

	while (*text) {
		struct kspan_char c = kspan_char_at(text);

		width += char_width(c.code);
		text += c.bytes;
	}
	return width;
}

size_t kspan_text_head(const char *text, size_t width)
{
	size_t bytes = 0;

	while (text[bytes]) {
		struct kspan_char c = kspan_char_at(text + bytes);

		if (char_width(c.code) > width)
			break;
		width -= char_width(c.code);
		bytes += c.bytes;
	}
	return bytes;
}

const char *kspan_text_tail(const char *text, size_t width)
{
	size_t left = kspan_text_width(text);

	while (*text) {
		struct kspan_char c = kspan_char_at(text);

		/* A combining mark goes with the character before it. */
		if (left <= width && char_width(c.code))
			break;
		left -= char_width(c.code);
		text += c.bytes;
	}
	return text;
}
