// SPDX-License-Identifier: GPL-2.0
#include "render/json.h"

#include <inttypes.h>

#include "render/escape.h"

static void begin_value(struct kspan_json *json, const char *key)
{
	if (json->comma)
		fputc(',', json->out);
	json->comma = true;
	if (key) {
		fputc('"', json->out);
		fputs(key, json->out);
		fputs("\":", json->out);
	}
}

static void descend(struct kspan_json *json, const char *key, char bracket)
{
	begin_value(json, key);
	fputc(bracket, json->out);
	json->depth++;
	json->comma = false;
}

static void ascend(struct kspan_json *json, char bracket)
{
	fputc(bracket, json->out);
	json->comma = --json->depth > 0;
	if (!json->depth)
		fputc('\n', json->out);
}

void kspan_json_begin_object(struct kspan_json *json, const char *key)
{
	descend(json, key, '{');
}

void kspan_json_end_object(struct kspan_json *json)
{
	ascend(json, '}');
}

void kspan_json_begin_array(struct kspan_json *json, const char *key)
{
	descend(json, key, '[');
}

void kspan_json_end_array(struct kspan_json *json)
{
	ascend(json, ']');
}

void kspan_json_string(struct kspan_json *json, const char *key, const char *text)
{
	begin_value(json, key);
	if (text)
		kspan_escape_json(json->out, text);
	else
		fputs("null", json->out);
}

void kspan_json_number(struct kspan_json *json, const char *key, const char *digits)
{
	begin_value(json, key);
	fputs(digits, json->out);
}

void kspan_json_u64(struct kspan_json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	fprintf(json->out, "%" PRIu64, value);
}

void kspan_json_s64(struct kspan_json *json, const char *key, int64_t value)
{
	begin_value(json, key);
	fprintf(json->out, "%" PRId64, value);
}

void kspan_json_bool(struct kspan_json *json, const char *key, bool value)
{
	begin_value(json, key);
	fputs(value ? "true" : "false", json->out);
}

void kspan_json_null(struct kspan_json *json, const char *key)
{
	kspan_json_string(json, key, NULL);
}

void kspan_json_tags(struct kspan_json *json, const char *key, const struct kspan_tags *tags)
{
	if (tags == &kspan_other_tags) {
		kspan_json_null(json, key);
		return;
	}
	kspan_json_begin_object(json, key);
	for (size_t i = 0; tags && i < tags->len; i++) {
		kspan_json_string(json, NULL, tags->items[i].name);
		fputc(':', json->out);
		kspan_escape_json(json->out, tags->items[i].value);
	}
	kspan_json_end_object(json);
}
