/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What "kspan build" is to time. The choices are part of each compiler's command line, so that
 * kbuild rebuilds a file when they change.
 */
#ifndef KSPAN_BUILD_CHOICES_H
#define KSPAN_BUILD_CHOICES_H

#include "build/support.h"

/* "kspan build" passes each as two arguments: this letter, and a glob or an empty word. */
enum choice_kind {
	CHOICE_FUNCTION = 'f',
	CHOICE_FILE = 'p',
	CHOICE_EXCLUDE = 'x',
	CHOICE_LINES = 'l',
	CHOICE_NONE = 'n',
	CHOICE_LOCKS = 'k',
};

struct choice {
	enum choice_kind kind;
	const char *glob;
	bool has_matched;
};

typedef LIST(struct choice) choices_t;

/* The word has only hexadecimal digits, so make and the shell leave it alone. */
const char *choices_encode(const choices_t *choices);
choices_t choices_decode(const char *word);

bool choices_have(const choices_t *choices, enum choice_kind kind);

/* Whether any of that kind matches the function @name in the file @path. Marks each that does. */
bool choices_match(choices_t *choices, enum choice_kind kind, const char *name, const char *path);

const char *choice_option(const struct choice *choice);

#endif /* KSPAN_BUILD_CHOICES_H */
