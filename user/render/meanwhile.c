// SPDX-License-Identifier: GPL-2.0
#include "render/meanwhile.h"

#include <inttypes.h>

#include "render/figure.h"
#include "render/wrap.h"

enum field { AFTER, TIME, WHAT, WHO, PLACE };

static const struct kspan_column headings[] = {
	{ "AFTER", AFTER, KSPAN_LAYOUT_RIGHT, 0 },
	{ "TIME", TIME, KSPAN_LAYOUT_RIGHT, 0 },
	{ "MEANWHILE", WHAT, KSPAN_LAYOUT_KEEP_HEAD, 0 },
	{ "OF", WHO, KSPAN_LAYOUT_LEFT, 1 },
	{ "FILE:LINE", PLACE, KSPAN_LAYOUT_KEEP_TAIL, 2 },
};

struct cursor {
	const struct kspan_view *view;
	const struct kspan_input *input;
	const struct kspan_span *request;
	const struct kspan_overlapping *found;
	size_t at;
};

static bool step(void *self, bool first)
{
	struct cursor *cursor = self;

	cursor->at = first ? 0 : cursor->at + 1;
	return cursor->at < cursor->found->len;
}

static void fill(const void *self, int field, struct kspan_cell *cell)
{
	const struct cursor *cursor = self;
	const struct kspan_span *span = &cursor->found->spans[cursor->at];
	const struct kspan_site_info *site = kspan_input_site(cursor->input, span->site);
	const uint64_t after = span->begin - cursor->request->begin;
	const bool began_before = (int64_t)after < 0;
	char text[KSPAN_TAGS_TEXT_BYTES];

	if (field == AFTER)
		snprintf(cell->buffer, sizeof(cell->buffer), "%s%s", began_before ? "-" : "",
			 kspan_figure_text(cursor->view,
					   kspan_u128_from(began_before ? -after : after), text));
	else if (field == TIME)
		kspan_figure_text(cursor->view, kspan_u128_from(span->cycles), cell->buffer);
	else if (field == WHAT)
		snprintf(cell->buffer, sizeof(cell->buffer), "%.250s%s%s%s", site->label,
			 span->tags ? " [" : "", kspan_tags_text(span->tags, text),
			 span->tags ? "]" : "");
	else if (field == WHO)
		kspan_writer_name(kspan_span_owner(span), cell->buffer);
	else
		kspan_site_place(site, cell->buffer, sizeof(cell->buffer));
	kspan_cell_text(cell, cell->buffer);
}

static const struct kspan_overlapping *found_for(const struct kspan_meanwhile *meanwhile,
						 size_t nth)
{
	return nth < meanwhile->nr_chosen ? meanwhile->of[nth] : NULL;
}

void kspan_meanwhile_text(const struct kspan_view *view, const struct kspan_meanwhile *meanwhile,
			  size_t nth, const struct kspan_span *request)
{
	const struct kspan_overlapping *found = found_for(meanwhile, nth);
	struct cursor cursor = { view, meanwhile->input, request, found, 0 };
	struct kspan_table table = { .cursor = &cursor, .step = step, .fill = fill };

	if (!found)
		return;
	if (!found->len) {
		kspan_wrap(view, "No recorded span of its driver overlapped it.");
		return;
	}
	kspan_table_add(&table, headings, ARRAY_SIZE(headings));
	kspan_table_text(&table, view->out, view->width);
	if (found->seen > found->len)
		kspan_wrap(view, "Those are the longest of the %" PRIu64 " spans of its driver that overlapped it.",
			   found->seen);
}

void kspan_meanwhile_json(struct kspan_json *json, struct kspan_event_row *row,
			  const struct kspan_meanwhile *meanwhile, size_t nth)
{
	const struct kspan_overlapping *found = found_for(meanwhile, nth);

	if (!found)
		return;
	kspan_json_u64(json, "overlapping_left_out", found->seen - found->len);
	kspan_json_begin_array(json, "overlapping");
	for (size_t i = 0; i < found->len; i++) {
		const struct kspan_event event = { KSPAN_EVENT_SPAN, .span = found->spans[i] };

		kspan_json_begin_object(json, NULL);
		kspan_event_row_set(row, kspan_input_site(meanwhile->input, event.span.site),
				    &event);
		kspan_event_row_json(row, json, NULL, false);
		kspan_json_end_object(json);
	}
	kspan_json_end_array(json);
}
