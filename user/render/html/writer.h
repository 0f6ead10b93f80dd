/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of a page's JSON share: escaping, and the count of bytes that bounds its size. */
#ifndef KSPAN_RENDER_HTML_WRITER_H
#define KSPAN_RENDER_HTML_WRITER_H

#include "core/macros.h"
#include "core/stats.h"
#include "render/json.h"
#include "render/view.h"

/* The structure must not be moved while it is open. */
struct kspan_html_writer {
	struct kspan_json json;
	const struct kspan_clock *clock;
	int err;

	FILE *page;			/* or NULL, while bytes are only counted */
	size_t bytes;			/* that have been written so far */
};

/*
 * Both return 0 or -ENOMEM; closing does so for all that was written. What is written has no '<',
 * so it cannot end its element or begin a comment.
 */
int kspan_html_open(struct kspan_html_writer *writer, FILE *page, const struct kspan_clock *clock);
int kspan_html_close(struct kspan_html_writer *writer);

size_t kspan_html_written(struct kspan_html_writer *writer);

/* Begins an array whose share is @bytes. Returns its limit, under which to ask for each item. */
size_t kspan_html_begin_array(struct kspan_html_writer *writer, const char *key, size_t bytes);

static inline bool kspan_html_is_under(struct kspan_html_writer *writer, size_t limit)
{
	return kspan_html_written(writer) < limit;
}

/* How many bytes @put would write. */
size_t kspan_html_measure(struct kspan_html_writer *writer,
			  void (*put)(struct kspan_html_writer *writer, const void *self),
			  const void *self);

/* Writes untrusted text, with what cannot be shown spelled out as on a terminal. */
__printf(3, 4) void kspan_html_text(struct kspan_html_writer *writer, const char *key,
				    const char *format, ...);

/* An array of the lines that @put prints, in about @bytes. It ends in "..." if it lacks some. */
void kspan_html_lines(struct kspan_html_writer *writer, const char *key, size_t bytes,
		      void (*put)(const struct kspan_view *view, const void *self),
		      const void *self);

/* Writes a number of cycles as picoseconds. */
void kspan_html_time(struct kspan_html_writer *writer, const char *key, struct kspan_u128 cycles);

/* Writes a number unless it is 0. */
void kspan_html_if_any(struct kspan_html_writer *writer, const char *key, uint64_t number);

/* The member "tags", if there are any: pairs of a name and a value, or none if they are unknown. */
void kspan_html_tags(struct kspan_html_writer *writer, const struct kspan_tags *tags);

/* The members of a Histogram, as page/common/tally.js has it. */
void kspan_html_histogram(struct kspan_html_writer *writer, const struct kspan_stats *stats);

#endif /* KSPAN_RENDER_HTML_WRITER_H */
