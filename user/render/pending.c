// SPDX-License-Identifier: GPL-2.0
#include "render/pending.h"

#include <inttypes.h>
#include <string.h>

#include "render/events.h"
#include "render/figure.h"
#include "render/run_info.h"
#include "render/stats_rows.h"
#include "render/wrap.h"

/* Text has this many sentences, and this many stacks. JSON has all. */
#define SHOWN_SITES	8
#define SHOWN_STACKS	16

/* The fields below these are a site's. */
enum field { AGE_PS = 0x1000, KEY, TAGS, TID, COMM, CPU, CONTEXT, AGE, TITLE, SHOWN_TAGS, WHO };

static const struct kspan_column keys[] = {
	{ .name = "age_ps", .field = AGE_PS },
	{ .name = "key", .field = KEY },
	{ .name = "tags", .field = TAGS },
	{ .name = "tid", .field = TID },
	{ .name = "comm", .field = COMM },
	{ .name = "cpu", .field = CPU },
	{ .name = "context", .field = CONTEXT },
};

static const struct kspan_column headings[] = {
	{ "AGE", AGE, KSPAN_LAYOUT_RIGHT, 0 },
	{ "SITE", TITLE, KSPAN_LAYOUT_KEEP_TAIL, 0 },
	{ "TAGS", SHOWN_TAGS, KSPAN_LAYOUT_KEEP_HEAD, 0 },
	{ "TASK", WHO, KSPAN_LAYOUT_LEFT, 0 },
	{ "CPU", CPU, KSPAN_LAYOUT_RIGHT, 2 },
	{ "KEY", KEY, KSPAN_LAYOUT_LEFT, 1 },
	{ "FILE:LINE", KSPAN_FIELD_PLACE, KSPAN_LAYOUT_KEEP_TAIL, 3 },
};

struct cursor {
	const struct kspan_view *view;
	const struct kspan_summary *sites;
	const struct kspan_pending_list *list;
	size_t at;
};

static bool step(void *self, bool first)
{
	struct cursor *cursor = self;

	cursor->at = first ? 0 : cursor->at + 1;
	return cursor->at < cursor->list->len;
}

static void fill(const void *self, int field, struct kspan_cell *cell)
{
	const struct cursor *cursor = self;
	const struct kspan_pending *pending = &cursor->list->items[cursor->at];
	const struct kspan_site_info *site = kspan_summary_site(cursor->sites, pending->site);
	const struct kspan_u128 age = kspan_u128_from(kspan_pending_age(cursor->list, pending));
	const bool in_task = pending->submitter.context == KSPAN_CONTEXT_TASK;

	if (field < AGE_PS)
		kspan_site_cell(site, field, cell);
	else if (field == AGE_PS)
		kspan_cell_u128(cell, kspan_clock_sum_ps(cursor->view->clock, age));
	else if (field == AGE)
		kspan_cell_text(cell, kspan_figure_text(cursor->view, age, cell->buffer));
	else if (field == KEY && *pending->key)
		kspan_cell_text(cell, pending->key);
	else if (field == TAGS || (field == SHOWN_TAGS && pending->tags))
		kspan_cell_tags(cell, pending->tags);
	else if (field == TID && in_task)
		kspan_cell_u64(cell, pending->submitter.tid);
	else if (field == COMM && in_task)
		kspan_cell_text(cell, pending->submitter.comm);
	else if (field == CPU)
		kspan_cell_u64(cell, pending->submitter.cpu);
	else if (field == CONTEXT)
		kspan_cell_text(cell, kspan_context_name(pending->submitter.context));
	else if (field == TITLE)
		kspan_cell_text(cell, kspan_site_title(site, cell->buffer, sizeof(cell->buffer)));
	else if (field == WHO)
		kspan_cell_text(cell, kspan_writer_name(&pending->submitter, cell->buffer));
}

static void make_data_table(struct kspan_table *table, struct cursor *cursor)
{
	*table = (struct kspan_table){ .cursor = cursor, .step = step, .fill = fill };
	kspan_site_columns(table);
	kspan_table_add(table, keys, ARRAY_SIZE(keys));
}

void kspan_pending_json(struct kspan_json *json, const struct kspan_view *view,
			const struct kspan_summary *sites, const struct kspan_pending_list *list)
{
	struct cursor cursor = { .view = view, .sites = sites, .list = list };
	struct kspan_table table;

	make_data_table(&table, &cursor);
	kspan_json_begin_array(json, "pending");
	for (; cursor.at < list->len; cursor.at++) {
		kspan_json_begin_object(json, NULL);
		kspan_table_json_row(&table, json);
		kspan_stack_json(json, list->items[cursor.at].stack);
		kspan_json_end_object(json);
	}
	kspan_json_end_array(json);
}

static void put_stack(const struct kspan_view *view, const struct kspan_summary *sites,
		      const struct kspan_pending *pending)
{
	const struct kspan_site_info *site = kspan_summary_site(sites, pending->site);
	char who[KSPAN_WRITER_NAME_BYTES];

	kspan_writer_name(&pending->submitter, who);
	if (*pending->key)
		kspan_wrap(view, "%s submitted %s:%s, key %s, from:", who, site->module,
			   site->label, pending->key);
	else
		kspan_wrap(view, "%s is in %s:%s, and is now at:", who, site->module, site->label);
	kspan_stack_text(view->out, pending->stack);
}

static bool is_same_stack(const struct kspan_stack *a, const struct kspan_stack *b)
{
	return a->bytes == b->bytes && !memcmp(a->frames, b->frames, a->bytes);
}

