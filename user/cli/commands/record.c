// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/message.h"
#include "cli/session.h"
#include "core/duration.h"

static const char *progress(const struct cli_session *session, char *text, size_t bytes)
{
	const struct cli_run *run = &session->run;
	struct kspan_books spans = kspan_summary_spans(&run->total);
	char length[KSPAN_DURATION_TEXT_BYTES], kept[32] = "";

	if (!session->streams)
		snprintf(kept, sizeof(kept), "the statistics of ");
	else if (spans.lost || spans.filtered)
		snprintf(kept, sizeof(kept), "%" PRIu64 " of ",
			 spans.count - spans.lost - spans.filtered);
	snprintf(text, bytes, "%s%" PRIu64 " spans in %s, %" PRIu64 " lost, %" PRIu64 " KiB", kept,
		 spans.count,
		 kspan_duration_format(cli_run_since(run, run->began.cycles).duration_ps, length),
		 spans.lost, (kspan_recorder_bytes(session->recorder) + 1023) / 1024);
	return text;
}

static bool save(struct cli_session *session)
{
	struct cli_run *run = &session->run;
	struct cli_output *output = &run->context.output;
	bool has_figures = run->cut_cycles != run->began.cycles;
	char text[128];

	if (run->state == CLI_RUN_GOING && has_figures && isatty(STDERR_FILENO))
		fprintf(stderr, "%s\033[K\r", progress(session, text, sizeof(text)));
	/* A pipe or a terminal gives EINVAL, and has nothing to sync. */
	if (cli_output_flush(output) && run->context.options->sync &&
	    fdatasync(output->to.fd) && errno != EINVAL)
		output->err = -errno;
	return !output->err;
}

static int record(struct cli_session *session)
{
	struct cli_output *output = &session->run.context.output;
	int status = cli_session_measure(session);
	char text[128];

	if (isatty(STDERR_FILENO))
		fputs("\033[K", stderr);
	if (!status && !save(session) && output->err == -EPIPE)
		return cli_fail("the capture's reader has left; give it one that reads to the end");
	if (status || output->err)
		return CLI_FAILED;
	cli_note("recorded %s, to %s", progress(session, text, sizeof(text)),
		 output->to.name ? output->to.name : "standard output");
	return CLI_OK;
}

static int check_options(const struct cli_options *options)
{
	if (!options->output)
		return cli_usage("record needs a place to write; add -o FILE, or -o - for a pipe");
	if (options->stats_only &&
	    (options->stacks || options->why || kspan_filter_thins(&options->filter)))
		return cli_usage("--stats-only keeps no spans to filter or explain; leave it out");
	if (!strcmp(options->output, "-") && isatty(STDOUT_FILENO))
		return cli_usage("a capture is not for a terminal; pipe it, or use -o FILE");
	return CLI_OK;
}

int cli_record(const struct cli_options *options)
{
	struct cli_session session = { .save = save };
	struct cli_options own = *options;
	int status = check_options(options);

	own.format = KSPAN_FORMAT_CAPTURE;
	if (!status)
		status = cli_session_start(&session, &own);
	if (status)
		return status;
	if (own.sync)
		cli_destination_sync_name(&session.run.context.output.to);
	return cli_session_finish(&session, record(&session));
}
