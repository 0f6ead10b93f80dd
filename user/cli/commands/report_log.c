// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "cli/commands/report.h"
#include "cli/message.h"
#include "cli/printer.h"

struct replay {
	struct cli_report *report;
	struct cli_printer printer;
};

static int print_ripe(struct replay *replay)
{
	replay->printer.printed = 0;
	return cli_printer_flush(&replay->printer, UINT_MAX);
}

static int take(void *self, const struct kspan_event *event)
{
	struct replay *replay = self;
	int err;

	if (!cli_input_wants(&replay->report->input, event))
		return 0;
	err = cli_printer_add(&replay->printer, event);
	if (!err && event->type == KSPAN_EVENT_MARK)
		err = print_ripe(replay);
	return err ? err : replay->report->output.err != 0;
}

int cli_report_log(struct cli_report *report)
{
	const struct kspan_facts *facts = report->input.facts;
	struct replay replay = { .report = report };
	int status = cli_input_need_events(&report->input, "a replay"), err;

	if (status)
		return status;
	err = cli_printer_init(&replay.printer, &report->view, facts->begin.cycles, &facts->filter);
	if (!err)
		status = cli_input_read(&report->input, take, &replay);
	if (!err && !status) {
		kspan_order_finish(&replay.printer.order);
		err = print_ripe(&replay);
	}
	if (!err && !status) {
		const struct kspan_result total = cli_input_result(&report->input);

		kspan_log_close(&replay.printer.log, &total);
	}
	cli_printer_destroy(&replay.printer);
	return err ? cli_fail_errno("replay the capture", err) : status;
}
