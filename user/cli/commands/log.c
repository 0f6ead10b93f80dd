// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "cli/command.h"
#include "cli/follow.h"
#include "cli/message.h"
#include "cli/printer.h"
#include "core/breakdown.h"

#define PASS_LINES 256

struct logger {
	struct cli_run run;
	struct cli_follower follower;
	struct kspan_breakdown breakdown;
	struct cli_printer printer;
};

static int take(void *self, const struct kspan_event *event)
{
	struct logger *logger = self;
	int err = kspan_breakdown_add(&logger->breakdown, event);

	if (!err)
		err = cli_printer_add(&logger->printer, event);
	if (err)
		return err;
	return logger->printer.printed >= PASS_LINES ? CLI_BACKLOG_NOW : CLI_BACKLOG_NONE;
}

static int print_ripe(void *self, bool ended)
{
	struct logger *logger = self;
	struct cli_printer *printer = &logger->printer;
	struct cli_run *run = &logger->run;
	int result;

	/* A terminal can be minutes behind. A file or a pipe gets every line. */
	if (run->state != CLI_RUN_GOING && run->context.output.width && cli_run_is_hurried(run))
		printer->log.muted = true;
	if (ended)
		kspan_order_finish(&printer->order);
	result = cli_printer_flush(printer, PASS_LINES);
	printer->printed = 0;

	if (result)
		return result < 0 ? result : CLI_BACKLOG_NOW;
	return printer->order.len ? CLI_BACKLOG_LATER : CLI_BACKLOG_NONE;
}

static int print_log(struct logger *logger)
{
	struct cli_run *run = &logger->run;
	struct kspan_result total;
	int err;

	if (cli_follow_until(&logger->follower, CLI_NEVER) || cli_run_stop(run, NULL) ||
	    cli_follow_drain(&logger->follower))
		return CLI_FAILED;
	err = kspan_breakdown_apply(&logger->breakdown, &run->total);
	if (err)
		return cli_fail_errno("break the statistics down", err);

	total = cli_run_total(run);
	kspan_log_close(&logger->printer.log, &total);
	if (cli_output_flush(&run->context.output) && logger->printer.log.skipped)
		cli_warn("Ctrl-C skipped the last %" PRIu64 " lines; write to a file with -o",
			 logger->printer.log.skipped);
	return cli_follow_judge(&logger->follower);
}

int cli_log(const struct cli_options *options)
{
	struct logger logger = { .breakdown.split = options->split };
	const struct cli_sink sink = { .take = take, .work = print_ripe, .self = &logger };
	struct cli_run *run = &logger.run;
	int status = cli_run_start(run, options, CLI_STREAM_ALL);
	int err;

	if (status)
		return status;
	err = cli_printer_init(&logger.printer, &run->context.view, run->began.cycles,
			       &run->filter);
	status = err ? cli_fail_errno("read the stream", err) :
		       cli_follow_open(&logger.follower, run, sink);
	if (!status)
		status = print_log(&logger);

	cli_follow_close(&logger.follower);
	cli_printer_destroy(&logger.printer);
	kspan_breakdown_clear(&logger.breakdown);
	return cli_run_finish(run, status);
}
