// SPDX-License-Identifier: GPL-2.0
/*
 * Prints spans and log lines in order of end time, for a run or for a capture.
 *
 * Reading is far cheaper than printing, and comes first, so that a burst waits here and not in a
 * ring. A run therefore prints only a few lines between two stretches of reading.
 */
#include <inttypes.h>
#include <limits.h>

#include "analysis/order.h"
#include "cli/capture.h"
#include "cli/command.h"
#include "cli/message.h"
#include "cli/run.h"
#include "core/duration.h"
#include "render/log.h"

#define HOLD_PS		(100 * KSPAN_PS_PER_MS)
#define HOLD_EVENTS	(384 * 1024)		/* 54 MiB */
#define TURN_LINES	256

struct printer {
	struct kspan_input *input;
	struct cli_run *run;		/* or NULL, for a capture */
	struct kspan_order order;
	struct kspan_log log;
	unsigned int printed;		/* lines in this turn */
};

/* Returns 1, 0 if no event may go yet, or a negative errno. */
static int print_next(struct printer *printer)
{
	struct kspan_event event;
	bool late;

	if (!kspan_order_pop(&printer->order, &event, &late))
		return 0;
	printer->printed++;
	return kspan_log_add(&printer->log, &event, late) ?: 1;
}

/* Prints a turn's share of the events that may go. Returns an enum cli_backlog or an errno. */
static int print_some(void *self)
{
	struct printer *printer = self;
	struct cli_run *run = printer->run;
	int result;

	/* A terminal can be minutes behind. A file or a pipe gets every line. */
	if (run && (run->output.err || (run->output.width && cli_run_is_hurried(run))))
		printer->log.muted = true;

	do
		result = print_next(printer);
	while (result > 0 && printer->printed < TURN_LINES);
	printer->printed = 0;
	if (result)
		return result < 0 ? result : CLI_BACKLOG_NOW;
	return printer->order.len ? CLI_BACKLOG_LATER : CLI_BACKLOG_NONE;
}

static int print_all(struct printer *printer)
{
	int result;

	do
		result = print_some(printer);
	while (result == CLI_BACKLOG_NOW);
	return result < 0 ? result : 0;
}

/* A replay does not give these again, so they are learnt in the first sweep. */
static int learn(void *self, const struct kspan_event *event)
{
	struct printer *printer = self;

	if (event->type == KSPAN_EVENT_SITE || event->type == KSPAN_EVENT_STACK)
		return kspan_log_add(&printer->log, event, false);
	return 0;
}

static int take(void *self, const struct kspan_event *event)
{
	struct printer *printer = self;
	int result;

	if (event->type == KSPAN_EVENT_SITE || event->type == KSPAN_EVENT_STACK)
		return learn(self, event);
	if (!kspan_input_wants(printer->input, event))
		return 0;

	result = kspan_order_push(&printer->order, event);
	while (result >= 0 && kspan_order_is_full(&printer->order))
		result = print_next(printer);
	if (result < 0)
		return result;

	if (!printer->run)
		return event->type == KSPAN_EVENT_MARK ? print_all(printer) : 0;
	printer->run->wants_turn |= printer->printed >= TURN_LINES;
	return 0;
}

static int finish(void *self)
{
	struct printer *printer = self;
	const struct kspan_result total = kspan_result_of(printer->input);
	int err;

	kspan_order_finish(&printer->order);
	err = print_all(printer);
	if (!err)
		kspan_log_close(&printer->log, &total);
	return err;
}

/* Returns an exit status. Always destroy. */
static int attach(struct printer *printer, struct kspan_input *input, const struct kspan_view *view)
{
	int err = kspan_order_init(&printer->order, input->info->begin.cycles,
				   kspan_clock_to_cycles(view->clock, HOLD_PS), HOLD_EVENTS);

	printer->input = input;
	kspan_log_init(&printer->log, view, input->info, input->sites);
	if (cli_event_sweep(view) != KSPAN_SWEEP_FIRST)
		kspan_input_add(input, (struct kspan_listener){ .self = printer, .take = learn });
	kspan_input_add(input, (struct kspan_listener){
		cli_event_sweep(view), printer, .take = take, .end = finish
	});
	return err ? cli_fail_errno("sort the spans", err) : CLI_OK;
}

static void destroy(struct printer *printer)
{
	kspan_log_destroy(&printer->log);
	kspan_order_destroy(&printer->order);
}

int cli_show_log(struct cli_report *report)
{
	struct printer printer = { 0 };
	int status;

	cli_report_writes_in(report, cli_event_sweep(&report->view));
	status = cli_capture_need_spans(&report->capture, "a replay") ?:
		 attach(&printer, report->input, &report->view) ?: cli_report_analyse(report);
	destroy(&printer);
	return status;
}

static int run_log(const struct cli_options *options)
{
	struct cli_run run;
	struct printer printer = { .run = &run };
	int status = cli_run_start(&run, options, CLI_STREAM_LINES);

	if (status)
		return status;
	run.work = print_some;
	run.self = &printer;
	status = attach(&printer, &run.input, &run.view) ?: cli_run_measure(&run);
	if (!status && cli_output_flush(&run.output) && printer.log.skipped)
		cli_warn("Ctrl-C skipped the last %" PRIu64 " lines; write to a file with -o",
			 printer.log.skipped);
	destroy(&printer);
	return cli_run_finish(&run, status);
}

const struct cli_command cli_log = {
	.name = "log",
	.run = run_log,
	.operands = CLI_RUN,
	.options = CLI_RUNNING CLI_TABULATING CLI_WRITING
		   "where slower-than sample stack log-level strict json ",
	.summary = "Measure a run, printing each span and log line",
	.about = "Lines are in order of end time. Spans that come faster than they can be\n"
		 "printed are lost, and the gap is marked; the closing summary has them all.\n",
	.examples = "  kspan log nvme:prep_rq | head\n"
		    "  kspan log mydrv --slower-than 1ms --stack --log-level debug\n"
		    "  kspan log mydrv --json --strict -o spans.jsonl -- ./test.sh\n",
};
