// SPDX-License-Identifier: GPL-2.0
/*
 * Text takes two walks over the rows: one to measure the columns, and one to print them. In
 * between, the columns are fitted to the width. CSV and JSON take one walk.
 */
#include "render/table.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "render/escape.h"

#define SHOWN_BYTES	KSPAN_ESCAPED_BYTES(KSPAN_CELL_BYTES)
#define CUT_MARK	".."
#define CUT_MARK_WIDTH	(sizeof(CUT_MARK) - 1)

/* Names are cut to the first of these before a column is omitted, and to the second after. */
#define NAME_WIDTH	32
#define LEAST_WIDTH	6

struct measure {
	size_t natural;
	size_t width;
	bool marked;			/* it has one more column, for marks */
	bool omitted;
};

struct fit {
	const struct kspan_table *table;
	struct measure columns[KSPAN_TABLE_COLUMNS];
	size_t gap;
};

void kspan_cell_text(struct kspan_cell *cell, const char *text)
{
	cell->type = KSPAN_CELL_TEXT;
	cell->text = text;
}

void kspan_cell_u128(struct kspan_cell *cell, struct kspan_u128 number)
{
	cell->type = KSPAN_CELL_LITERAL;
	cell->text = kspan_u128_format(number, cell->buffer);
}

void kspan_cell_u64(struct kspan_cell *cell, uint64_t number)
{
	kspan_cell_u128(cell, kspan_u128_from(number));
}

void kspan_cell_s64(struct kspan_cell *cell, int64_t number)
{
	snprintf(cell->buffer, sizeof(cell->buffer), "%" PRId64, number);
	cell->type = KSPAN_CELL_LITERAL;
	cell->text = cell->buffer;
}

void kspan_cell_bool(struct kspan_cell *cell, bool value)
{
	cell->type = KSPAN_CELL_LITERAL;
	cell->text = value ? "true" : "false";
}

void kspan_cell_tags(struct kspan_cell *cell, const struct kspan_tags *tags)
{
	cell->type = KSPAN_CELL_TAGS;
	cell->tags = tags;
	cell->text = kspan_tags_text(tags, cell->buffer);
}

void kspan_cell_json(const struct kspan_cell *cell, struct kspan_json *json, const char *key)
{
	if (cell->type == KSPAN_CELL_TEXT)
		kspan_json_string(json, key, cell->text);
	else if (cell->type == KSPAN_CELL_LITERAL)
		kspan_json_number(json, key, cell->text);
	else if (cell->type == KSPAN_CELL_TAGS)
		kspan_json_tags(json, key, cell->tags);
	else
		kspan_json_null(json, key);
}

void kspan_table_add(struct kspan_table *table, const struct kspan_column *columns, size_t len)
{
	assert(table->nr_columns + len <= KSPAN_TABLE_COLUMNS);
	for (size_t i = 0; i < len; i++)
		table->columns[table->nr_columns++] = columns[i];
}

static void get_cell(const struct kspan_table *table, size_t column, struct kspan_cell *cell)
{
	cell->type = KSPAN_CELL_NONE;
	cell->text = "-";
	cell->mark = 0;
	table->fill(table->cursor, table->columns[column].field, cell);
}

/* Puts a cell's text in @shown, safe for a terminal, and returns its mark. */
static char get_shown(const struct kspan_table *table, size_t column, char shown[SHOWN_BYTES])
{
	struct kspan_cell cell;

	get_cell(table, column, &cell);
	kspan_escape(shown, SHOWN_BYTES, cell.text);
	return cell.mark;
}

static void measure(struct fit *fit)
{
	const struct kspan_table *table = fit->table;
	char shown[SHOWN_BYTES];

	for (size_t i = 0; i < table->nr_columns; i++) {
		const char *name = kspan_escape(shown, sizeof(shown), table->columns[i].name);

		fit->columns[i].natural = kspan_text_width(name);
	}
	for (bool first = true; table->step(table->cursor, first); first = false) {
		for (size_t i = 0; i < table->nr_columns; i++) {
			struct measure *column = &fit->columns[i];
			size_t width;

			column->marked |= get_shown(table, i, shown) != 0;
			width = kspan_text_width(shown);
			if (width > column->natural)
				column->natural = width;
		}
	}
}

