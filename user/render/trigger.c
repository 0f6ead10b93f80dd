// SPDX-License-Identifier: GPL-2.0
#include "render/trigger.h"

#include <inttypes.h>

#include "core/duration.h"
#include "render/events.h"
#include "render/figure.h"
#include "render/outliers.h"
#include "render/wrap.h"

const char *kspan_trigger_text(const struct kspan_input *input, const struct kspan_trigger *trigger,
			       char text[KSPAN_TRIGGER_TEXT_BYTES])
{
	const struct kspan_entry *entry = kspan_idmap_get(&input->sites->by_id, trigger->span.site);
	char at[KSPAN_FIGURE_BYTES], length[KSPAN_DURATION_TEXT_BYTES], name[KSPAN_TITLE_BYTES];
	const struct kspan_run_info *info = input->info;
	int len;

	kspan_figure_moment(&info->clock, info->begin.cycles, trigger->at, at);
	kspan_duration_format(kspan_clock_to_ps(&info->clock, trigger->span.extent), length);
	if (trigger->cause == KSPAN_TRIGGER_SNAPSHOT)
		len = sprintf(text, "The snapshot was taken at %s s", at);
	else if (*trigger->condition)
		len = sprintf(text, "'%s' fired at %s s", trigger->condition, at);
	else
		len = sprintf(text, "SIGUSR1 came at %s s", at);

	if (!kspan_trigger_has_site(trigger) || !entry)
		return text;
	if (trigger->cause == KSPAN_TRIGGER_ERROR)
		snprintf(text + len, KSPAN_TRIGGER_TEXT_BYTES - len, ": %s logged an error at %s",
			 entry->site->module, kspan_site_place(entry->site, name, sizeof(name)));
	else
		snprintf(text + len, KSPAN_TRIGGER_TEXT_BYTES - len, ": %s %s %s",
			 kspan_site_title(entry->site, name, sizeof(name)),
			 trigger->cause == KSPAN_TRIGGER_SPAN ? "took" : "had been pending for",
			 length);
	return text;
}

enum field { CPU, BEGAN, TIME, WHAT, WHO, PLACE };

struct cursor {
	const struct kspan_view *view;
	const struct kspan_moment *moment;
	enum kspan_moment_part part;
	size_t cpu;
	size_t at;
};

static bool step(void *self, bool first)
{
	struct cursor *cursor = self;

	cursor->cpu = first ? 0 : cursor->cpu;
	cursor->at = first ? 0 : cursor->at + 1;
	while (cursor->cpu < cursor->moment->nr_cpus &&
	       cursor->at >= cursor->moment->cpus[cursor->cpu][cursor->part].len) {
		cursor->cpu++;
		cursor->at = 0;
	}
	return cursor->cpu < cursor->moment->nr_cpus;
}

static const struct kspan_event *event_at(const struct cursor *cursor)
{
	return &cursor->moment->cpus[cursor->cpu][cursor->part].items[cursor->at];
}

static void describe(const struct kspan_site_info *site, const struct kspan_event *event,
		     char text[KSPAN_CELL_BYTES])
{
	char first[KSPAN_TITLE_BYTES], remarks[KSPAN_MESSAGE_BYTES + KSPAN_REMARKS_BYTES];

	if (event->type == KSPAN_EVENT_LOG)
		snprintf(text, KSPAN_CELL_BYTES, "%s: %.400s%.300s", kspan_site_level_name(site),
			 kspan_log_message(site, &event->line, first),
			 kspan_line_remarks(site, &event->line, remarks));
	else
		snprintf(text, KSPAN_CELL_BYTES, "%.400s%.400s",
			 kspan_site_title(site, first, sizeof(first)),
			 kspan_span_remarks(&event->span, remarks));
}

static void fill(const void *self, int field, struct kspan_cell *cell)
{
	const struct cursor *cursor = self;
	const struct kspan_input *input = cursor->moment->outliers.input;
	const struct kspan_event *event = event_at(cursor);
	const struct kspan_site_info *site = kspan_input_site_of(input, event);
	const int64_t began = kspan_event_when(event, input->info->trigger.span.begin).begin;
	const bool is_line = event->type == KSPAN_EVENT_LOG;
	char text[KSPAN_FIGURE_BYTES];

	if (field == CPU)
		snprintf(cell->buffer, sizeof(cell->buffer), "%zu", cursor->cpu);
	else if (field == BEGAN)
		snprintf(cell->buffer, sizeof(cell->buffer), "%s%s", began < 0 ? "-" : "",
			 kspan_figure_text(cursor->view,
					   kspan_u128_from(began < 0 ? -(uint64_t)began :
								       (uint64_t)began),
					   text));
	else if (field == WHAT)
		describe(site, event, cell->buffer);
	else if (field == WHO)
		kspan_writer_name(is_line ? &event->line.writer : kspan_span_owner(&event->span),
				  cell->buffer);
	else if (field == PLACE)
		kspan_site_place(site, cell->buffer, sizeof(cell->buffer));
	else if (!is_line)
		kspan_figure_text(cursor->view, kspan_u128_from(event->span.cycles), cell->buffer);
	else
		return;
	kspan_cell_text(cell, cell->buffer);
}

