// SPDX-License-Identifier: GPL-2.0
/* What had begun and not ended when the capture did, oldest first. */
#include "render/events.h"
#include "render/html/report.h"

#define STACK_BYTES 4000

static void put_stack(const struct kspan_view *view, const void *stack)
{
	kspan_stack_text(view->out, stack);
}

void kspan_html_pending(struct kspan_html_writer *writer, struct kspan_html *html)
{
	const size_t limit = kspan_html_begin_array(writer, "pending", KSPAN_HTML_PENDING_BYTES);
	const struct kspan_pending_list *list = &html->input->pending;
	const uint64_t origin = html->input->info->begin.cycles;
	struct kspan_json *json = &writer->json;
	char who[KSPAN_WRITER_NAME_BYTES];

	for (size_t i = 0; i < list->len && kspan_html_is_under(writer, limit); i++) {
		const struct kspan_pending *pending = &list->items[i];

		kspan_json_begin_object(json, NULL);
		kspan_html_mention(writer, html, pending->site);
		kspan_json_s64(json, "begin",
			       kspan_clock_offset_ps(writer->clock, origin, pending->begin));
		kspan_html_time(writer, "age", kspan_u128_from(kspan_pending_age(list, pending)));
		kspan_html_tags(writer, pending->tags);
		kspan_html_text(writer, "who", "%s", kspan_writer_name(&pending->submitter, who));
		kspan_json_u64(json, "cpu", pending->submitter.cpu);
		kspan_html_text(writer, "key", "%s", pending->key);
		if (pending->stack)
			kspan_html_lines(writer, "stack", STACK_BYTES, put_stack, pending->stack);
		kspan_json_end_object(json);
	}
	kspan_json_end_array(json);
	kspan_json_u64(json, "nr_pending", list->len);
}
