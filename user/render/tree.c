// SPDX-License-Identifier: GPL-2.0
#include "render/tree.h"

#include <inttypes.h>

#include "core/macros.h"
#include "render/escape.h"
#include "render/figure.h"
#include "render/run_info.h"
#include "render/table.h"
#include "render/wrap.h"

/* Below this depth, text has a number in place of more indentation. */
#define MAX_INDENT 8

enum field {
	NODE, PARENT, DEPTH, CONTEXT, SITE, MODULE, LABEL, PATH, LINE, FUNCTION, COUNT,
	TOTAL_PS, SELF_PS, ESTIMATED, TOTAL_CYCLES, SELF_CYCLES, NET_PS, NET_CYCLES,
	INDENTED, PLACE, TOTAL, NET, SELF, SHARE,
};

struct cursor {
	const struct kspan_view *view;
	const struct kspan_tree *tree;
	const struct kspan_node *node;
};

#define KEY(key, what) { .name = (key), .field = (what) }

static const struct kspan_column keys[] = {
	KEY("node", NODE),
	KEY("parent", PARENT),
	KEY("depth", DEPTH),
	KEY("context", CONTEXT),
	KEY("site", SITE),
	KEY("module", MODULE),
	KEY("label", LABEL),
	KEY("file", PATH),
	KEY("line", LINE),
	KEY("function", FUNCTION),
	KEY("count", COUNT),
	KEY("total_ps", TOTAL_PS),
	KEY("self_ps", SELF_PS),
	KEY("estimated", ESTIMATED),
};

static const struct kspan_column cycles_keys[] = {
	KEY("total_cycles", TOTAL_CYCLES),
	KEY("self_cycles", SELF_CYCLES),
};

static const struct kspan_column net_keys[] = {
	KEY("net_sum_ps", NET_PS),
	KEY("net_sum_cycles", NET_CYCLES),
};

static const struct kspan_column headings[] = {
	{ "LABEL", INDENTED, KSPAN_LAYOUT_KEEP_HEAD, 0 },
	{ "COUNT", COUNT, KSPAN_LAYOUT_RIGHT, 0 },
	{ "TOTAL", TOTAL, KSPAN_LAYOUT_RIGHT, 0 },
	{ "NET", NET, KSPAN_LAYOUT_RIGHT, 0 },
	{ "SELF", SELF, KSPAN_LAYOUT_RIGHT, 0 },
	{ "OF-PARENT", SHARE, KSPAN_LAYOUT_RIGHT, 3 },
	{ "CONTEXT", CONTEXT, KSPAN_LAYOUT_LEFT, 1 },
	{ "MODULE", MODULE, KSPAN_LAYOUT_KEEP_HEAD, 4 },
	{ "FILE:LINE", PLACE, KSPAN_LAYOUT_KEEP_TAIL, 2 },
};

static bool step(void *self, bool first)
{
	struct cursor *cursor = self;

	cursor->node = first ? cursor->tree->first : kspan_tree_next(cursor->node);
	return cursor->node;
}

static void fill_readable(const struct cursor *cursor, int field, struct kspan_cell *cell)
{
	const struct kspan_node *node = cursor->node;
	const struct kspan_site_info *site = node->site;
	struct kspan_u128 cycles = field == SELF ? node->self_cycles :
				   field == NET ? node->net_cycles : node->total_cycles;
	double whole = node->parent ? kspan_u128_to_double(node->parent->width) : 0;
	size_t room = sizeof(cell->buffer);
	char *text = cell->buffer;

	if (field == INDENTED && node->depth > MAX_INDENT)
		snprintf(text, room, "%*u %s", 2 * MAX_INDENT + 1, node->depth, site->label);
	else if (field == INDENTED)
		snprintf(text, room, "%*s%s", 2 * node->depth, "", site->label);
	else if (field == PLACE)
		kspan_site_place(site, text, room);
	else if (field == SHARE && whole == 0)
		return;
	else if (field == SHARE)
		snprintf(text, room, "%.1f%%", 100 * kspan_u128_to_double(node->width) / whole);
	else
		kspan_figure_brief(cursor->view, cycles, text);
	kspan_cell_text(cell, text);
	if (field == SELF && kspan_tree_is_estimate(cursor->tree))
		cell->mark = KSPAN_MARK_ESTIMATE;
}

