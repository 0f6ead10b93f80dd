// SPDX-License-Identifier: GPL-2.0
/*
 * Measures a run, and explains its slowest spans at the end, or all past a threshold as they come.
 */
#include "analysis/explainer.h"
#include "cli/command.h"
#include "cli/message.h"
#include "cli/run.h"
#include "core/duration.h"
#include "render/outliers.h"

/* A cut looks at the clock again. */
#define CUT_EVERY_NS (750 * KSPAN_NS_PER_MS)

static void print_batch(void *run, const struct kspan_outliers *batch, uint64_t nr_before)
{
	kspan_why_render_batch(&((struct cli_run *)run)->view, batch, nr_before);
}

/* A turn of the loop ends in a MARK, at which the explainer does its work. */
static int ask_for_turn(void *explainer)
{
	return ((struct kspan_explainer *)explainer)->is_waiting ? CLI_BACKLOG_LATER :
								   CLI_BACKLOG_NONE;
}

static int run_why(const struct cli_options *options)
{
	struct cli_run run;
	struct kspan_explainer explainer = {
		options->slowest ?: options->filter.has_threshold ? 0 : KSPAN_USUAL_PER_SITE,
		print_batch, &run
	};
	int err, status = cli_run_start(&run, options, CLI_STREAM_SCHED);

	if (status)
		return status;
	run.cut_every_ns = CUT_EVERY_NS;
	run.work = ask_for_turn;
	run.self = &explainer;
	err = kspan_explainer_attach(&explainer, &run.input);
	status = err ? cli_fail_errno("keep the run's events", err) : cli_run_measure(&run);
	if (!status)
		kspan_why_render(&run.view, &explainer.outliers);
	kspan_explainer_clear(&explainer);
	return cli_run_finish(&run, status);
}

const struct cli_command cli_why = {
	.name = "why",
	.run = run_why,
	.operands = CLI_RUN,
	.options = CLI_RUNNING CLI_WRITING "where slower-than/why slowest/why stack strict json ",
	.summary = "Measure a run, and say where its slow spans' time went",
	.about = "Each is split into running, spinning, asleep, waiting for a CPU, hardirq and\n"
		 "softirq. It explains each site's ten slowest, unless an option says which.\n",
	.examples = "  kspan why mydrv -- ./test.sh\n"
		    "  kspan why mydrv:reset --slowest 1 -d 10s\n"
		    "  kspan why --probe vfs_fsync_range --slower-than 5ms\n",
};