/* Each stack is shown once, for the oldest pass that has it. */
static void put_stacks(const struct kspan_view *view, const struct kspan_summary *sites,
		       const struct kspan_pending_list *list)
{
	const struct kspan_stack *shown[SHOWN_STACKS];
	size_t nr_shown = 0;

	for (const struct kspan_pending *pending = list->items; pending < list->items + list->len;
	     pending++) {
		bool is_new = pending->stack;

		for (size_t i = 0; i < nr_shown && is_new; i++)
			is_new = !is_same_stack(shown[i], pending->stack);
		if (!is_new)
			continue;
		if (nr_shown == SHOWN_STACKS) {
			kspan_wrap(view, "There are more stacks; --json has them all.");
			break;
		}
		shown[nr_shown++] = pending->stack;
		put_stack(view, sites, pending);
		fputc('\n', view->out);
	}
}

static uint64_t count_unlisted(const struct kspan_summary *sites)
{
	uint64_t unlisted = 0;

	for (size_t i = 0; i < sites->nr_entries; i++)
		unlisted += sites->entries[i]->site->unlisted;
	return unlisted;
}

static void put_unlisted(const struct kspan_view *view, const struct kspan_summary *sites)
{
	if (count_unlisted(sites))
		kspan_wrap(view, "Not listed: %" PRIu64 " more in flight, which began while the table of requests was full.",
			   count_unlisted(sites));
}

static bool has_scopes(const struct kspan_summary *sites)
{
	for (size_t i = 0; i < sites->nr_entries; i++)
		if (kspan_site_nests(sites->entries[i]->site))
			return true;
	return false;
}

static void render_text(struct cursor *cursor)
{
	struct kspan_table table = { .cursor = cursor, .step = step, .fill = fill };
	const struct kspan_pending_list *list = cursor->list;
	const struct kspan_view *view = cursor->view;

	if (list->len) {
		kspan_table_add(&table, headings, ARRAY_SIZE(headings));
		kspan_table_text(&table, view->out, view->width);
		fputc('\n', view->out);
		put_stacks(view, cursor->sites, list);
		kspan_wrap(view, "%zu pending, oldest first.", list->len);
	} else if (!list->left_out) {
		if (has_scopes(cursor->sites))
			kspan_wrap(view, "Nothing is pending. A task in a scope is listed only if it entered under 'kspan enable --pending' or 'kspan why'.");
		else
			kspan_wrap(view, "Nothing is pending.");
	}
	if (list->left_out)
		kspan_wrap(view, "Left out by --older-than or --where: %zu pending.",
			   list->left_out);
	put_unlisted(view, cursor->sites);
	kspan_clock_text(view);
}

void kspan_pending_render(const struct kspan_view *view, const struct kspan_summary *sites,
			  const struct kspan_pending_list *list)
{
	struct cursor cursor = { .view = view, .sites = sites, .list = list };
	struct kspan_json json = { .out = view->out };
	struct kspan_table table;

	if (view->format == KSPAN_FORMAT_TEXT) {
		render_text(&cursor);
	} else if (view->format == KSPAN_FORMAT_CSV) {
		make_data_table(&table, &cursor);
		kspan_table_csv(&table, view->out, true);
	} else {
		kspan_json_begin_object(&json, NULL);
		kspan_json_string(&json, "type", "pending");
		kspan_json_u64(&json, "format", KSPAN_JSON_FORMAT);
		kspan_clock_json(&json, view->clock);
		kspan_json_u64(&json, "unlisted", count_unlisted(sites));
		kspan_pending_json(&json, view, sites, list);
		kspan_json_end_object(&json);
	}
}

/* @oldest is the first of its site's in the list. */
static void put_note(const struct kspan_view *view, const struct kspan_summary *sites,
		     const struct kspan_pending_list *list, const struct kspan_pending *oldest)
{
	char age[KSPAN_FIGURE_BYTES], tags[KSPAN_TAGS_TEXT_BYTES], who[KSPAN_WRITER_NAME_BYTES];
	const struct kspan_site_info *site = kspan_summary_site(sites, oldest->site);
	size_t count = 0;

	for (const struct kspan_pending *next = oldest; next < list->items + list->len; next++)
		count += next->site == oldest->site;
	kspan_wrap(view, "Still open: %zu of %s:%s, %sfor %s%s%s%s, %s %s.", count, site->module,
		   site->label, count > 1 ? "the oldest " : "",
		   kspan_figure_text(view, kspan_u128_from(kspan_pending_age(list, oldest)), age),
		   oldest->tags ? " [" : "", kspan_tags_text(oldest->tags, tags),
		   oldest->tags ? "]" : "", *oldest->key ? "from" : "in",
		   kspan_writer_name(&oldest->submitter, who));
	if (oldest->stack)
		put_stack(view, sites, oldest);
}

void kspan_pending_notes(const struct kspan_view *view, const struct kspan_summary *sites,
			 const struct kspan_pending_list *list)
{
	uint32_t shown[SHOWN_SITES];
	size_t nr_shown = 0, others = 0;

	for (size_t at = 0; at < list->len; at++) {
		bool is_new = true;

		for (size_t i = 0; i < nr_shown; i++)
			is_new &= shown[i] != list->items[at].site;
		if (is_new && nr_shown < SHOWN_SITES) {
			shown[nr_shown++] = list->items[at].site;
			put_note(view, sites, list, &list->items[at]);
		} else {
			others += is_new;
		}
	}
	if (others)
		kspan_wrap(view, "Still open: %zu more, of other sites; --json lists them all.",
			   others);
	put_unlisted(view, sites);
}
