/* SPDX-License-Identifier: GPL-2.0 */
/* The rows of a result and the fields that each has, for a struct kspan_table. */
#ifndef KSPAN_RENDER_STATS_ROWS_H
#define KSPAN_RENDER_STATS_ROWS_H

#include "render/stats_table.h"
#include "render/table.h"

enum kspan_field {
	KSPAN_FIELD_TYPE,
	KSPAN_FIELD_BEGIN,
	KSPAN_FIELD_DURATION,

	KSPAN_FIELD_ID,
	KSPAN_FIELD_KIND,
	KSPAN_FIELD_MODULE,
	KSPAN_FIELD_LABEL,
	KSPAN_FIELD_FILE,
	KSPAN_FIELD_LINE,
	KSPAN_FIELD_PLACE,		/* file:line */
	KSPAN_FIELD_FUNCTION,
	KSPAN_FIELD_DETAIL,
	KSPAN_FIELD_STATE,
	KSPAN_FIELD_ENABLED,
	KSPAN_FIELD_LEVEL,
	KSPAN_FIELD_NAME,		/* the label, after its scope's for a stage */
	KSPAN_FIELD_PARENT,

	KSPAN_FIELD_PART,
	KSPAN_FIELD_KEY,
	KSPAN_FIELD_COMM,
	KSPAN_FIELD_PART_NAME,		/* the part's kind, key and comm, as one name */
	KSPAN_FIELD_MAY_LACK,
	KSPAN_FIELD_TAGS,
	KSPAN_FIELD_CPU,		/* of a row by tags */
	KSPAN_FIELD_TAG,		/* add the place of its name in the query */
	KSPAN_FIELD_LAST_TAG = KSPAN_FIELD_TAG + KSPAN_MAX_TAGS - 1,

	KSPAN_FIELD_COUNT,
	KSPAN_FIELD_ESTIMATED,
	KSPAN_FIELD_NEAR_FLOOR,
	KSPAN_FIELD_IN_FLIGHT,
	KSPAN_FIELD_UNKNOWN_TAGS,
	KSPAN_FIELD_RATE,		/* bytes for each second of the result */
	KSPAN_FIELD_SPEED,		/* bytes for each second inside the spans */
	KSPAN_FIELD_READABLE_BYTES,
	KSPAN_FIELD_READABLE_RATE,
	KSPAN_FIELD_READABLE_SPEED,

	KSPAN_FIELD_COUNTER = 0x80,	/* add a place in the list of counters */
	/* Add an enum kspan_figure to one of these. */
	KSPAN_FIELD_PS = 0x100,
	KSPAN_FIELD_CYCLES = 0x200,
	KSPAN_FIELD_READABLE = 0x300,	/* in the view's unit, and marked */
};

#define KSPAN_FIELD_OF(counter) (KSPAN_FIELD_COUNTER + KSPAN_COUNTER(counter))

/* A cursor: each site's row is followed by one for each of its parts. */
struct kspan_rows {
	const struct kspan_view *view;
	const struct kspan_result *result;
	bool skip_quiet;		/* leave out sites that counted nothing */
	size_t entry;
	size_t part;			/* from 1, or 0 on the site's own row */
};

/* The columns that name a site, and their cells, for other tables too. */
void kspan_site_columns(struct kspan_table *table);
void kspan_site_cell(const struct kspan_site_info *site, int field, struct kspan_cell *cell);

/* A table of @rows, with no columns yet. */
void kspan_rows_table(struct kspan_rows *rows, struct kspan_table *table);

/* The sites that @rows.skip_quiet leaves out. */
size_t kspan_rows_count_skipped(struct kspan_rows rows);

bool kspan_rows_step(struct kspan_rows *rows, bool first);
const struct kspan_entry *kspan_rows_entry(const struct kspan_rows *rows);
const struct kspan_stats *kspan_rows_stats(const struct kspan_rows *rows);

#define KSPAN_PART_NAME_BYTES KSPAN_PART_KEY_BYTES

/*
 * Such as "3", "0x2", "fio/412", "hardirq", "dev=vda" or "(other)"; "all" on a site's own row. The
 * result must be escaped.
 */
const char *kspan_rows_part_name(const struct kspan_rows *rows, char text[KSPAN_PART_NAME_BYTES]);

/* What is said under a table of statistics, in text. */

/* What the sites could not count. */
void kspan_notes_sites(const struct kspan_view *view, const struct kspan_summary *summary);

/* How far a breakdown that was made from the stream falls short, if it does. */
void kspan_notes_breakdown(const struct kspan_view *view, const struct kspan_result *result);

/* All the notes of a total, with those for the marks in its @table. */
void kspan_notes_total(const struct kspan_view *view, const struct kspan_result *result,
		       const struct kspan_table *table);

#endif /* KSPAN_RENDER_STATS_ROWS_H */
