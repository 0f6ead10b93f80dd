// SPDX-License-Identifier: GPL-2.0
#include "render/html/writer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "render/escape.h"
#include "render/figure.h"

#define TEXT_BYTES 640
#define LINE_BYTES 2000

/* JSON has a '<' only inside a string, where its escape means the same. */
static ssize_t write_escaped(void *cookie, const char *bytes, size_t len)
{
	struct kspan_html_writer *writer = cookie;

	for (size_t i = 0; i < len; i++) {
		if (writer->page && bytes[i] == '<')
			fputs("\\u003c", writer->page);
		else if (writer->page)
			fputc(bytes[i], writer->page);
		writer->bytes += bytes[i] == '<' ? sizeof("\\u003c") - 1 : 1;
	}
	return (ssize_t)len;
}

int kspan_html_open(struct kspan_html_writer *writer, FILE *page, const struct kspan_clock *clock)
{
	const cookie_io_functions_t functions = { .write = write_escaped };

	*writer = (struct kspan_html_writer){
		.json.out = fopencookie(writer, "w", functions),
		.clock = clock,
		.page = page,
	};
	return writer->json.out ? 0 : -ENOMEM;
}

int kspan_html_close(struct kspan_html_writer *writer)
{
	fclose(writer->json.out);
	return writer->err;
}

size_t kspan_html_written(struct kspan_html_writer *writer)
{
	fflush(writer->json.out);
	return writer->bytes;
}

size_t kspan_html_begin_array(struct kspan_html_writer *writer, const char *key, size_t bytes)
{
	kspan_json_begin_array(&writer->json, key);
	return kspan_html_written(writer) + bytes;
}

size_t kspan_html_measure(struct kspan_html_writer *writer,
			  void (*put)(struct kspan_html_writer *writer, const void *self),
			  const void *self)
{
	const size_t before = kspan_html_written(writer);
	const struct kspan_html_writer was = *writer;
	size_t after;

	writer->page = NULL;
	put(writer, self);
	after = kspan_html_written(writer);
	*writer = was;
	return after - before;
}

void kspan_html_text(struct kspan_html_writer *writer, const char *key, const char *format, ...)
{
	char text[TEXT_BYTES], escaped[KSPAN_ESCAPED_BYTES(TEXT_BYTES)];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	kspan_json_string(&writer->json, key, kspan_escape(escaped, sizeof(escaped), text));
}

void kspan_html_lines(struct kspan_html_writer *writer, const char *key, size_t bytes,
		      void (*put)(const struct kspan_view *view, const void *self),
		      const void *self)
{
	const size_t limit = kspan_html_begin_array(writer, key, bytes);
	char *text = NULL, *rest;
	size_t len;
	struct kspan_view view = { .out = open_memstream(&text, &len), .clock = writer->clock };

	if (view.out)
		put(&view, self);
	if (!view.out || fclose(view.out))
		writer->err = -ENOMEM;
	for (rest = text; rest && *rest && kspan_html_is_under(writer, limit);) {
		char *line = strsep(&rest, "\n");

		line[strnlen(line, LINE_BYTES)] = '\0';
		kspan_json_string(&writer->json, NULL, line);
	}
	if (rest && *rest)
		kspan_json_string(&writer->json, NULL, "...");
	kspan_json_end_array(&writer->json);
	free(text);
}

void kspan_html_time(struct kspan_html_writer *writer, const char *key, struct kspan_u128 cycles)
{
	kspan_figure_json(&writer->json, key, writer->clock, cycles);
}

void kspan_html_if_any(struct kspan_html_writer *writer, const char *key, uint64_t number)
{
	if (number)
		kspan_json_u64(&writer->json, key, number);
}

void kspan_html_tags(struct kspan_html_writer *writer, const struct kspan_tags *tags)
{
	if (!tags)
		return;
	kspan_json_begin_array(&writer->json, "tags");
	for (uint32_t i = 0; i < tags->len; i++) {
		kspan_json_begin_array(&writer->json, NULL);
		kspan_html_text(writer, NULL, "%s", tags->items[i].name);
		kspan_html_text(writer, NULL, "%s", tags->items[i].value);
		kspan_json_end_array(&writer->json);
	}
	kspan_json_end_array(&writer->json);
}

void kspan_html_histogram(struct kspan_html_writer *writer, const struct kspan_stats *stats)
{
	struct kspan_json *json = &writer->json;
	char sum[KSPAN_U128_TEXT_BYTES];

	kspan_json_u64(json, "count", stats->count);
	kspan_json_number(json, "sum", kspan_u128_format(stats->sum, sum));
	kspan_json_u64(json, "min", stats->min);
	kspan_json_u64(json, "max", stats->max);
	kspan_json_u64(json, "beyond", kspan_stats_beyond(stats));
	kspan_json_begin_array(json, "buckets");
	for (uint32_t i = 0; stats->buckets && i < KSPAN_HIST_LONG_BUCKETS; i++) {
		if (!stats->buckets[i])
			continue;
		kspan_json_u64(json, NULL, i);
		kspan_json_u64(json, NULL, stats->buckets[i]);
	}
	kspan_json_end_array(json);
}
