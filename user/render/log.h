/* SPDX-License-Identifier: GPL-2.0 */
/* A line for each span, log line and gap, as text or JSON Lines. */
#ifndef KSPAN_RENDER_LOG_H
#define KSPAN_RENDER_LOG_H

#include "core/stacks.h"
#include "core/tally.h"
#include "render/result.h"

/* Zeroed but for @view, @origin and @thinned, it is ready. */
struct kspan_log {
	const struct kspan_view *view;
	uint64_t origin;		/* the clock at the start of the run */
	bool thinned;			/* a filter leaves spans out */
	struct kspan_tally tally;
	struct kspan_stacks stacks;
	uint64_t late;			/* spans and lines that were printed out of order */
	uint64_t skipped;		/* those that came while it was muted */
	bool muted;			/* count, and print no lines */
};

/* Learns a SITE or STACK, or prints a SPAN, LOG or LOST. Returns as kspan_tally_add(). */
int kspan_log_add(struct kspan_log *log, const struct kspan_event *event, bool late);

/* Prints the closing summary, from statistics that no loss has touched. */
void kspan_log_close(const struct kspan_log *log, const struct kspan_result *total);

void kspan_log_destroy(struct kspan_log *log);

#define KSPAN_MESSAGE_BYTES (2 * KSPAN_LOG_TEXT_BYTES)

/* What a log line says, which may be in @text. Hostile. */
const char *kspan_log_message(const struct kspan_site *site, const struct kspan_line *line,
			      char text[KSPAN_MESSAGE_BYTES]);

/* What follows that, as in " [code -5, -EIO]". Likewise. */
const char *kspan_log_line_tags(const struct kspan_site *site, const struct kspan_line *line,
				char text[KSPAN_MESSAGE_BYTES]);

/* A span's value and flags, as in " [value 0x2] [slept]". */
void kspan_log_span_tags(FILE *out, const struct kspan_span *span);

#endif /* KSPAN_RENDER_LOG_H */
