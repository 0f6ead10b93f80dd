// SPDX-License-Identifier: GPL-2.0
#include "cli/commands/report.h"

#include "cli/command.h"
#include "cli/message.h"

static int report_table(struct cli_report *report)
{
	struct kspan_result result;

	if (cli_input_read(&report->input, NULL, NULL))
		return CLI_FAILED;
	result = cli_input_result(&report->input);
	kspan_result_render(&report->view, &result);
	return CLI_OK;
}

int cli_report_with(const struct cli_options *options, int (*view)(struct cli_report *report))
{
	struct cli_report report;
	int status = cli_input_open(&report.input, options, options->files[0]);

	if (status)
		return status;
	status = cli_output_open(&report.output, options);
	if (status)
		return cli_input_close(&report.input, status);

	report.view = cli_output_view(&report.output, options, &report.input.facts->clock);
	status = view(&report);
	report.output.is_worthless = status;
	if (!status)
		status = cli_input_judge(&report.input);
	return cli_input_close(&report.input, cli_output_close(&report.output, status));
}

int cli_report(const struct cli_options *options)
{
	static int (*const views[])(struct cli_report *report) = {
		[CLI_VIEW_TABLE] = report_table,
		[CLI_VIEW_TREE] = cli_report_tree,
		[CLI_VIEW_SLOWEST] = cli_report_slowest,
		[CLI_VIEW_LOG] = cli_report_log,
		[CLI_VIEW_HTML] = cli_report_html,
	};

	if (options->view == CLI_VIEW_LOG && options->format == KSPAN_FORMAT_CSV)
		return cli_usage("--log has no CSV; use 'kspan export --format csv'");
	if (options->view == CLI_VIEW_HTML && options->format != KSPAN_FORMAT_TEXT)
		return cli_usage("--html cannot go with --json or --csv; choose one");
	return cli_report_with(options, views[options->view]);
}