static uint64_t count_left_out(const struct kspan_moment *moment, enum kspan_moment_part part)
{
	uint64_t count = 0;

	for (size_t cpu = 0; cpu < moment->nr_cpus; cpu++)
		count += moment->cpus[cpu][part].seen - moment->cpus[cpu][part].len;
	return count;
}

static void put_part(const struct kspan_view *view, const struct kspan_moment *moment,
		     enum kspan_moment_part part)
{
	const struct kspan_column headings[] = {
		{ "CPU", CPU, KSPAN_LAYOUT_RIGHT, 0 },
		{ "AFTER", BEGAN, KSPAN_LAYOUT_RIGHT, 0 },
		{ "TIME", TIME, KSPAN_LAYOUT_RIGHT, 0 },
		{ part == KSPAN_MOMENT_AROUND ? "AROUND IT" : "BEFORE IT", WHAT,
		  KSPAN_LAYOUT_KEEP_HEAD, 0 },
		{ "OF", WHO, KSPAN_LAYOUT_LEFT, 1 },
		{ "FILE:LINE", PLACE, KSPAN_LAYOUT_KEEP_TAIL, 2 },
	};
	struct cursor cursor = { view, moment, part };
	struct kspan_table table = { .cursor = &cursor, .step = step, .fill = fill };

	if (!step(&cursor, true))
		return;
	fputc('\n', view->out);
	kspan_table_add(&table, headings, ARRAY_SIZE(headings));
	kspan_table_text(&table, view->out, view->width);
	if (count_left_out(moment, part))
		kspan_wrap(view, "Those are the %s on each CPU; --log has %" PRIu64 " more.",
			   part == KSPAN_MOMENT_AROUND ? "longest" : "last",
			   count_left_out(moment, part));
}

void kspan_moment_tables(const struct kspan_view *view, const struct kspan_moment *moment)
{
	const struct kspan_input *input = moment->outliers.input;

	if (moment->outliers.has_lead) {
		fputc('\n', view->out);
		kspan_outlier_text(view, &moment->outliers, 0, 0);
	}
	if (moment->outliers.has_lead && !input->info->has_sched)
		kspan_wrap(view, "To see where its time went, record with --why.");
	put_part(view, moment, KSPAN_MOMENT_AROUND);
	put_part(view, moment, KSPAN_MOMENT_BEFORE);
	fputc('\n', view->out);
}

void kspan_moment_text(const struct kspan_view *view, const struct kspan_moment *moment)
{
	const struct kspan_input *input = moment->outliers.input;
	char text[KSPAN_TRIGGER_TEXT_BYTES];

	kspan_wrap(view, "%s.", kspan_trigger_text(input, &input->info->trigger, text));
	kspan_moment_tables(view, moment);
}

void kspan_moment_json(struct kspan_json *json, const struct kspan_moment *moment)
{
	const struct kspan_input *input = moment->outliers.input;
	struct cursor cursor = { .moment = moment };
	struct kspan_event_row row;

	kspan_event_row_init(&row, input->info);
	kspan_json_begin_object(json, "moment");
	if (moment->outliers.has_lead)
		kspan_outlier_json(json, "span", &moment->outliers, 0);
	else
		kspan_json_null(json, "span");
	kspan_json_bool(json, "is_open", moment->outliers.lead_is_open);
	for (; cursor.part < KSPAN_MOMENT_PARTS; cursor.part++) {
		kspan_json_begin_array(json,
				       cursor.part == KSPAN_MOMENT_AROUND ? "around" : "before");
		for (bool first = true; step(&cursor, first); first = false) {
			kspan_json_begin_object(json, NULL);
			kspan_event_row_set(&row, kspan_input_site_of(input, event_at(&cursor)),
					    event_at(&cursor));
			kspan_event_row_json(&row, json, NULL, false);
			kspan_json_end_object(json);
		}
		kspan_json_end_array(json);
	}
	kspan_json_end_object(json);
}
