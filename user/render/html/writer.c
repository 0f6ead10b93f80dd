// SPDX-License-Identifier: GPL-2.0
#include "render/html/writer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#include "render/escape.h"
#include "render/figure.h"

#define TEXT_BYTES 640

/* JSON has a '<' only inside a string, where its escape means the same. */
static ssize_t write_escaped(void *cookie, const char *bytes, size_t len)
{
	struct kspan_html_writer *writer = cookie;

	for (size_t i = 0; i < len; i++) {
		if (bytes[i] == '<')
			fputs("\\u003c", writer->page);
		else
			fputc(bytes[i], writer->page);
		writer->bytes += bytes[i] == '<' ? sizeof("\\u003c") - 1 : 1;
	}
	return (ssize_t)len;
}

int kspan_html_open(struct kspan_html_writer *writer, FILE *page, const struct kspan_html *html)
{
	const cookie_io_functions_t functions = { .write = write_escaped };

	*writer = (struct kspan_html_writer){
		.json.out = fopencookie(writer, "w", functions),
		.html = html,
		.clock = &html->result.info->clock,
		.page = page,
	};
	return writer->json.out ? 0 : -ENOMEM;
}

int kspan_html_close(struct kspan_html_writer *writer)
{
	fclose(writer->json.out);
	kspan_idmap_clear(&writer->unnamed, NULL);
	return writer->err;
}

void kspan_html_begin_array(struct kspan_html_writer *writer, const char *key, size_t bytes)
{
	kspan_json_begin_array(&writer->json, key);
	fflush(writer->json.out);
	writer->limit = writer->bytes + bytes;
}

bool kspan_html_has_room(struct kspan_html_writer *writer)
{
	fflush(writer->json.out);
	return writer->bytes < writer->limit;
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

void kspan_html_time(struct kspan_html_writer *writer, const char *key, struct kspan_u128 cycles)
{
	kspan_figure_json(&writer->json, key, writer->clock, cycles);
}

const struct kspan_site_info *kspan_html_mention(struct kspan_html_writer *writer, uint32_t id)
{
	struct kspan_entry *entry = kspan_idmap_get(&writer->html->input->sites->by_id, id);

	if (kspan_idmap_put(&writer->unnamed, id, entry))
		writer->err = -ENOMEM;
	kspan_json_u64(&writer->json, "site", id);
	return entry->site;
}
