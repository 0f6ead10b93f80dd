/* SPDX-License-Identifier: GPL-2.0 */
/* Columns and rows, as aligned text, CSV or JSON. Cells are made on demand and never stored. */
#ifndef KSPAN_RENDER_TABLE_H
#define KSPAN_RENDER_TABLE_H

#include <stdbool.h>
#include <stdio.h>

#include <uapi/kspan.h>

#include "core/tags.h"
#include "core/u128.h"
#include "render/json.h"

#define KSPAN_TABLE_COLUMNS	80
#define KSPAN_DROP_FIRST	9	/* the highest @drop of a column */
#define KSPAN_CELL_BYTES	(2 * KSPAN_NAME_BYTES + KSPAN_TAGS_TEXT_BYTES)

enum kspan_cell_type {
	KSPAN_CELL_NONE,		/* a dash, an empty field or null */
	KSPAN_CELL_TEXT,		/* untrusted, so it is escaped */
	KSPAN_CELL_LITERAL,		/* a number, true or false */
	KSPAN_CELL_TAGS,		/* an object in JSON, and otherwise text */
};

struct kspan_cell {
	enum kspan_cell_type type;
	const char *text;
	const struct kspan_tags *tags;
	char mark;			/* follows it in text, to point to a note; or 0 */
	char buffer[KSPAN_CELL_BYTES];	/* for @text, if it has no other home */
};

enum kspan_layout {
	KSPAN_LAYOUT_RIGHT,
	KSPAN_LAYOUT_LEFT,
	KSPAN_LAYOUT_KEEP_HEAD,		/* left, and may lose its end */
	KSPAN_LAYOUT_KEEP_TAIL,		/* left, and may lose its start */
};

struct kspan_column {
	const char *name;		/* a heading in text, and otherwise a key */
	int field;			/* for fill() */
	enum kspan_layout layout;
	unsigned int drop;		/* the higher, the sooner narrow text omits it; 0 never */
};

struct kspan_table {
	struct kspan_column columns[KSPAN_TABLE_COLUMNS];
	size_t nr_columns;
	void *cursor;
	/* Moves to the first row or to the next, and says whether there is one. */
	bool (*step)(void *cursor, bool first);
	/* Sets a cell of the cursor's row. It comes as KSPAN_CELL_NONE. */
	void (*fill)(const void *cursor, int field, struct kspan_cell *cell);
};

void kspan_cell_text(struct kspan_cell *cell, const char *text);
void kspan_cell_u128(struct kspan_cell *cell, struct kspan_u128 number);
void kspan_cell_u64(struct kspan_cell *cell, uint64_t number);
void kspan_cell_s64(struct kspan_cell *cell, int64_t number);
void kspan_cell_bool(struct kspan_cell *cell, bool value);
void kspan_cell_tags(struct kspan_cell *cell, const struct kspan_tags *tags);
void kspan_cell_json(const struct kspan_cell *cell, struct kspan_json *json, const char *key);

void kspan_table_add(struct kspan_table *table, const struct kspan_column *columns, size_t len);

/* To fit @width, unless that is 0, it closes gaps, cuts names and omits columns, in that order. */
void kspan_table_text(const struct kspan_table *table, FILE *out, unsigned int width);
void kspan_table_csv(const struct kspan_table *table, FILE *out, bool header);

/* The cursor's row only, as members of an open object, so that the caller can nest more in it. */
void kspan_table_json_row(const struct kspan_table *table, struct kspan_json *json);

#endif /* KSPAN_RENDER_TABLE_H */