/* Cuts the widest names, down to @least, and says whether a line then fits in @width. */
static bool squeeze(struct fit *fit, size_t width, size_t gap, size_t least)
{
	const struct kspan_table *table = fit->table;
	size_t total = 0;

	fit->gap = gap;
	for (size_t i = 0; i < table->nr_columns; i++) {
		struct measure *column = &fit->columns[i];

		column->width = column->natural;
		if (!column->omitted)
			total += column->width + column->marked + gap;
	}

	for (; width && total > width + gap; total--) {
		struct measure *widest = NULL;

		for (size_t i = 0; i < table->nr_columns; i++) {
			struct measure *column = &fit->columns[i];

			if (table->columns[i].layout >= KSPAN_LAYOUT_KEEP_HEAD &&
			    !column->omitted && column->width > (widest ? widest->width : least))
				widest = column;
		}
		if (!widest)
			return false;
		widest->width--;
	}
	return true;
}

static bool fits(struct fit *fit, size_t width)
{
	return squeeze(fit, width, 2, SIZE_MAX) || squeeze(fit, width, 1, NAME_WIDTH);
}

/* Columns come in by rank, so a narrow one may take room that a wide one could not use. */
static void fit_to(struct fit *fit, size_t width)
{
	const struct kspan_table *table = fit->table;

	if (fits(fit, width))
		return;
	for (size_t i = 0; i < table->nr_columns; i++)
		fit->columns[i].omitted = table->columns[i].drop;
	for (unsigned int drop = 1; drop <= KSPAN_DROP_FIRST; drop++) {
		for (size_t i = 0; i < table->nr_columns; i++) {
			if (table->columns[i].drop != drop)
				continue;
			fit->columns[i].omitted = false;
			if (!fits(fit, width))
				fit->columns[i].omitted = true;
		}
	}
	if (!fits(fit, width))
		squeeze(fit, width, 1, LEAST_WIDTH);
}

static void cut(char *shown, size_t width, enum kspan_layout layout)
{
	char kept[SHOWN_BYTES];

	if (kspan_text_width(shown) <= width)
		return;
	width -= CUT_MARK_WIDTH;
	if (layout == KSPAN_LAYOUT_KEEP_TAIL)
		snprintf(kept, sizeof(kept), CUT_MARK "%s", kspan_text_tail(shown, width));
	else
		snprintf(kept, sizeof(kept), "%.*s" CUT_MARK, (int)kspan_text_head(shown, width),
			 shown);
	memcpy(shown, kept, strlen(kept) + 1);
}

static void put_line(const struct fit *fit, FILE *out, bool headings)
{
	const struct kspan_table *table = fit->table;
	size_t owed = 0;	/* spaces, put off so that no line ends in them */

	for (size_t i = 0; i < table->nr_columns; i++) {
		const struct kspan_column *column = &table->columns[i];
		const struct measure *size = &fit->columns[i];
		bool right = column->layout == KSPAN_LAYOUT_RIGHT;
		char shown[SHOWN_BYTES], mark = 0;
		size_t spare;

		if (size->omitted)
			continue;
		if (headings)
			kspan_escape(shown, sizeof(shown), column->name);
		else
			mark = get_shown(table, i, shown);
		cut(shown, size->width, column->layout);
		spare = size->width - kspan_text_width(shown);

		owed += right ? spare : 0;
		if (*shown) {
			fprintf(out, "%*s%s", (int)owed, "", shown);
			owed = 0;
		}
		if (mark)
			fputc(mark, out);
		owed += (right ? 0 : spare) + (size->marked && !mark) + fit->gap;
	}
	fputc('\n', out);
}

void kspan_table_text(const struct kspan_table *table, FILE *out, unsigned int width)
{
	struct fit fit = { .table = table };

	measure(&fit);
	fit_to(&fit, width);
	put_line(&fit, out, true);
	for (bool first = true; table->step(table->cursor, first); first = false)
		put_line(&fit, out, false);
}

void kspan_table_csv(const struct kspan_table *table, FILE *out, bool header)
{
	for (size_t i = 0; header && i < table->nr_columns; i++) {
		kspan_escape_csv(out, table->columns[i].name);
		fputc(i + 1 < table->nr_columns ? ',' : '\n', out);
	}

	for (bool first = true; table->step(table->cursor, first); first = false) {
		for (size_t i = 0; i < table->nr_columns; i++) {
			struct kspan_cell cell;

			get_cell(table, i, &cell);
			if (cell.type == KSPAN_CELL_TEXT || cell.type == KSPAN_CELL_TAGS)
				kspan_escape_csv(out, cell.text);
			else if (cell.type == KSPAN_CELL_LITERAL)
				fputs(cell.text, out);
			fputc(i + 1 < table->nr_columns ? ',' : '\n', out);
		}
	}
}

void kspan_table_json_row(const struct kspan_table *table, struct kspan_json *json)
{
	for (size_t i = 0; i < table->nr_columns; i++) {
		struct kspan_cell cell;

		get_cell(table, i, &cell);
		kspan_cell_json(&cell, json, table->columns[i].name);
	}
}
