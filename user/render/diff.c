// SPDX-License-Identifier: GPL-2.0
#include "render/diff.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "core/duration.h"
#include "core/macros.h"
#include "render/figure.h"
#include "render/run_info.h"
#include "render/table.h"
#include "render/wrap.h"

/* From here on a change reads better as a factor than as a percentage. */
#define LEAST_FACTOR 10

enum field {
	STATUS, MODULE, LABEL, FILE_NAME, LINE, FUNCTION, OLD_FILE, OLD_LINE, OLD_FUNCTION,
	MEASURE, OLD_RUNS, NEW_RUNS, OLD_PS, NEW_PS, CHANGE_PS, PERCENT, LOW, HIGH, P, ADJUSTED_P,
	VERDICT, TRIPS, NEAR_FLOOR, ESTIMATED, OLD_SPANS, NEW_SPANS, INCONCLUSIVE, ROW,
	/* For people. */
	NAME, PLACE, RUNS, OLD_TIME, NEW_TIME, CHANGE, INTERVAL, SHORT_P, OUTCOME, SPANS,
};

static const struct kspan_column site_columns[] = {
	{ .name = "status", .field = STATUS },
	{ .name = "module", .field = MODULE },
	{ .name = "label", .field = LABEL },
	{ .name = "file", .field = FILE_NAME },
	{ .name = "line", .field = LINE },
	{ .name = "function", .field = FUNCTION },
	{ .name = "old_file", .field = OLD_FILE },
	{ .name = "old_line", .field = OLD_LINE },
	{ .name = "old_function", .field = OLD_FUNCTION },
};

static const struct kspan_column row_column = { .name = "tags", .field = ROW };
static const struct kspan_column measure_column = { .name = "figure", .field = MEASURE };

static const struct kspan_column change_columns[] = {
	{ .name = "old_runs", .field = OLD_RUNS },
	{ .name = "new_runs", .field = NEW_RUNS },
	{ .name = "old_ps", .field = OLD_PS },
	{ .name = "new_ps", .field = NEW_PS },
	{ .name = "change_ps", .field = CHANGE_PS },
	{ .name = "change_percent", .field = PERCENT },
	{ .name = "low_percent", .field = LOW },
	{ .name = "high_percent", .field = HIGH },
	{ .name = "p", .field = P },
	{ .name = "adjusted_p", .field = ADJUSTED_P },
	{ .name = "verdict", .field = VERDICT },
	{ .name = "trips", .field = TRIPS },
	{ .name = "near_floor", .field = NEAR_FLOOR },
	{ .name = "estimated", .field = ESTIMATED },
	{ .name = "old_spans", .field = OLD_SPANS },
	{ .name = "new_spans", .field = NEW_SPANS },
	{ .name = "inconclusive", .field = INCONCLUSIVE },
};

static const struct kspan_column text_columns[] = {
	{ "SITE", NAME, KSPAN_LAYOUT_KEEP_TAIL, 0 },
	{ "", MEASURE, KSPAN_LAYOUT_LEFT, 0 },
	{ "RUNS", RUNS, KSPAN_LAYOUT_RIGHT, 6 },
	{ "OLD", OLD_TIME, KSPAN_LAYOUT_RIGHT, 2 },
	{ "NEW", NEW_TIME, KSPAN_LAYOUT_RIGHT, 1 },
	{ "CHANGE", CHANGE, KSPAN_LAYOUT_RIGHT, 0 },
	{ "95% INTERVAL", INTERVAL, KSPAN_LAYOUT_RIGHT, 3 },
	{ "P", SHORT_P, KSPAN_LAYOUT_RIGHT, 4 },
	{ "VERDICT", OUTCOME, KSPAN_LAYOUT_LEFT, 0 },
	{ "SPANS", SPANS, KSPAN_LAYOUT_RIGHT, 5 },
	{ "WHERE", PLACE, KSPAN_LAYOUT_KEEP_TAIL, 7 },
};

