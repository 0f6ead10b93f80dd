/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes JSON, one line to a document. Start with { .out = file }. A @key is a
 * plain name of ours, and NULL at the top and in arrays. Closing the outermost
 * object ends the line. Errors are left in the FILE.
 */
#ifndef KSPAN_RENDER_JSON_H
#define KSPAN_RENDER_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "core/tags.h"

/* The "format" field. It changes only if a reader would break. */
#define KSPAN_JSON_FORMAT 1

struct kspan_json {
	FILE *out;
	unsigned int depth;
	bool comma;			/* one is due before the next value */
};

void kspan_json_begin_object(struct kspan_json *json, const char *key);
void kspan_json_end_object(struct kspan_json *json);
void kspan_json_begin_array(struct kspan_json *json, const char *key);
void kspan_json_end_array(struct kspan_json *json);

/* Any bytes; NULL gives null. */
void kspan_json_string(struct kspan_json *json, const char *key, const char *text);
/* A number that is already text, such as one of 128 bits. */
void kspan_json_number(struct kspan_json *json, const char *key, const char *digits);
void kspan_json_u64(struct kspan_json *json, const char *key, uint64_t value);
void kspan_json_s64(struct kspan_json *json, const char *key, int64_t value);
void kspan_json_bool(struct kspan_json *json, const char *key, bool value);
void kspan_json_null(struct kspan_json *json, const char *key);

/* An object of strings, or null for tags that are not known. */
void kspan_json_tags(struct kspan_json *json, const char *key, const struct kspan_tags *tags);

#endif /* KSPAN_RENDER_JSON_H */
