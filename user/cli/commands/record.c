// SPDX-License-Identifier: GPL-2.0
/* Writes a whole run into a capture as it goes. cli/window.c does --last and --when. */
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/message.h"
#include "cli/run.h"
#include "cli/window.h"
#include "core/duration.h"
#include "render/pending.h"
#include "source/capture/recorder.h"

/* With the time that the writing takes, no more than a second of the run is ever at risk. */
#define SAVE_EVERY_NS (750 * KSPAN_NS_PER_MS)

struct recording {
	struct cli_run run;
	struct kspan_recorder *recorder;
	int64_t saved_ns;
};

static const char *progress(const struct recording *recording, char *text, size_t bytes)
{
	const struct kspan_input *input = &recording->run.input;
	struct kspan_stream_counts spans = kspan_summary_spans(&input->summary);
	char length[KSPAN_DURATION_TEXT_BYTES], kept[32] = "";

	if (input->info->stats_only)
		snprintf(kept, sizeof(kept), "the statistics of ");
	else if (spans.lost || spans.filtered)
		snprintf(kept, sizeof(kept), "%" PRIu64 " of ",
			 spans.count - spans.lost - spans.filtered);
	snprintf(text, bytes, "%s%" PRIu64 " spans in %s, %" PRIu64 " lost, %" PRIu64 " KiB", kept,
		 spans.count, kspan_duration_format(kspan_input_when(input).duration, length),
		 spans.lost, (kspan_recorder_bytes(recording->recorder) + 1023) / 1024);
	return text;
}

static void save(struct recording *recording)
{
	struct cli_run *run = &recording->run;
	char text[128];

	recording->saved_ns = cli_run_elapsed_ns(run);
	if (run->state == CLI_RUN_GOING && run->input.nr_cuts && isatty(STDERR_FILENO))
		fprintf(stderr, "%s\033[K\r", progress(recording, text, sizeof(text)));
	cli_output_sync(&run->output, run->options->sync);
}

static int take(void *self, const struct kspan_event *event)
{
	struct recording *recording = self;
	int err = kspan_recorder_add(recording->recorder, event);

	if (!err && event->type == KSPAN_EVENT_CUT && recording->run.state == CLI_RUN_GOING)
		save(recording);
	return err;
}

static int take_spans(void *self, const struct kspan_event *spans, size_t len)
{
	return kspan_recorder_add_spans(((struct recording *)self)->recorder, spans, len);
}

/* A cut can be held up for any length of time, and the spans are saved meanwhile. */
static int save_during_cut(void *self)
{
	struct recording *recording = self;
	int64_t unsaved_ns = cli_run_elapsed_ns(&recording->run) - recording->saved_ns;
	int err;

	if (!cli_run_is_cutting(&recording->run))
		return CLI_BACKLOG_NONE;
	if (unsaved_ns < SAVE_EVERY_NS + SAVE_EVERY_NS / 8)
		return CLI_BACKLOG_LATER;
	err = kspan_recorder_flush(recording->recorder);
	save(recording);
	return err ? err : CLI_BACKLOG_LATER;
}

/* Writes all of a run that has started to @out. The caller closes the recorder. */
static int record(struct recording *recording, FILE *out)
{
	struct cli_run *run = &recording->run;
	int err = kspan_recorder_open(&recording->recorder, out, run->input.info);

	if (err)
		return cli_fail_errno("write the capture", err);
	save(recording);

	run->cut_every_ns = SAVE_EVERY_NS;
	run->work = save_during_cut;
	run->self = recording;
	kspan_input_add(&run->input, (struct kspan_listener){
		.self = recording, .take = take, .take_spans = take_spans
	});
	if (cli_run_measure(run))
		return CLI_FAILED;
	err = kspan_recorder_finish(recording->recorder);
	return err ? cli_fail_errno("write the capture", err) : CLI_OK;
}

static int record_to_output(struct recording *recording)
{
	struct cli_output *output = &recording->run.output;
	int status = record(recording, output->file);
	const struct kspan_view notes = { .out = stderr, .clock = recording->run.view.clock };
	char text[128];

	if (isatty(STDERR_FILENO))
		fputs("\033[K", stderr);
	if (status)
		return status;
	save(recording);
	if (output->err == -EPIPE)
		return cli_fail("the capture's reader has left; give it one that reads to the end");
	if (output->err)
		return CLI_FAILED;
	cli_note("recorded %s, to %s", progress(recording, text, sizeof(text)),
		 output->to.name ? output->to.name : "standard output");
	kspan_pending_notes(&notes, &recording->run.input.summary, &recording->run.input.pending);
	return CLI_OK;
}

static int run_record(const struct cli_options *options)
{
	enum cli_stream stream = options->why ? CLI_STREAM_SCHED : CLI_STREAM_LINES;
	struct recording recording = { 0 };
	int status;

	if (cli_check_capture_output(options, "record"))
		return CLI_USAGE;
	if (options->stats_only &&
	    cli_options_has(options, "stack why slower-than sample log-level "))
		return cli_usage("--stats-only keeps no spans or log lines to filter or explain; leave it out");
	if (cli_options_has(options, "last when "))
		return cli_record_windows(options, stream);

	status = cli_run_start(&recording.run, options,
			       options->stats_only ? CLI_STREAM_NONE : stream);
	if (status)
		return status;
	if (options->sync)
		cli_destination_sync_name(&recording.run.output.to);
	status = record_to_output(&recording);
	kspan_recorder_close(recording.recorder);
	return cli_run_finish(&recording.run, status);
}

#define TRIGGERING "last when after count exec where/when "

const struct cli_command cli_record = {
	.name = "record",
	.run = run_record,
	.operands = CLI_RUN,
	.options = CLI_RUNNING TRIGGERING
		   "slower-than sample stack log-level strict stats-only why sync output/record force/record ",
	.summary = "Measure a run into a capture file",
	.about = "-o is needed, and -o - is standard output. If kspan is killed or the disk\n"
		 "fills, all but the last second can still be read.\n"
		 "With --last or --when it keeps only the latest events, in memory, and writes\n"
		 "them at a trigger, which SIGUSR1 always is, or else at the end of the run.\n",
	.examples = "  kspan record nvme -o before.kspan -- fio job.fio\n"
		    "  kspan record nvme --why --last 2s --when 'nvme:request>10ms' -o spike.kspan\n"
		    "  kspan record --stats-only -o - -d 10s | ssh desk 'cat >run.kspan'\n",
};
