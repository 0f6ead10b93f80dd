/* SPDX-License-Identifier: GPL-2.0 */
/* The one writer of spans and log lines. For CSV and JSON, each is the only row of a table. */
#ifndef KSPAN_RENDER_EVENTS_H
#define KSPAN_RENDER_EVENTS_H

#include "analysis/monotonic.h"
#include "core/event.h"
#include "core/run_info.h"
#include "render/table.h"

#define KSPAN_MESSAGE_BYTES (2 * KSPAN_LOG_TEXT_BYTES)

/* What a log line says, which may be in @text. The result must be escaped. */
const char *kspan_log_message(const struct kspan_site_info *site, const struct kspan_line *line,
			      char text[KSPAN_MESSAGE_BYTES]);

/* What follows that, as in " [code -5, -EIO]". The result must be escaped. */
const char *kspan_line_remarks(const struct kspan_site_info *site, const struct kspan_line *line,
			       char text[KSPAN_MESSAGE_BYTES]);

/* A span's tags, value and flags, as in " [dev=vda] [value 0x2] [slept]". Escape them. */
#define KSPAN_REMARKS_BYTES (KSPAN_TAGS_TEXT_BYTES + 256)
const char *kspan_span_remarks(const struct kspan_span *span, char text[KSPAN_REMARKS_BYTES]);

/* "fio/412", or "hardirq", since the task under an interrupt has no part in it. Escape it. */
#define KSPAN_WRITER_NAME_BYTES (KSPAN_COMM_BYTES + 16)
const char *kspan_writer_name(const struct kspan_writer *who, char text[KSPAN_WRITER_NAME_BYTES]);

/* A line for each frame. */
void kspan_stack_text(FILE *out, const struct kspan_stack *stack);

/* The structure points into itself, so it must not be moved. */
struct kspan_event_row {
	struct kspan_table table;	/* it has no row until one is set */
	const struct kspan_run_info *info;
	const struct kspan_monotonic *monotonic;
	const struct kspan_site_info *site;
	const struct kspan_event *event;
	const char *message;
	char text[KSPAN_MESSAGE_BYTES];
};

void kspan_event_row_init(struct kspan_event_row *row, const struct kspan_run_info *info);

/* Adds the fields for times on CLOCK_MONOTONIC, unless @monotonic is NULL. */
void kspan_event_row_add_monotonic(struct kspan_event_row *row,
				   const struct kspan_monotonic *monotonic);

/* @event is a SPAN or a LOG, and is not copied. */
void kspan_event_row_set(struct kspan_event_row *row, const struct kspan_site_info *site,
			 const struct kspan_event *event);

/*
 * Writes every field of the event, as members of an open object. @stack may be NULL, and @late says
 * that a log printed it out of order.
 */
void kspan_event_row_json(const struct kspan_event_row *row, struct kspan_json *json,
			  const struct kspan_stack *stack, bool late);

/* What a timeline does not show of it, as members of an open object. */
void kspan_event_row_json_brief(const struct kspan_event_row *row, struct kspan_json *json);

/* The member "stack", which is null for none. */
void kspan_stack_json(struct kspan_json *json, const struct kspan_stack *stack);

#endif /* KSPAN_RENDER_EVENTS_H */
