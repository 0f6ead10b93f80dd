// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "cli/command.h"
#include "cli/commands/report.h"
#include "cli/explain.h"
#include "cli/message.h"
#include "cli/nesting.h"
#include "cli/spool.h"
#include "render/events.h"
#include "render/folded.h"
#include "render/trace.h"

struct exporter {
	struct cli_report *report;
	struct kspan_trace *trace;
	struct kspan_event_row row;
	struct cli_explainer explainer;
};

static void warn_of_gaps(const struct cli_input *input)
{
	if (input->lost)
		cli_warn("the export lacks %s%" PRIu64 " lost from the stream; record fewer sites",
			 input->windowed ? "up to " : "", input->lost);
	if (kspan_filter_thins(&input->facts->filter))
		cli_warn("the export has only the spans that passed --slower-than or --sample");
}

static int find_slowest(void *self, const struct kspan_event *event)
{
	struct exporter *exporter = self;

	return exporter->report->input.facts->has_sched ?
	       cli_explainer_take(&exporter->explainer, event) : 0;
}

static int plan_trace(void *self, const struct kspan_event *event)
{
	struct exporter *exporter = self;
	const struct cli_input *input = &exporter->report->input;

	if (event->type != KSPAN_EVENT_SPAN || !cli_input_wants(input, event))
		return 0;
	return kspan_trace_plan(exporter->trace, cli_input_site_of(input, event), &event->span);
}

static int put_trace(void *self, const struct kspan_event *event)
{
	struct exporter *exporter = self;
	const struct cli_input *input = &exporter->report->input;

	if (cli_input_wants(input, event))
		kspan_trace_add(exporter->trace, cli_input_site_of(input, event), event);
	return exporter->report->output.err != 0;
}

static int write_trace(struct cli_input *input, void *self)
{
	struct exporter *exporter = self;
	const struct kspan_why *why = &exporter->explainer.why;

	if ((input->facts->has_sched && cli_explainer_finish(input, &exporter->explainer)) ||
	    cli_input_reread(input, true, plan_trace, exporter))
		return CLI_FAILED;
	kspan_trace_begin(exporter->trace);
	if (cli_input_reread(input, false, put_trace, exporter))
		return CLI_FAILED;
	for (size_t i = 0; i < why->nr_spans; i++)
		kspan_trace_why(exporter->trace, cli_input_site(input, why->spans[i].span.site),
				why, i);
	kspan_trace_end(exporter->trace);
	if (why->nr_spans == KSPAN_WHY_SPANS && exporter->explainer.left_out)
		cli_warn("%" PRIu64 " of the slowest spans are not explained; select fewer sites",
			 exporter->explainer.left_out);
	return CLI_OK;
}

static int export_trace(struct cli_report *report)
{
	struct exporter exporter = { .report = report, .explainer.input = &report->input };
	int status, err = kspan_trace_open(&exporter.trace, &report->view, report->input.facts);

	if (err)
		return cli_fail_errno("export the capture", err);
	status = cli_spool_read(&report->input, find_slowest, write_trace, &exporter);
	cli_explainer_destroy(&exporter.explainer);
	kspan_trace_close(exporter.trace);
	return status;
}

static int put_csv(void *self, const struct kspan_event *event)
{
	struct exporter *exporter = self;
	struct cli_report *report = exporter->report;
	const struct kspan_site *site = cli_input_site_of(&report->input, event);

	if (site && cli_input_wants(&report->input, event)) {
		kspan_event_row_set(&exporter->row, site, event);
		kspan_table_csv(&exporter->row.table, report->view.out, false);
	}
	return report->output.err != 0;
}

static int export_csv(struct cli_report *report)
{
	struct exporter exporter = { .report = report };

	kspan_event_row_init(&exporter.row, report->input.facts);
	kspan_table_csv(&exporter.row.table, report->view.out, true);
	return cli_input_read(&report->input, put_csv, &exporter);
}

static int grow_tree(struct cli_input *input, void *tree)
{
	return cli_nesting_tree(input, tree);
}

static int export_folded(struct cli_report *report)
{
	struct kspan_tree tree = { 0 };
	int status = cli_spool_read(&report->input, NULL, grow_tree, &tree);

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

static int export_jsonl(struct cli_report *report)
{
	report->view.format = KSPAN_FORMAT_JSON;
	return cli_report_log(report);
}

static int export_any(struct cli_report *report)
{
	static int (*const formats[])(struct cli_report *report) = {
		[CLI_EXPORT_TRACE] = export_trace,
		[CLI_EXPORT_FOLDED] = export_folded,
		[CLI_EXPORT_CSV] = export_csv,
		[CLI_EXPORT_JSONL] = export_jsonl,
	};
	int status = cli_input_need_events(&report->input, "an export");

	if (!status)
		status = formats[report->input.options->export](report);
	if (!status)
		warn_of_gaps(&report->input);
	return status;
}

int cli_export(const struct cli_options *options)
{
	if (!options->export)
		return cli_usage("export needs a format; add --format trace, folded, csv or jsonl");
	return cli_report_with(options, export_any);
}