static const struct kspan_column page_columns[] = {
	{ .name = "figure", .field = MEASURE },
	{ .name = "runs", .field = RUNS },
	{ .name = "old", .field = OLD_TIME },
	{ .name = "new", .field = NEW_TIME },
	{ .name = "change", .field = CHANGE },
	{ .name = "percent", .field = PERCENT },
	{ .name = "interval", .field = INTERVAL },
	{ .name = "p", .field = SHORT_P },
	{ .name = "verdict", .field = VERDICT },
	{ .name = "near_floor", .field = NEAR_FLOOR },
	{ .name = "estimated", .field = ESTIMATED },
};

static const char *const verdicts[] = {
	[KSPAN_VERDICT_NO_SPANS] = "no spans",
	[KSPAN_VERDICT_TOO_FEW_RUNS] = "too few runs",
	[KSPAN_VERDICT_INCONCLUSIVE] = "inconclusive",
	[KSPAN_VERDICT_NO_CHANGE] = "no change",
	[KSPAN_VERDICT_NO_REGRESSION] = "no regression",
	[KSPAN_VERDICT_UNRESOLVED] = "within rounding",
	[KSPAN_VERDICT_OWN_COST] = "within overhead",
	[KSPAN_VERDICT_IMPROVEMENT] = "improvement",
	[KSPAN_VERDICT_REGRESSION] = "regression",
};

struct cursor {
	const struct kspan_comparison *comparison;
	bool skip_quiet;
	size_t match;
	size_t measure;
};

static const char *name_of(const struct kspan_comparison *comparison, size_t measure)
{
	return kspan_measure_name(comparison->measures[measure]);
}

static bool has_fired(const struct kspan_match *match)
{
	return match->changes[0].ps[KSPAN_OLD].len || match->changes[0].ps[KSPAN_NEW].len;
}

static bool is_on_both_sides(const struct kspan_match *match)
{
	return match->sites[KSPAN_OLD] && match->sites[KSPAN_NEW];
}

static bool is_quiet(const struct kspan_match *match)
{
	return is_on_both_sides(match) && !has_fired(match);
}

static const char *status_of(const struct kspan_match *match)
{
	if (is_on_both_sides(match))
		return "matched";
	return match->sites[KSPAN_NEW] ? "new" : "vanished";
}

static bool step(void *self, bool first)
{
	struct cursor *at = self;
	const struct kspan_comparison *comparison = at->comparison;

	if (first) {
		at->match = 0;
		at->measure = 0;
	} else if (++at->measure == comparison->nr_measures ||
		   (at->skip_quiet && !has_fired(&comparison->matches[at->match]))) {
		at->match++;
		at->measure = 0;
	}
	while (at->skip_quiet && at->match < comparison->nr_matches &&
	       is_quiet(&comparison->matches[at->match]))
		at->match++;
	return at->match < comparison->nr_matches;
}

/* LC_NUMERIC is never set, so a point is a point. */
static __printf(3, 4) void print(struct kspan_cell *cell, enum kspan_cell_type type,
				 const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(cell->buffer, sizeof(cell->buffer), format, args);
	va_end(args);
	cell->type = type;
	cell->text = cell->buffer;
}

static double percent(double ratio)
{
	return (ratio - 1) * 100;
}

static bool is_factor(double ratio)
{
	return isfinite(ratio) && ratio >= LEAST_FACTOR;
}

static int factor_decimals(double ratio)
{
	return ratio < 99.95;
}

static void fill_percent(struct kspan_cell *cell, double ratio)
{
	if (isfinite(ratio))
		print(cell, KSPAN_CELL_LITERAL, "%.4f", percent(ratio));
}

static void fill_time(struct kspan_cell *cell, const struct kspan_change *change, size_t side,
		      bool readable)
{
	int64_t ps;

	if (!change->ps[side].len)
		return;
	ps = kspan_sample_median(&change->ps[side]);
	if (!readable) {
		kspan_cell_u64(cell, ps);
		return;
	}
	kspan_cell_text(cell, kspan_duration_format(ps, cell->buffer));
	if (change->estimated || change->near_floor)
		cell->mark = change->estimated ? KSPAN_MARK_ESTIMATE : KSPAN_MARK_NEAR_FLOOR;
}

