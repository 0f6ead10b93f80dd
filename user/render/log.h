/* SPDX-License-Identifier: GPL-2.0 */
/* A line for each span, log line and gap, as text or JSON Lines. */
#ifndef KSPAN_RENDER_LOG_H
#define KSPAN_RENDER_LOG_H

#include "core/stack_cache.h"
#include "render/events.h"
#include "render/stats_table.h"

/* The structure must not be moved. */
struct kspan_log {
	const struct kspan_view *view;
	const struct kspan_summary *sites;
	struct kspan_event_row row;
	struct kspan_stack_cache stacks;
	struct kspan_idmap so_far;	/* each site's running figures, from the spans printed */
	bool has_log_sites;
	bool muted;			/* count, and print no lines */

	uint64_t delivered;		/* spans */
	uint64_t lines;
	uint64_t lost;			/* a gap does not say which sites it took from */
	uint64_t late;			/* spans and lines that were printed out of order */
	uint64_t skipped;		/* those that came while it was muted */
};

void kspan_log_init(struct kspan_log *log, const struct kspan_view *view,
		    const struct kspan_run_info *info, const struct kspan_summary *sites);
void kspan_log_destroy(struct kspan_log *log);

/*
 * Learns of a SITE or STACK, or prints a SPAN, LOG or LOST. Returns 0, -ENOMEM, or -EBADMSG for
 * a site that is unknown or of the wrong kind.
 */
int kspan_log_add(struct kspan_log *log, const struct kspan_event *event, bool late);

/* Prints the closing summary, from statistics that no loss has touched. */
void kspan_log_close(const struct kspan_log *log, const struct kspan_result *total);

#endif /* KSPAN_RENDER_LOG_H */
