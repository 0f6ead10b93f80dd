/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of a page's JSON share: escaping, and the count of bytes that bounds its size. */
#ifndef KSPAN_RENDER_HTML_WRITER_H
#define KSPAN_RENDER_HTML_WRITER_H

#include "core/macros.h"
#include "render/html/page.h"

/*
 * An array stops once it has spent its share, so it overruns by at most one
 * item: 0.7 MB for a heat map of 10^12 spans, 25 KB for a histogram, and 6 KB
 * for anything else.
 *
 *	shares				7.5 MB
 *	frames, at 200 bytes at most	1.0 MB
 *	overruns			1.1 MB
 *	the rest, with the sources	0.2 MB
 */
#define KSPAN_HTML_SITES_BYTES		2800000
#define KSPAN_HTML_HISTOGRAMS_BYTES	1200000
#define KSPAN_HTML_HEATMAPS_BYTES	800000
#define KSPAN_HTML_NAMES_BYTES		300000
#define KSPAN_HTML_SPANS_BYTES		75000	/* of each timeline, as are the next two */
#define KSPAN_HTML_WHY_BYTES		4000
#define KSPAN_HTML_LINES_BYTES		20000
#define KSPAN_HTML_FRAMES		5000

/* The structure must not be moved while it is open. */
struct kspan_html_writer {
	struct kspan_json json;
	const struct kspan_html *html;
	const struct kspan_clock *clock;
	/* Entries of @html->input->sites that have been mentioned. */
	struct kspan_idmap unnamed;
	int err;

	FILE *page;
	size_t bytes;			/* that have been written so far */
	size_t limit;
};

/* Both return 0 or -ENOMEM; closing does so for all that was written. */
int kspan_html_open(struct kspan_html_writer *writer, FILE *page, const struct kspan_html *html);
int kspan_html_close(struct kspan_html_writer *writer);

/* Begins an array whose share is @bytes. Ask for room before each item. */
void kspan_html_begin_array(struct kspan_html_writer *writer, const char *key, size_t bytes);
bool kspan_html_has_room(struct kspan_html_writer *writer);

/* Writes untrusted text, with what cannot be shown spelled out as on a terminal. */
__printf(3, 4) void kspan_html_text(struct kspan_html_writer *writer, const char *key,
				    const char *format, ...);

/* Writes a number of cycles as picoseconds. */
void kspan_html_time(struct kspan_html_writer *writer, const char *key, struct kspan_u128 cycles);

/* The member "site". The page will have its name, if there is room. */
const struct kspan_site_info *kspan_html_mention(struct kspan_html_writer *writer, uint32_t id);

/* The members for the flame graph, and for the timeline. */
void kspan_html_frames(struct kspan_html_writer *writer);
void kspan_html_timelines(struct kspan_html_writer *writer);

/* The JSON in a page. page/data.js gives its types. */

/* It has no '<', so it cannot end its element or begin a comment. Returns 0 or -ENOMEM. */
int kspan_html_data(FILE *out, const struct kspan_html *html);

#endif /* KSPAN_RENDER_HTML_WRITER_H */
