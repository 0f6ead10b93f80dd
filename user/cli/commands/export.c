// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>

#include "analysis/monotonic.h"
#include "cli/capture.h"
#include "cli/command.h"
#include "cli/message.h"
#include "render/events.h"
#include "render/perfetto.h"
#include "render/tree.h"

/* These are in the order of the choices of --format. */
enum format { TRACE, FOLDED, CSV, JSONL };

static int export_trace(struct cli_report *report)
{
	struct kspan_perfetto *trace = kspan_perfetto_attach(&report->view, report->input);
	uint64_t unexplained;
	int status;

	if (!trace)
		return cli_fail_errno("export the capture", -ENOMEM);
	cli_report_writes_in(report, KSPAN_SWEEP_LAST);
	status = cli_report_analyse(report);
	unexplained = kspan_perfetto_close(trace);
	if (!status && unexplained)
		cli_warn("%" PRIu64 " of the slowest spans are not explained; select fewer sites",
			 unexplained);
	return status;
}

static int export_folded(struct cli_report *report)
{
	struct kspan_tree tree = { 0 };
	int status;

	kspan_tree_attach(&tree, report->input);
	status = cli_report_analyse(report);
	if (!status) {
		kspan_folded_render(&report->view, &tree);
		if (!tree.first)
			cli_warn("no scope was selected, and only scopes nest; try --format trace");
		if (kspan_tree_is_estimate(&tree))
			cli_warn("self times may be too high; 'kspan report --tree' says why");
	}
	kspan_tree_clear(&tree);
	return status;
}

struct csv {
	struct cli_report *report;
	struct kspan_event_row row;
};

static int put_csv(void *self, const struct kspan_event *event)
{
	struct csv *csv = self;
	const struct kspan_site_info *site = kspan_input_site_of(csv->report->input, event);

	if (site && kspan_input_wants(csv->report->input, event)) {
		kspan_event_row_set(&csv->row, site, event);
		kspan_table_csv(&csv->row.table, csv->report->view.out, false);
	}
	return 0;
}

static int put_csv_heading(void *self)
{
	struct csv *csv = self;

	kspan_table_csv(&csv->row.table, csv->report->view.out, true);
	return 0;
}

static int export_csv(struct cli_report *report)
{
	const enum kspan_sweep sweep = cli_event_sweep(&report->view);
	struct csv csv = { .report = report };

	kspan_event_row_init(&csv.row, report->input->info);
	kspan_event_row_add_monotonic(&csv.row, report->view.monotonic);
	if (sweep == KSPAN_SWEEP_FIRST)
		put_csv_heading(&csv);
	kspan_input_add(report->input, (struct kspan_listener){
		sweep, &csv, .begin = put_csv_heading, .take = put_csv
	});
	cli_report_writes_in(report, sweep);
	return cli_report_analyse(report);
}

static int export_jsonl(struct cli_report *report)
{
	report->view.format = KSPAN_FORMAT_JSON;
	return cli_show_log(report);
}

static int write_format(struct cli_report *report)
{
	static int (*const formats[])(struct cli_report *report) = {
		[TRACE] = export_trace, [FOLDED] = export_folded,
		[CSV] = export_csv, [JSONL] = export_jsonl,
	};
	const struct cli_options *options = report->capture.options;
	struct kspan_monotonic monotonic = { 0 };
	int status;

	if (options->absolute)
		report->view.monotonic = &monotonic;
	if (options->absolute && kspan_monotonic_attach(&monotonic, report->input))
		status = cli_fail_errno("export the capture", -ENOMEM);
	else
		status = formats[options->export](report);
	report->view.monotonic = NULL;
	kspan_monotonic_clear(&monotonic);
	return status;
}

static int write_export(struct cli_report *report)
{
	const struct kspan_input *input = report->input;
	bool is_part = input->selection.is_windowed || kspan_query_narrows(input->selection.query);

	if (cli_capture_need_spans(&report->capture, "an export") || write_format(report))
		return CLI_FAILED;

	if (input->lost)
		cli_warn("the export lacks %s%" PRIu64 " lost from the stream; record fewer sites",
			 is_part ? "up to " : "", input->lost);
	if (kspan_filter_thins(&input->info->filter))
		cli_warn("the export has only the spans that passed --slower-than or --sample");
	return CLI_OK;
}

static int run_export(const struct cli_options *options)
{
	if (!cli_options_has(options, "format "))
		return cli_usage("export needs a format; add --format trace, folded, csv or jsonl");
	if (options->absolute && options->export == FOLDED)
		return cli_usage("folded stacks have only lengths, and no times for --absolute to change; leave it out, or use --format trace, csv or jsonl");
	return cli_report_with(options, write_export);
}

const struct cli_command cli_export = {
	.name = "export",
	.run = run_export,
	.operands = CLI_CAPTURE,
	.options = CLI_SELECTING CLI_WRITING "where from to format absolute strict/capture ",
	.summary = "Turn a capture into another tool's format",
	.about = "trace is for Perfetto, and folded for flame graphs. FILE may be -.\n",
	.examples = "  kspan export run.kspan --format trace -o run.json\n"
		    "  kspan export run.kspan --format folded | flamegraph.pl >run.svg\n",
};