static void fill_interval(struct kspan_cell *cell, const struct kspan_ratio *ratio)
{
	if (!isfinite(ratio->low))
		return;
	if (!isfinite(ratio->high))
		print(cell, KSPAN_CELL_TEXT, "%+.1f%% or more", percent(ratio->low));
	else if (is_factor(ratio->estimate))
		print(cell, KSPAN_CELL_TEXT, "%.*f..%.*fx", factor_decimals(ratio->low), ratio->low,
		      factor_decimals(ratio->high), ratio->high);
	else
		print(cell, KSPAN_CELL_TEXT, "%+.1f..%+.1f%%", percent(ratio->low),
		      percent(ratio->high));
}

static void fill_test(struct kspan_cell *cell, const struct kspan_change *change, int field)
{
	const struct kspan_ratio *ratio = &change->ratio;

	if (field == LOW || field == HIGH)
		fill_percent(cell, field == LOW ? ratio->low : ratio->high);
	else if (field == P || field == ADJUSTED_P)
		print(cell, KSPAN_CELL_LITERAL, "%.6g",
		      field == P ? change->p : change->adjusted_p);
	else if (field == SHORT_P && change->adjusted_p < 0.001)
		kspan_cell_text(cell, "<0.001");
	else if (field == SHORT_P)
		print(cell, KSPAN_CELL_TEXT, "%.3f", change->adjusted_p);
	else if (field == INTERVAL)
		fill_interval(cell, ratio);
}

static void fill_change(struct kspan_cell *cell, const struct kspan_change *change, int field)
{
	const struct kspan_sample *old = &change->ps[KSPAN_OLD], *new = &change->ps[KSPAN_NEW];
	bool compared = change->verdict != KSPAN_VERDICT_NO_SPANS;
	double ratio = change->ratio.estimate;

	if (field == OLD_RUNS || field == NEW_RUNS)
		kspan_cell_u64(cell, field == OLD_RUNS ? old->len : new->len);
	else if (field == RUNS)
		print(cell, KSPAN_CELL_TEXT, "%zu/%zu", old->len, new->len);
	else if (field == OLD_PS || field == OLD_TIME)
		fill_time(cell, change, KSPAN_OLD, field == OLD_TIME);
	else if (field == NEW_PS || field == NEW_TIME)
		fill_time(cell, change, KSPAN_NEW, field == NEW_TIME);
	else if (field == VERDICT || field == OUTCOME)
		kspan_cell_text(cell, verdicts[change->verdict]);
	else if (field == TRIPS || field == INCONCLUSIVE)
		kspan_cell_bool(cell, field == TRIPS ? change->trips : change->inconclusive);
	else if (field == NEAR_FLOOR || field == ESTIMATED)
		kspan_cell_bool(cell, field == ESTIMATED ? change->estimated : change->near_floor);
	else if (field == CHANGE_PS && compared)
		kspan_cell_s64(cell, kspan_sample_median(new) - kspan_sample_median(old));
	else if (field == PERCENT && compared)
		fill_percent(cell, ratio);
	else if (field == CHANGE && compared && !isfinite(ratio))
		kspan_cell_text(cell, "from 0");
	else if (field == CHANGE && compared && is_factor(ratio))
		print(cell, KSPAN_CELL_TEXT, "%.*fx", factor_decimals(ratio), ratio);
	else if (field == CHANGE && compared)
		print(cell, KSPAN_CELL_TEXT, "%+.1f%%", percent(ratio));
	else if (change->verdict > KSPAN_VERDICT_TOO_FEW_RUNS)
		fill_test(cell, change, field);
}

/* A site's first row has its place, and the second its old one, if it has moved. */
static void fill_place(struct kspan_cell *cell, const struct kspan_match *match, size_t row)
{
	const struct kspan_site_info *site = kspan_match_site(match),
				     *old = match->sites[KSPAN_OLD];

	if (!row)
		kspan_cell_text(cell, kspan_site_place(site, cell->buffer, sizeof(cell->buffer)));
	else if (row == 1 && old && (old->line != site->line || strcmp(old->file, site->file) != 0))
		print(cell, KSPAN_CELL_TEXT, "was %s:%u", old->file, old->line);
	else
		kspan_cell_text(cell, "");
}

