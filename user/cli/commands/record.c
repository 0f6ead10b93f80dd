// SPDX-License-Identifier: GPL-2.0
/*
 * The two commands that write a run into a capture. "why" keeps its capture in memory and reads it
 * back, since which spans are the slowest is known only at the end.
 */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/message.h"
#include "cli/run.h"
#include "core/duration.h"
#include "render/outliers.h"
#include "render/pending.h"
#include "source/capture/reader.h"
#include "source/capture/recorder.h"

/* With the time that the writing takes, no more than a second of the run is ever at risk. */
#define SAVE_EVERY_NS	(750 * KSPAN_NS_PER_MS)
#define WHY_MAX_MIB	256

struct recording {
	struct cli_run run;
	struct kspan_recorder *recorder;
	void (*save)(struct recording *recording);	/* called when more has been written */
	int64_t saved_ns;
};

static bool is_plain(const char *word)
{
	if (!*word)
		return false;
	while (isalnum((unsigned char)*word) || (*word && strchr("_-+=/.,:@%", *word)))
		word++;
	return !*word;
}

/* Quotes what a shell would split or expand. What does not fit is left off. */
static void quote_command(char *const *command, char text[KSPAN_COMMAND_BYTES])
{
	FILE *out = fmemopen(text, KSPAN_COMMAND_BYTES - 1, "w");

	for (size_t i = 0; out && command && command[i]; i++) {
		const char *word = command[i];
		const char *quote = is_plain(word) ? "" : "'";

		fprintf(out, "%s%s", i ? " " : "", quote);
		for (; *word; word++)
			fprintf(out, *word == '\'' ? "'\\%c'" : "%c", *word);
		fputs(quote, out);
	}
	if (out)
		fclose(out);
}

static void describe_run(const struct cli_run *run, struct kspan_run_info *info)
{
	struct utsname system = { 0 };
	struct timespec now;

	uname(&system);
	clock_gettime(CLOCK_REALTIME, &now);
	*info = *run->input.info;
	info->unix_ns = now.tv_sec * KSPAN_NS_PER_S + now.tv_nsec - cli_run_elapsed_ns(run);
	snprintf(info->tool, sizeof(info->tool), "%s", KSPAN_VERSION);
	snprintf(info->host, sizeof(info->host), "%s", system.nodename);
	snprintf(info->kernel, sizeof(info->kernel), "%s", system.release);
	snprintf(info->machine, sizeof(info->machine), "%s", system.machine);
	quote_command(run->options->command, info->command);
}

static void save(struct recording *recording)
{
	recording->saved_ns = cli_run_elapsed_ns(&recording->run);
	recording->save(recording);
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
	struct kspan_run_info info;
	int err;

	describe_run(run, &info);
	err = kspan_recorder_open(&recording->recorder, out, &info);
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

static void save_to_output(struct recording *recording)
{
	struct cli_run *run = &recording->run;
	char text[128];

	if (run->state == CLI_RUN_GOING && run->input.nr_cuts && isatty(STDERR_FILENO))
		fprintf(stderr, "%s\033[K\r", progress(recording, text, sizeof(text)));

	/* A pipe or a terminal gives EINVAL, and has nothing to sync. */
	if (cli_output_flush(&run->output) && run->options->sync && fdatasync(run->output.to.fd) &&
	    errno != EINVAL)
		run->output.err = -errno;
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
	struct recording recording = { .save = save_to_output };
	int status;

	if (!options->output)
		return cli_usage("record needs a place to write; add -o FILE, or -o - for a pipe");
	if (options->stats_only &&
	    cli_options_has(options, "stack why slower-than sample log-level "))
		return cli_usage("--stats-only keeps no spans or log lines to filter or explain; leave it out");
	if (!strcmp(options->output, "-") && isatty(STDOUT_FILENO))
		return cli_usage("a capture is not for a terminal; pipe it, or use -o FILE");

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

const struct cli_command cli_record = {
	.name = "record",
	.run = run_record,
	.operands = CLI_RUN,
	.options = CLI_RUNNING
		"slower-than sample stack log-level strict stats-only why sync output/record force/record ",
	.summary = "Measure a run into a capture file",
	.about = "-o is needed, and -o - is standard output. If kspan is killed or the disk\n"
		 "fills, all but the last second can still be read.\n",
	.examples = "  kspan record nvme -o before.kspan -- fio job.fio\n"
		    "  kspan record --stats-only -o - -d 10s | ssh desk 'cat >run.kspan'\n",
};

static void check_room(struct recording *recording)
{
	if (recording->run.state != CLI_RUN_GOING ||
	    kspan_recorder_bytes(recording->recorder) >> 20 < WHY_MAX_MIB)
		return;
	cli_warn("stopping at %d MiB of events; for a longer run, use 'kspan record --why'",
		 WHY_MAX_MIB);
	cli_run_end(&recording->run);
}

static int print_why(const struct cli_run *run, FILE *capture)
{
	struct kspan_outliers outliers = {
		.per_site = run->options->slowest ?: kspan_outliers_usual_per_site(run->input.info),
		.limit = KSPAN_WHY_SPANS,
	};
	struct kspan_source *source;
	struct kspan_input input;
	uint32_t format;
	int err;

	if (fflush(capture) || ferror(capture) || fseek(capture, 0, SEEK_SET))
		return cli_fail_errno("keep the run's events", -ENOMEM);
	err = kspan_capture_open(&source, fileno(capture), &format);
	if (err)
		return cli_fail_errno("explain the spans", err);

	kspan_input_open(&input, source, &run->input.selection);
	kspan_outliers_attach(&outliers, &input);
	kspan_outliers_look_around(&outliers);
	err = kspan_input_read(&input) ?: kspan_input_finish(&input);
	if (!err)
		kspan_why_render(&run->view, &outliers);

	kspan_outliers_clear(&outliers);
	kspan_input_close(&input);
	kspan_capture_close(source);
	return err ? cli_fail_errno("explain the spans", err) : CLI_OK;
}

static int run_why(const struct cli_options *options)
{
	int status, fd = memfd_create("kspan", MFD_CLOEXEC);
	struct recording recording = { .save = check_room };
	FILE *capture = fd < 0 ? NULL : fdopen(fd, "w+");

	if (!capture)
		return cli_fail_errno("keep the run's events", -errno);
	status = cli_run_start(&recording.run, options, CLI_STREAM_SCHED);
	if (!status) {
		status = record(&recording, capture) ?: print_why(&recording.run, capture);
		kspan_recorder_close(recording.recorder);
		status = cli_run_finish(&recording.run, status);
	}
	fclose(capture);
	return status;
}

const struct cli_command cli_why = {
	.name = "why",
	.run = run_why,
	.operands = CLI_RUN,
	.options = CLI_RUNNING CLI_WRITING "where slower-than/why slowest/why stack strict json ",
	.summary = "Measure a run, and say where its slow spans' time went",
	.about = "Each is split into running, asleep, waiting for a CPU, hardirq and softirq.\n"
		 "It explains each site's ten slowest, unless an option says which.\n",
	.examples = "  kspan why mydrv -- ./test.sh\n"
		    "  kspan why mydrv:reset --slowest 1 -d 10s\n"
		    "  kspan why --probe vfs_fsync_range --slower-than 5ms -d 30s\n",
};
