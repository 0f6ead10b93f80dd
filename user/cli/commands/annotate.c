// SPDX-License-Identifier: GPL-2.0
/* The source of a scope with the times of its stages, from a run or from a capture. */
#include <errno.h>
#include <sys/stat.h>

#include "cli/capture.h"
#include "cli/command.h"
#include "cli/message.h"
#include "cli/run.h"
#include "render/annotate.h"

int cli_check_source(const struct cli_options *options)
{
	struct stat info;

	if (!options->source || (!stat(options->source, &info) && S_ISDIR(info.st_mode)))
		return CLI_OK;
	return cli_usage("--source '%.300s' is not a directory; name the one that has the driver's source",
			 options->source);
}

static int annotate(const struct cli_options *options, const struct kspan_view *view,
		    const struct kspan_input *input)
{
	const struct kspan_result result = kspan_result_of(input);
	bool has_stages = false;

	for (size_t i = 0; i < input->summary.nr_entries; i++)
		has_stages |= kspan_site_is_stage(input->summary.entries[i]->site);
	if (!has_stages)
		return cli_fail("no selected site has lines or stages; build the driver with 'kspan build --lines FUNCTION -- make', and load it again");
	if (kspan_annotate_render(view, &result, options->source ?: "."))
		return cli_fail_errno("list the source", -ENOMEM);
	return CLI_OK;
}

int cli_show_annotated(struct cli_report *report)
{
	const struct cli_options *options = report->capture.options;

	return cli_check_source(options) ?: cli_report_analyse(report) ?:
	       annotate(options, &report->view, report->input);
}

static int run_annotate(const struct cli_options *options)
{
	bool streams = cli_query_needs_spans(options);
	struct cli_run run;
	int status = cli_check_source(options) ?:
		     cli_run_start(&run, options, streams ? CLI_STREAM_SPANS : CLI_STREAM_NONE);

	if (status)
		return status;
	status = cli_run_measure(&run);
	/* If nothing was selected at all, finishing says what is near. */
	if (!status && (run.input.summary.nr_entries || !options->selectors.len))
		status = annotate(options, &run.view, &run.input);
	return cli_run_finish(&run, status);
}

const struct cli_command cli_annotate = {
	.name = "annotate",
	.run = run_annotate,
	.operands = CLI_RUN,
	.options = CLI_SELECTING CLI_WRITING "duration where source cycles json ",
	.summary = "Measure a run, then print source with each line's time",
	.about = "It shows the functions that 'kspan build --lines' named, and any that has\n"
		 "KSPAN_STAGES(). A line's time includes its calls and its sleeps.\n",
	.examples = "  kspan annotate mydrv:my_reset -- ./test.sh\n"
		    "  kspan annotate nvme:nvme_queue_rq -d 10s --source ~/linux\n",
};