static void fill(const void *self, int field, struct kspan_cell *cell)
{
	const struct cursor *at = self;
	const struct kspan_match *match = &at->comparison->matches[at->match];
	const struct kspan_site_info *site = kspan_match_site(match);

	if (field >= OLD_FILE && field <= OLD_FUNCTION)
		site = match->sites[KSPAN_OLD];
	if (!site)
		return;

	if (field == STATUS || (field == OUTCOME && !is_on_both_sides(match)))
		kspan_cell_text(cell, status_of(match));
	else if (field == MODULE || field == LABEL)
		kspan_cell_text(cell, field == MODULE ? site->module : site->label);
	else if (!kspan_site_is_probe(site) && (field == FILE_NAME || field == OLD_FILE))
		kspan_cell_text(cell, site->file);
	else if (!kspan_site_is_probe(site) && (field == LINE || field == OLD_LINE))
		kspan_cell_u64(cell, site->line);
	else if (field == FUNCTION || field == OLD_FUNCTION)
		kspan_cell_text(cell, site->function);
	else if (field == MEASURE)
		kspan_cell_text(cell, name_of(at->comparison, at->measure));
	else if (field == OLD_SPANS || field == NEW_SPANS)
		kspan_cell_u64(cell, match->spans[field == OLD_SPANS ? KSPAN_OLD : KSPAN_NEW]);
	else if ((field == NAME || field == SPANS) && at->measure)
		kspan_cell_text(cell, "");
	else if (field == SPANS)
		print(cell, KSPAN_CELL_TEXT, "%" PRIu64 "/%" PRIu64, match->spans[KSPAN_OLD],
		      match->spans[KSPAN_NEW]);
	else if (field == NAME)
		kspan_cell_text(cell, kspan_site_title(site, cell->buffer, sizeof(cell->buffer)));
	else if (field == ROW)
		kspan_cell_tags(cell, site->row);
	else if (field == PLACE)
		fill_place(cell, match, at->measure);
	else
		fill_change(cell, &match->changes[at->measure], field);
}

static struct kspan_table table_of(struct cursor *at, const struct kspan_column *columns,
				   size_t len)
{
	struct kspan_table table = { .cursor = at, .step = step, .fill = fill };

	kspan_table_add(&table, columns, len);
	return table;
}

static bool has_rows(const struct kspan_comparison *comparison)
{
	for (size_t i = 0; i < comparison->nr_matches; i++)
		if (kspan_match_site(&comparison->matches[i])->row)
			return true;
	return false;
}

static void put_runs(struct kspan_json *json, const char *key, const char *const *names,
		     const struct kspan_run_info *info, size_t len)
{
	kspan_json_begin_array(json, key);
	for (size_t i = 0; i < len; i++) {
		kspan_json_begin_object(json, NULL);
		kspan_json_string(json, "capture", names[i]);
		kspan_json_string(json, "host", info[i].host);
		kspan_json_string(json, "kernel", info[i].kernel);
		kspan_clock_json(json, &info[i].clock);
		kspan_json_end_object(json);
	}
	kspan_json_end_array(json);
}

