// SPDX-License-Identifier: GPL-2.0
/*
 * Reads each capture's statistics in turn, so that only one is in memory at a time. The runs that
 * must be sampled down are then read again. A pipe cannot be, so its statistics are kept.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/flatten.h"
#include "cli/capture.h"
#include "cli/command.h"
#include "cli/message.h"
#include "cli/selection.h"
#include "render/html/diff.h"
#include "render/wrap.h"
#include "source/capture/reader.h"

#define MOST_FILES (KSPAN_SIDES * KSPAN_SAMPLE_MAX)

struct diff {
	const struct cli_options *options;
	struct cli_output output;
	struct kspan_comparison comparison;
	struct kspan_run_info *info;			/* of each capture */
	uint64_t digests[MOST_FILES];			/* of its statistics */
	struct kspan_summary piped[MOST_FILES];		/* of each that cannot be read again */
	bool is_piped[MOST_FILES];
	struct kspan_summary known;			/* for the selectors to be judged by */
	struct kspan_flattener flattener;
	bool corrupt;
};

static int count_runs(const struct cli_options *options, size_t runs[KSPAN_SIDES])
{
	bool versus = cli_options_has(options, "vs ");

	if (!versus && options->files.len != 2)
		return cli_usage("diff needs to know old from new; give OLD NEW, or OLD... --vs NEW...");
	runs[KSPAN_OLD] = versus ? options->nr_old : 1;
	runs[KSPAN_NEW] = options->files.len - runs[KSPAN_OLD];
	if (!runs[KSPAN_OLD] || !runs[KSPAN_NEW])
		return cli_usage("there is no capture %s --vs; give OLD... --vs NEW...",
				 runs[KSPAN_OLD] ? "after" : "before");
	if (runs[KSPAN_OLD] > KSPAN_SAMPLE_MAX || runs[KSPAN_NEW] > KSPAN_SAMPLE_MAX)
		return cli_usage("diff takes at most %d captures a side; name fewer",
				 KSPAN_SAMPLE_MAX);
	return CLI_OK;
}

static bool identify(const char *path, struct stat *file)
{
	return strcmp(path, "-") ? !stat(path, file) : !fstat(STDIN_FILENO, file);
}

static int refuse_repeats(const struct cli_options *options)
{
	struct stat a, b;

	for (size_t i = 1; i < options->files.len; i++) {
		if (!identify(options->files.items[i], &a))
			continue;
		for (size_t j = 0; j < i; j++)
			if (identify(options->files.items[j], &b) && a.st_dev == b.st_dev &&
			    a.st_ino == b.st_ino)
				return cli_usage("'%.300s' is given twice, and a run is one sample; name each once",
						 options->files.items[i]);
	}
	return CLI_OK;
}

static bool matches_anew(const struct diff *diff, const struct kspan_summary *sites)
{
	for (size_t i = 0; i < diff->options->nr_rules; i++) {
		struct kspan_rule rule = diff->options->rules[i];

		rule.log_level = KSPAN_LEVEL_DEFAULT;
		if (!kspan_summary_count_sites(&diff->known, &rule, 0) &&
		    kspan_summary_count_sites(sites, &rule, 0))
			return true;
	}
	return false;
}

/* Most captures repeat the same sites. The first and the last have the names to suggest. */
static int remember_sites(struct diff *diff, size_t nth, const struct kspan_summary *sites)
{
	int err = 0;

	if (!cli_selection_is_given(diff->options) ||
	    (nth && nth + 1 < diff->options->files.len && !matches_anew(diff, sites)))
		return 0;
	for (size_t i = 0; i < sites->nr_entries && !err; i++) {
		struct kspan_event event = { .type = KSPAN_EVENT_SITE };

		event.site = *sites->entries[i]->site;
		event.site.id = (uint32_t)diff->known.nr_entries;
		err = kspan_summary_add(&diff->known, &event);
	}
	return err;
}

static uint64_t digest(const struct kspan_summary *summary)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < summary->nr_entries; i++)
		hash = hash * 1000003 + summary->entries[i]->stats.sum.low;
	return hash;
}