static void fill(const void *self, int field, struct kspan_cell *cell)
{
	const struct cursor *cursor = self;
	const struct kspan_clock *clock = cursor->view->clock;
	const struct kspan_node *node = cursor->node;

	switch (field) {
	case NODE:
		return kspan_cell_u64(cell, node - cursor->tree->nodes);
	case PARENT:
		if (node->parent)
			kspan_cell_u64(cell, node->parent - cursor->tree->nodes);
		return;
	case DEPTH:
		return kspan_cell_u64(cell, node->depth);
	case CONTEXT:
		return kspan_cell_text(cell, kspan_context_name(node->context));
	case SITE:
		return kspan_cell_u64(cell, node->site->id);
	case MODULE:
		return kspan_cell_text(cell, node->site->module);
	case LABEL:
		return kspan_cell_text(cell, node->site->label);
	case PATH:
		if (!kspan_site_is_probe(node->site))
			kspan_cell_text(cell, node->site->file);
		return;
	case LINE:
		if (!kspan_site_is_probe(node->site))
			kspan_cell_u64(cell, node->site->line);
		return;
	case FUNCTION:
		return kspan_cell_text(cell, node->site->function);
	case COUNT:
		return kspan_cell_u64(cell, node->count);
	case TOTAL_PS:
		return kspan_cell_u128(cell, kspan_clock_sum_ps(clock, node->total_cycles));
	case SELF_PS:
		return kspan_cell_u128(cell, kspan_clock_sum_ps(clock, node->self_cycles));
	case ESTIMATED:
		return kspan_cell_bool(cell, kspan_tree_is_estimate(cursor->tree));
	case TOTAL_CYCLES:
		return kspan_cell_u128(cell, node->total_cycles);
	case SELF_CYCLES:
		return kspan_cell_u128(cell, node->self_cycles);
	case NET_PS:
		if (node->site->flags & KSPAN_SITE_NET)
			kspan_cell_u128(cell, kspan_clock_sum_ps(clock, node->net_cycles));
		return;
	case NET_CYCLES:
		if (node->site->flags & KSPAN_SITE_NET)
			kspan_cell_u128(cell, node->net_cycles);
		return;
	default:
		return fill_readable(cursor, field, cell);
	}
}

static bool has_net(const struct kspan_tree *tree)
{
	for (const struct kspan_node *node = tree->first; node; node = kspan_tree_next(node)) {
		const struct kspan_stats stats = {
			.sum = node->total_cycles, .nested_cost = node->cost
		};

		if (kspan_stats_differs(&stats, KSPAN_FIGURE_NET_SUM))
			return true;
	}
	return false;
}

static void put_notes(const struct kspan_view *view, const struct kspan_tree *tree,
		      const struct kspan_result *result)
{
	size_t flat = 0;

	if (tree->first && kspan_tree_is_estimate(tree))
		kspan_wrap(view, "%c Spans are missing: self times may be high, and counts low.",
			   KSPAN_MARK_ESTIMATE);
	if (has_net(tree))
		kspan_wrap(view, "All but TOTAL leave out what the timing of nested spans added.");
	if (tree->lost)
		kspan_wrap(view, "The stream lost %" PRIu64 "; record fewer sites.", tree->lost);
	if (tree->thinned)
		kspan_wrap(view, "The capture was recorded with --slower-than or --sample.");
	if (tree->too_deep)
		kspan_wrap(view, "Left out %" PRIu64 " span%s nested more than %d deep.",
			   tree->too_deep, kspan_plural(tree->too_deep), KSPAN_TREE_DEPTH);
	if (tree->too_many)
		kspan_wrap(view, "Left out %" PRIu64 " span%s beyond %d rows; select fewer sites.",
			   tree->too_many, kspan_plural(tree->too_many), KSPAN_TREE_NODES);
	if (tree->crowded)
		kspan_wrap(view, "Over %d threads were in a span at once; select fewer sites.",
			   KSPAN_TREE_TRACKS);

	for (size_t i = 0; i < result->summary->nr_entries; i++) {
		const struct kspan_entry *entry = result->summary->entries[i];

		flat += entry->stats.count && !kspan_site_nests(entry->site) &&
			!kspan_site_is_log(entry->site);
	}
	if (flat)
		kspan_wrap(view, "Only scopes nest: for %zu other site%s, leave out --tree.", flat,
			   kspan_plural(flat));
	kspan_query_text(view, result->summary->query);
	kspan_run_info_text(view, result->info);
	kspan_clock_text(view);
}