static void put_json(FILE *out, const struct kspan_comparison *comparison,
		     const char *const *names, const struct kspan_run_info *info)
{
	struct cursor at = { .comparison = comparison };
	struct kspan_table site = table_of(&at, site_columns, ARRAY_SIZE(site_columns));
	const struct kspan_table change = table_of(&at, change_columns, ARRAY_SIZE(change_columns));
	size_t nr_old = comparison->runs[KSPAN_OLD];
	struct kspan_json json = { .out = out };

	kspan_table_add(&site, &row_column, has_rows(comparison));
	kspan_json_begin_object(&json, NULL);
	kspan_json_u64(&json, "format", KSPAN_JSON_FORMAT);
	put_runs(&json, "old", names, info, nr_old);
	put_runs(&json, "new", names + nr_old, info + nr_old, comparison->runs[KSPAN_NEW]);
	kspan_json_u64(&json, "tests", comparison->nr_tested);
	kspan_json_u64(&json, "regressions", comparison->nr_regressions);
	kspan_json_u64(&json, "improvements", comparison->nr_improvements);
	kspan_json_u64(&json, "inconclusive", comparison->nr_inconclusive);
	kspan_json_u64(&json, "runs_needed", comparison->runs_needed);
	kspan_json_begin_array(&json, "sites");
	for (; at.match < comparison->nr_matches; at.match++) {
		kspan_json_begin_object(&json, NULL);
		for (at.measure = 0; at.measure < comparison->nr_measures; at.measure++) {
			if (!at.measure)
				kspan_table_json_row(&site, &json);
			kspan_json_begin_object(&json, name_of(comparison, at.measure));
			kspan_table_json_row(&change, &json);
			kspan_json_end_object(&json);
		}
		kspan_json_end_object(&json);
	}
	kspan_json_end_array(&json);
	kspan_json_end_object(&json);
}

/* A scope that encloses a slower site becomes slower too, but by a smaller factor. */
static void put_largest(const struct kspan_view *view, const struct kspan_comparison *comparison)
{
	char old[KSPAN_DURATION_TEXT_BYTES], new[KSPAN_DURATION_TEXT_BYTES];
	const struct kspan_change *largest = NULL;
	char title[KSPAN_TITLE_BYTES];
	const struct kspan_match *of = NULL;

	for (size_t i = 0; i < comparison->nr_matches; i++) {
		for (size_t j = 0; j < KSPAN_MEASURES; j++) {
			const struct kspan_change *change = &comparison->matches[i].changes[j];

			if (change->verdict == KSPAN_VERDICT_REGRESSION &&
			    (!largest || change->ratio.estimate > largest->ratio.estimate)) {
				largest = change;
				of = &comparison->matches[i];
			}
		}
	}
	if (!largest)
		return;
	kspan_duration_format(kspan_sample_median(&largest->ps[KSPAN_OLD]), old);
	kspan_duration_format(kspan_sample_median(&largest->ps[KSPAN_NEW]), new);
	kspan_wrap(view, "Largest regression: %s, %s, from %s to %s.",
		   kspan_site_title(kspan_match_site(of), title, sizeof(title)),
		   name_of(comparison, largest - of->changes), old, new);
}

static void put_notes(const struct kspan_view *view, const struct kspan_comparison *comparison)
{
	size_t untested = comparison->nr_comparable - comparison->nr_tested, quiet = 0;
	bool near_floor = false, estimated = false, own_cost = false;

	for (size_t i = 0; i < comparison->nr_matches; i++) {
		quiet += is_quiet(&comparison->matches[i]);
		for (size_t j = 0; j < KSPAN_MEASURES; j++) {
			near_floor |= comparison->matches[i].changes[j].near_floor;
			estimated |= comparison->matches[i].changes[j].estimated;
			own_cost |= comparison->matches[i].changes[j].verdict ==
				    KSPAN_VERDICT_OWN_COST;
		}
	}
	if (comparison->nr_tested)
		kspan_wrap(view, "%zu regression%s and %zu improvement%s in %zu tests, at %.0f%% confidence overall.",
			   comparison->nr_regressions, kspan_plural(comparison->nr_regressions),
			   comparison->nr_improvements, kspan_plural(comparison->nr_improvements),
			   comparison->nr_tested, 100 * (1 - KSPAN_ALPHA));
	put_largest(view, comparison);
	if (comparison->thins[KSPAN_OLD] || comparison->thins[KSPAN_NEW])
		kspan_wrap(view, "Where a side has more spans in a run, its CHANGE is from as many as the other side has.");
	if (own_cost)
		kspan_wrap(view, "Within overhead: the timing of nested spans added more to one side, enough to explain the change. Record both sides with the same sites and options.");
	if (untested)
		kspan_wrap(view, "%zu changes are not tested: too few runs. That takes %zu a side in which the site fires.",
			   untested, comparison->runs_needed);
	if (!comparison->nr_comparable)
		kspan_wrap(view, "No site fired on both sides.");
	if (quiet)
		kspan_wrap(view, "Not shown: %zu site%s that never fired.", quiet,
			   kspan_plural(quiet));
	if (near_floor)
		kspan_wrap(view, "%c Near the clock's floor in some run.", KSPAN_MARK_NEAR_FLOOR);
	if (estimated)
		kspan_wrap(view, "%c An estimate in some run.", KSPAN_MARK_ESTIMATE);
}