/* Reads a capture, and makes each row of its summary an entry, to be compared as a site is. */
static int read_rows(struct diff *diff, struct cli_capture *capture, bool is_quiet)
{
	struct kspan_summary flat = { 0 };
	int err;

	if (cli_capture_read(capture, is_quiet))
		return CLI_FAILED;
	if (!diff->options->by)
		return CLI_OK;
	err = kspan_flatten(&diff->flattener, &capture->input.summary, &flat);
	kspan_summary_clear(&capture->input.summary);
	capture->input.summary = flat;
	return err ? cli_fail_errno("compare the captures", err) : CLI_OK;
}

static int read_run(struct diff *diff, size_t i)
{
	const char *path = diff->options->files.items[i];
	struct cli_capture capture;
	struct kspan_input *input = &capture.input;
	int err, status = cli_capture_open(&capture, diff->options, path);

	if (status)
		return status;
	if (read_rows(diff, &capture, false))
		return cli_capture_close(&capture, CLI_FAILED);

	diff->info[i] = *input->info;
	diff->digests[i] = digest(&input->summary);
	diff->corrupt |= input->info->damage == KSPAN_DAMAGE_CORRUPT;
	err = kspan_comparison_add(&diff->comparison, &input->summary, &input->info->clock) ?:
	      remember_sites(diff, i, input->sites);
	if (!strcmp(path, "-") || kspan_capture_is_pipe(capture.source)) {
		diff->piped[i] = input->summary;
		diff->is_piped[i] = true;
		input->summary = (struct kspan_summary){ 0 };
	}
	return cli_capture_close(&capture,
				 err ? cli_fail_errno("compare the captures", err) : CLI_OK);
}

static int read_again(struct diff *diff, size_t i)
{
	const struct kspan_summary *summary = &diff->piped[i];
	struct cli_capture capture;
	int status = CLI_OK;

	if (!diff->is_piped[i]) {
		if (cli_capture_open(&capture, diff->options, diff->options->files.items[i]))
			return CLI_FAILED;
		status = read_rows(diff, &capture, true);
		summary = &capture.input.summary;
	}
	if (!status &&
	    kspan_comparison_add_again(&diff->comparison, i, summary, &diff->info[i].clock))
		status = cli_fail_errno("compare the captures", -ENOMEM);
	return diff->is_piped[i] ? status : cli_capture_close(&capture, status);
}

static bool is_same_machine(const struct kspan_run_info *a, const struct kspan_run_info *b)
{
	return !strcmp(a->host, b->host) && !strcmp(a->machine, b->machine) &&
	       a->nr_cpus == b->nr_cpus;
}

static bool is_same_clock(const struct kspan_run_info *a, const struct kspan_run_info *b)
{
	return a->clock.source == b->clock.source && !strcmp(a->clock.name, b->clock.name) &&
	       fabs((double)a->clock.hz / (double)b->clock.hz - 1) <= KSPAN_SAME_HZ_WITHIN;
}

static void warn_unless(const struct diff *diff, const char *what,
			bool (*is_same)(const struct kspan_run_info *,
					const struct kspan_run_info *))
{
	for (size_t i = 1; i < diff->options->files.len; i++) {
		if (is_same(&diff->info[0], &diff->info[i]))
			continue;
		cli_warn("%.300s and %.300s are from different %s, which may be the cause of a change",
			 diff->options->files.items[0], diff->options->files.items[i], what);
		return;
	}
}

static void warn_of_copies(const struct diff *diff)
{
	for (size_t i = 1; i < diff->options->files.len; i++) {
		for (size_t j = 0; j < i; j++) {
			const struct kspan_run_info *a = &diff->info[i], *b = &diff->info[j];

			if (a->unix_ns != b->unix_ns || a->end.cycles != b->end.cycles ||
			    diff->digests[i] != diff->digests[j])
				continue;
			cli_warn("%.300s looks like a copy of %.300s, and counts as another run; leave it out",
				 diff->options->files.items[i], diff->options->files.items[j]);
			return;
		}
	}
}

