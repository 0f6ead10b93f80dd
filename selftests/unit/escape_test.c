// SPDX-License-Identifier: GPL-2.0
#include "kselftest_harness.h"

#include "render/escape.h"
#include "render/json.h"
#include "sample.h"
#include "seeded.h"

static const char *through(void (*escape)(FILE *out, const char *text), const char *text)
{
	FILE *out = sample_open();

	escape(out, text);
	return sample_close(out);
}

TEST(text_keeps_what_is_printable_and_spells_out_the_rest)
{
	EXPECT_STREQ(through(kspan_escape_text, "caf\xc3\xa9 \"\\"), "caf\xc3\xa9 \"\\");
	EXPECT_STREQ(through(kspan_escape_text, "\033[2J\n\177"), "\\x1b[2J\\x0a\\x7f");
	EXPECT_STREQ(through(kspan_escape_text, "\xc2\x9b\xe2\x80\xa8"), "\\u009b\\u2028");
}

TEST(overlong_surrogate_and_cut_sequences_are_not_utf8)
{
	EXPECT_STREQ(through(kspan_escape_text, "\xc1\x81"), "\\xc1\\x81");
	EXPECT_STREQ(through(kspan_escape_text, "\xed\xa0\x80"), "\\xed\\xa0\\x80");
	EXPECT_STREQ(through(kspan_escape_text, "\xf4\x90\x80\x80"), "\\xf4\\x90\\x80\\x80");
	EXPECT_STREQ(through(kspan_escape_text, "z\xe6\x97"), "z\\xe6\\x97");
}

TEST(a_short_buffer_is_cut_between_characters)
{
	char text[5];

	EXPECT_STREQ(kspan_escape(text, sizeof(text), "xyz\xc3\xa9"), "xyz");
	EXPECT_STREQ(kspan_escape(text, sizeof(text), "\n\n"), "\\x0a");
}

TEST(a_csv_field_is_never_split_and_never_a_formula)
{
	EXPECT_STREQ(through(kspan_escape_csv, "a-b"), "a-b");
	EXPECT_STREQ(through(kspan_escape_csv, ""), "");
	EXPECT_STREQ(through(kspan_escape_csv, "a,\"b\"\r\n"), "\"a,\"\"b\"\"\\x0d\\x0a\"");
	EXPECT_STREQ(through(kspan_escape_csv, "=A1"), "'=A1");
	EXPECT_STREQ(through(kspan_escape_csv, " +1"), "' +1");
	EXPECT_STREQ(through(kspan_escape_csv, "@SUM(1,2)"), "\"'@SUM(1,2)\"");
}

TEST(a_json_string_is_valid_whatever_its_bytes)
{
	EXPECT_STREQ(through(kspan_escape_json, "\"\\\n\177\xff\xc3\xa9"),
		     "\"\\\"\\\\\\u000a\\u007f\\ufffd\xc3\xa9\"");
}

TEST(a_json_document_is_one_line)
{
	struct kspan_json json = { .out = sample_open() };

	for (int i = 0; i < 2; i++) {
		kspan_json_begin_object(&json, NULL);
		kspan_json_begin_array(&json, "a");
		kspan_json_s64(&json, NULL, -i);
		kspan_json_null(&json, NULL);
		kspan_json_end_array(&json);
		kspan_json_bool(&json, "b", i);
		kspan_json_end_object(&json);
	}
	EXPECT_STREQ(sample_close(json.out),
		     "{\"a\":[0,null],\"b\":false}\n{\"a\":[-1,null],\"b\":true}\n");
}

TEST(no_bytes_come_out_unsafe_in_any_format)
{
	void (*const escapes[])(FILE *, const char *) = { kspan_escape_text, kspan_escape_csv,
							  kspan_escape_json };
	uint64_t state = seeded_start();

	for (int round = 0; round < 10000; round++) {
		char text[17] = "";
		const char *at;

		for (int i = 0; i < 16; i++)
			text[i] = (char)(1 + seeded_next(&state) % 255);
		for (at = through(escapes[round % 3], text); *at; at += kspan_char_at(at).bytes) {
			uint32_t code = kspan_char_at(at).code;

			ASSERT_TRUE((code >= 0x20 && code < 0x7f) ||
				    (code >= 0xa0 && code <= 0x10ffff));
		}
	}
}

TEST_HARNESS_MAIN