static void put_json(const struct kspan_table *table, const struct kspan_result *result)
{
	struct cursor *cursor = table->cursor;
	const struct kspan_tree *tree = cursor->tree;
	struct kspan_json json = { .out = cursor->view->out };

	kspan_json_begin_object(&json, NULL);
	kspan_json_string(&json, "type", "tree");
	kspan_result_json(&json, cursor->view, result);
	kspan_json_u64(&json, "lost", tree->lost);
	kspan_json_u64(&json, "too_deep", tree->too_deep);
	kspan_json_u64(&json, "too_many", tree->too_many);
	kspan_json_bool(&json, "crowded", tree->crowded);
	kspan_json_begin_array(&json, "nodes");
	for (bool first = true; step(cursor, first); first = false) {
		kspan_json_begin_object(&json, NULL);
		kspan_table_json_row(table, &json);
		kspan_json_end_object(&json);
	}
	kspan_json_end_array(&json);
	kspan_json_end_object(&json);
}

void kspan_tree_render(const struct kspan_view *view, const struct kspan_tree *tree,
		       const struct kspan_result *result)
{
	struct cursor cursor = { .view = view, .tree = tree };
	struct kspan_table table = { .cursor = &cursor, .step = step, .fill = fill };

	if (view->format == KSPAN_FORMAT_TEXT) {
		for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
			kspan_table_add(&table, &headings[i],
					headings[i].field != NET || has_net(tree));
		if (tree->first)
			kspan_table_text(&table, view->out, view->width);
		else
			kspan_wrap(view, "No selected scope has a span here.");
		fputc('\n', view->out);
		put_notes(view, tree, result);
		return;
	}
	kspan_table_add(&table, keys, ARRAY_SIZE(keys));
	if (view->cycles)
		kspan_table_add(&table, cycles_keys, ARRAY_SIZE(cycles_keys));
	kspan_table_add(&table, net_keys, 1 + view->cycles);
	if (view->format == KSPAN_FORMAT_CSV)
		kspan_table_csv(&table, view->out, true);
	else
		put_json(&table, result);
}

/* The format has no quoting, so a semicolon is escaped as a control character is. */
static void put_name(FILE *out, const char *name)
{
	char shown[KSPAN_ESCAPED_BYTES(KSPAN_NAME_BYTES)];

	for (const char *at = kspan_escape(shown, sizeof(shown), name); *at; at++) {
		if (*at == ';')
			fputs("\\x3b", out);
		else
			fputc(*at, out);
	}
}

/* A frame ends with its place, or a label such as "queue 2" would end in a second count. */
static void put_frame(FILE *out, const struct kspan_site_info *site)
{
	fputc(';', out);
	put_name(out, site->module);
	fputc(':', out);
	put_name(out, site->label);
	if (kspan_site_is_probe(site))
		return;
	fputs(" [", out);
	put_name(out, site->file);
	fprintf(out, ":%u]", site->line);
}

void kspan_folded_render(const struct kspan_view *view, const struct kspan_tree *tree)
{
	const struct kspan_site_info *path[KSPAN_TREE_DEPTH] = { 0 };
	char digits[KSPAN_U128_TEXT_BYTES];

	for (const struct kspan_node *node = tree->first; node; node = kspan_tree_next(node)) {
		path[node->depth] = node->site;
		if (kspan_u128_is_zero(node->self_cycles))
			continue;
		fputs(kspan_context_name(node->context), view->out);
		for (unsigned int i = 0; i <= node->depth && path[i]; i++)
			put_frame(view->out, path[i]);
		kspan_u128_format(kspan_clock_sum_ps(view->clock, node->self_cycles), digits);
		fprintf(view->out, " %s\n", digits);
	}
}