/* A side's clock has the warning flags of all its runs. */
static struct kspan_clock clock_of(const struct kspan_run_info *info, size_t runs)
{
	struct kspan_clock clock = info->clock;

	for (size_t i = 1; i < runs; i++)
		clock.flags |= info[i].clock.flags;
	return clock;
}

static bool is_same_clock(const struct kspan_clock *a, const struct kspan_clock *b)
{
	return a->source == b->source && !strcmp(a->name, b->name) && a->hz == b->hz &&
	       a->step_cycles == b->step_cycles && a->floor_cycles == b->floor_cycles &&
	       a->flags == b->flags;
}

static void put_side(const struct kspan_view *view, const char *side,
		     const struct kspan_run_info *info, size_t runs)
{
	kspan_wrap(view, "%s: %zu run%s on %s, Linux %s.", side, runs, kspan_plural(runs),
		   info->host, info->kernel);
}

static void put_sides(struct kspan_view view, const struct kspan_run_info *info, const size_t *runs)
{
	const struct kspan_clock old = clock_of(info, runs[KSPAN_OLD]);
	const struct kspan_clock new = clock_of(info + runs[KSPAN_OLD], runs[KSPAN_NEW]);

	view.clock = &old;
	put_side(&view, "Old", info, runs[KSPAN_OLD]);
	if (!is_same_clock(&old, &new))
		kspan_clock_text(&view);
	view.clock = &new;
	put_side(&view, "New", info + runs[KSPAN_OLD], runs[KSPAN_NEW]);
	kspan_clock_text(&view);
}

void kspan_comparison_notes(const struct kspan_view *view,
			    const struct kspan_comparison *comparison,
			    const struct kspan_run_info *info)
{
	put_notes(view, comparison);
	put_sides(*view, info, comparison->runs);
}

void kspan_change_json(struct kspan_json *json, const struct kspan_comparison *comparison,
		       size_t match, size_t measure)
{
	struct cursor at = { .comparison = comparison, .match = match, .measure = measure };
	const struct kspan_table table = table_of(&at, page_columns, ARRAY_SIZE(page_columns));

	kspan_json_begin_object(json, NULL);
	kspan_table_json_row(&table, json);
	kspan_json_end_object(json);
}

void kspan_comparison_render(const struct kspan_view *view,
			     const struct kspan_comparison *comparison, const char *const *names,
			     const struct kspan_run_info *info)
{
	struct cursor at = { .comparison = comparison };
	struct kspan_table table;

	if (view->format == KSPAN_FORMAT_JSON) {
		put_json(view->out, comparison, names, info);
	} else if (view->format == KSPAN_FORMAT_CSV) {
		table = table_of(&at, site_columns, ARRAY_SIZE(site_columns));
		kspan_table_add(&table, &measure_column, 1);
		kspan_table_add(&table, change_columns, ARRAY_SIZE(change_columns));
		kspan_table_add(&table, &row_column, has_rows(comparison));
		kspan_table_csv(&table, view->out, true);
	} else {
		at.skip_quiet = true;
		table = table_of(&at, NULL, 0);
		for (size_t i = 0; i < ARRAY_SIZE(text_columns); i++)
			if (comparison->nr_tested ||
			    (text_columns[i].field != INTERVAL && text_columns[i].field != SHORT_P))
				kspan_table_add(&table, &text_columns[i], 1);
		kspan_table_text(&table, view->out, view->width);
		fputc('\n', view->out);
		kspan_comparison_notes(view, comparison, info);
	}
}