static int judge_gate(const struct kspan_comparison *comparison, double percent)
{
	size_t untested = comparison->nr_comparable - comparison->nr_tested;

	if (!comparison->nr_comparable)
		return cli_fail("--fail-above cannot trip, as no site fired on both sides; check the workload and the selectors");
	if (!comparison->nr_tested)
		return cli_fail("too few runs for --fail-above ever to trip; it needs %zu a side in which the sites fire",
				comparison->runs_needed);
	if (untested)
		cli_warn("%zu changes cannot be tested, as their sites fired in too few runs",
			 untested);
	if (comparison->nr_tripped) {
		cli_note("%zu regression%s above %g%%", comparison->nr_tripped,
			 kspan_plural(comparison->nr_tripped), percent);
		return CLI_GATE;
	}
	if (!comparison->nr_inconclusive)
		return CLI_OK;
	cli_note("inconclusive: %zu change%s may be above %g%%; add runs, or test less with --figure or --select",
		 comparison->nr_inconclusive, kspan_plural(comparison->nr_inconclusive), percent);
	return CLI_INCONCLUSIVE;
}

static int read_and_judge(struct diff *diff)
{
	const struct cli_options *options = diff->options;
	struct kspan_view view;
	int status = CLI_OK;

	for (size_t i = 0; i < options->files.len && !status; i++)
		status = read_run(diff, i);
	if (!status)
		status = cli_selection_require_recorded(options, &diff->known);
	kspan_comparison_plan(&diff->comparison);
	for (size_t i = 0; i < options->files.len && !status; i++)
		if (diff->comparison.thins[kspan_comparison_side(&diff->comparison, i)])
			status = read_again(diff, i);
	if (status)
		return status;
	if (kspan_comparison_judge(&diff->comparison))
		return cli_fail_errno("compare the captures", -ENOMEM);

	warn_unless(diff, "machines", is_same_machine);
	warn_unless(diff, "clocks", is_same_clock);
	warn_of_copies(diff);
	cli_query_warn(options);
	view = cli_output_view(&diff->output, options, &diff->info->clock);
	if (!diff->comparison.has_pools)
		kspan_comparison_render(&view, &diff->comparison, options->files.items, diff->info);
	else if (kspan_html_diff(view.out, &diff->comparison, diff->info))
		return cli_fail_errno("make the page", -ENOMEM);
	cli_output_flush(&diff->output);
	if (options->fail_above >= 0)
		status = judge_gate(&diff->comparison, options->fail_above);
	return diff->corrupt ? CLI_FAILED : status;
}

static int run_diff(const struct cli_options *options)
{
	struct diff diff = { .options = options, .comparison.gate_percent = options->fail_above };
	int status = count_runs(options, diff.comparison.runs);

	diff.comparison.has_pools = cli_options_has(options, "html ");
	for (enum kspan_measure measure = 0; measure < KSPAN_MEASURES; measure++)
		if (!options->figures || options->figures & 1U << measure)
			diff.comparison.measures[diff.comparison.nr_measures++] = measure;
	if (!status)
		status = refuse_repeats(options);
	if (!status && diff.comparison.has_pools)
		status = cli_output_check_page(options);
	if (!status)
		status = cli_output_open(&diff.output, options);
	if (status)
		return status;
	diff.info = calloc(options->files.len, sizeof(*diff.info));
	status = diff.info ? read_and_judge(&diff) :
			      cli_fail_errno("compare the captures", -ENOMEM);

	free(diff.info);
	for (size_t i = 0; i < options->files.len; i++)
		kspan_summary_clear(&diff.piped[i]);
	kspan_summary_clear(&diff.known);
	kspan_flattener_clear(&diff.flattener);
	kspan_comparison_clear(&diff.comparison);
	return cli_output_close(&diff.output, status);
}

const struct cli_command cli_diff = {
	.name = "diff",
	.run = run_diff,
	.operands = CLI_CAPTURES,
	.options = CLI_SELECTING CLI_WRITING "vs select by where figure fail-above json csv html ",
	.summary = "Compare old captures with new ones",
	.about = "One run is one sample, so a change is tested only with several a side.\n",
	.examples = "  kspan diff before.kspan after.kspan\n"
		    "  kspan diff old*.kspan --vs new*.kspan --by dev,op\n"
		    "  kspan diff before.kspan after.kspan --html -o diff.html\n"
		    "  kspan diff old*.kspan --vs new*.kspan --select nvme --fail-above 5\n",
};
