// SPDX-License-Identifier: GPL-2.0
#include "build/choices.h"

#include <fnmatch.h>

const char *choices_encode(const choices_t *choices)
{
	const char *word = "";

	list_each(choice, choices) {
		word = format("%s%02x", word, choice->kind);
		for (size_t i = 0; i <= strlen(choice->glob); i++)
			word = format("%s%02x", word, (unsigned char)choice->glob[i]);
	}
	return format("%s00", word);
}

choices_t choices_decode(const char *word)
{
	const size_t len = strlen(word) / 2;
	char *bytes = allocate(len + 3);
	choices_t choices = { 0 };

	for (size_t i = 0; i < len; i++)
		bytes[i] = (char)strtoul((char[]){ word[2 * i], word[2 * i + 1], 0 }, NULL, 16);
	for (; *bytes; bytes += strlen(bytes) + 1)
		list_add(&choices, (struct choice){ *bytes, bytes + 1 });
	return choices;
}

bool choices_have(const choices_t *choices, enum choice_kind kind)
{
	list_each(choice, choices)
		if (choice->kind == kind)
			return true;
	return false;
}

/* A glob may name any end of the path that begins after a slash. */
static bool matches_file(const char *glob, const char *path)
{
	while (starts_with(glob, "./"))
		glob += 2;
	for (const char *rest = path; rest; rest = strchr(rest, '/') ? strchr(rest, '/') + 1 : NULL)
		if (!fnmatch(glob, rest, 0) || (ends_with(glob, "/") && starts_with(rest, glob)))
			return true;
	return false;
}

bool choices_match(choices_t *choices, enum choice_kind kind, const char *name, const char *path)
{
	bool has_matched = false;

	list_each(choice, choices) {
		/* No function's name has a dot or a slash. */
		bool is_of_file = kind == CHOICE_FILE ||
				  (kind == CHOICE_EXCLUDE && strpbrk(choice->glob, "./"));

		if (choice->kind != kind)
			continue;
		if (is_of_file ? matches_file(choice->glob, path) :
				 !fnmatch(choice->glob, name, 0)) {
			choice->has_matched = true;
			has_matched = true;
		}
	}
	return has_matched;
}

const char *choice_option(const struct choice *choice)
{
	switch (choice->kind) {
	case CHOICE_FUNCTION:
		return "--func";
	case CHOICE_FILE:
		return "--file";
	case CHOICE_EXCLUDE:
		return "--exclude";
	case CHOICE_LINES:
		return "--lines";
	case CHOICE_NONE:
		return "--none";
	case CHOICE_LOCKS:
		return "--locks";
	}
	return "";
}
