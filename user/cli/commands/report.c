// SPDX-License-Identifier: GPL-2.0
/* Each view of a capture attaches its analyses, has them run, and prints the result. */
#include <errno.h>
#include <string.h>

#include "cli/budget.h"
#include "cli/capture.h"
#include "cli/command.h"
#include "cli/message.h"
#include "render/html/report.h"
#include "render/outliers.h"
#include "render/pending.h"
#include "render/tree.h"

static int show_table(struct cli_report *report)
{
	const struct cli_options *options = report->capture.options;
	const bool has_moment = report->input->info->trigger.cause > KSPAN_TRIGGER_NONE &&
				!cli_options_has(options, "csv tap from to ");
	struct kspan_moment moment = { 0 };
	int status;

	if (has_moment)
		kspan_moment_attach(&moment, report->input);
	status = cli_report_analyse(report);
	if (!status) {
		struct kspan_result result = kspan_result_of(report->input);

		result.moment = has_moment ? &moment : NULL;
		status = cli_print_judged(options, &report->view, &result);
	}
	kspan_moment_clear(&moment);
	return status;
}

static int show_tree(struct cli_report *report)
{
	struct kspan_tree tree = { 0 };
	int status;

	kspan_tree_attach(&tree, report->input);
	status = cli_capture_need_spans(&report->capture, "--tree") ?: cli_report_analyse(report);
	if (!status) {
		const struct kspan_result result = kspan_result_of(report->input);

		kspan_tree_render(&report->view, &tree, &result);
	}
	kspan_tree_clear(&tree);
	return status;
}

static int show_slowest(struct cli_report *report)
{
	struct kspan_outliers outliers = { .overall = report->capture.options->slowest };
	int status;

	kspan_outliers_attach(&outliers, report->input);
	kspan_outliers_look_inside(&outliers);
	kspan_outliers_look_around(&outliers);
	status = cli_capture_need_spans(&report->capture, "--slowest");
	if (!status)
		status = cli_report_analyse(report);
	if (!status)
		kspan_slowest_render(&report->view, &outliers);
	kspan_outliers_clear(&outliers);
	return status;
}

static int show_pending(struct cli_report *report)
{
	if (cli_options_has(report->capture.options, "from to "))
		return cli_usage("--pending is of the run's end; leave out --from and --to");
	if (cli_report_analyse(report))
		return CLI_FAILED;
	kspan_pending_render(&report->view, &report->input->summary, &report->input->pending);
	return CLI_OK;
}

static int show_html(struct cli_report *report)
{
	const struct cli_options *options = report->capture.options;
	const char *path = options->files.items[0];
	/* A page is for sending, so it does not say where the capture is kept. */
	struct kspan_html html = { strcmp(path, "-") ? basename(path) : "FILE", options->source };
	int status = cli_output_check_page(options) ?: cli_check_source(options);

	if (status)
		return status;
	kspan_html_attach(&html, report->input);
	status = cli_report_analyse(report);
	if (!status && kspan_html_render(report->view.out, &html))
		status = cli_fail_errno("make the report", -ENOMEM);
	kspan_html_clear(&html);
	return status;
}

/* The JSON of --tree and --slowest includes the table of sites. */
static const struct cli_view views[] = {
	{ NULL, CLI_TABULATING "budget tap json csv ", NULL, show_table },
	{ "tree", "cycles json csv ", CLI_TABULATING, show_tree },
	{ "slowest", "cycles json ", CLI_TABULATING, show_slowest },
	{ "log", CLI_TABULATING "json ", NULL, cli_show_log },
	{ "pending", "older-than cycles json csv ", NULL, show_pending },
	{ "annotate", "source cycles json ", NULL, cli_show_annotated },
	{ "html", "sort by source ", NULL, show_html },
};

static int run_report(const struct cli_options *options)
{
	return cli_report_with(options, options->view->show);
}

const struct cli_command cli_report = {
	.name = "report",
	.run = run_report,
	.operands = CLI_CAPTURE,
	.options = CLI_SELECTING CLI_WRITING "where from to strict/capture ",
	.views = views,
	.nr_views = ARRAY_SIZE(views),
	.summary = "Look at a capture",
	.about = "It needs no root and no module. FILE may be -, for standard input.\n"
		 "With --json, --tree and --slowest take the options of the table too.\n",
	.examples = "  kspan report run.kspan\n"
		    "  kspan report run.kspan nvme:request --by dev,op --from 2s --to 3s\n"
		    "  kspan report run.kspan --slowest 5\n"
		    "  kspan report run.kspan --html -o run.html\n",
};
