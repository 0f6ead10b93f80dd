// SPDX-License-Identifier: GPL-2.0
#include "cli/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "analysis/monotonic.h"
#include "cli/command.h"
#include "cli/message.h"
#include "cli/selection.h"
#include "core/duration.h"
#include "render/trigger.h"
#include "source/capture/reader.h"

/* Each row has a histogram, and a file is free to name any number of CPUs and tags. */
#define MAX_CPU_ROWS	16384
#define MAX_TAG_ROWS	(2 * KSPAN_MAX_TAG_ROWS)

static int refuse(const char *name, int err, uint32_t format)
{
	switch (err) {
	case -ENODATA:
		return cli_fail("%s is empty; make a capture with 'kspan record'", name);
	case -EMEDIUMTYPE:
		return cli_fail("%s is not a kspan capture; make one with 'kspan record'", name);
	case -EPROTO:
		return cli_fail("%s is in format %u, which is newer than this kspan; upgrade kspan",
				name, format);
	case -EPIPE:
		return cli_fail("%s is cut short before any results; copy or record it again",
				name);
	case -EBADMSG:
		return cli_fail("%s is corrupt before any results; copy or record it again", name);
	case -ENOPKG:
		return cli_fail("%s is compressed, and this kspan was built without libzstd; read it with another, or build with libzstd-dev",
				name);
	case -ESTALE:
		return cli_fail("%s changed while it was read; try again", name);
	case -ENOMEM:
		return cli_fail_errno("analyse the capture", err);
	default:
		return cli_fail("cannot read %s: %s; name a file from 'kspan record'", name,
				strerror(-err));
	}
}

int cli_capture_open(struct cli_capture *capture, const struct cli_options *options,
		     const char *path)
{
	struct kspan_selection selection = cli_options_selection(options);
	bool is_stdin = !strcmp(path, "-");
	bool lists_pending;
	uint32_t format = 0;
	int err;

	if (is_stdin && isatty(STDIN_FILENO))
		return cli_usage("standard input is a terminal; pipe a capture in, or name a file");
	*capture = (struct cli_capture){
		.options = options,
		.name = is_stdin ? "standard input" : path,
		.fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC),
	};
	err = capture->fd < 0 ? -errno : kspan_capture_open(&capture->source, capture->fd, &format);
	if (err)
		return cli_capture_close(capture, refuse(capture->name, err, format));

	lists_pending = options->view && !strcmp(options->view->option ?: "", "pending");
	selection.rules = options->rules;
	selection.nr_rules = cli_selection_is_given(options) ? options->nr_rules : 0;
	selection.max_rows = options->by == KSPAN_BY_TAGS ? MAX_TAG_ROWS : MAX_CPU_ROWS;
	kspan_input_open(&capture->input, capture->source, &selection);

	if ((selection.is_windowed && cli_capture_need_spans(capture, "--from or --to")) ||
	    (kspan_group_by_needs_spans(options->by) &&
	     cli_capture_need_spans(capture, "that --by")) ||
	    (kspan_query_needs_spans(&options->query) && !lists_pending &&
	     cli_capture_need_spans(capture, "--where task or context")))
		return cli_capture_close(capture, CLI_FAILED);
	return CLI_OK;
}

int cli_capture_close(struct cli_capture *capture, int status)
{
	kspan_input_close(&capture->input);
	kspan_capture_close(capture->source);
	if (capture->fd >= 0)
		close(capture->fd);
	return status;
}

int cli_capture_need_spans(const struct cli_capture *capture, const char *what)
{
	if (!capture->source->info.stats_only)
		return CLI_OK;
	return cli_fail("%s needs spans, and %s has only statistics; record without --stats-only",
			what, capture->name);
}

static int refuse_reading(const struct cli_capture *capture, int err)
{
	const char *place = kspan_capture_failed_copy(capture->source);

	if (err == -E2BIG)
		return cli_fail("--by %s would give %s over %zu rows; select fewer sites",
				kspan_group_by_name(capture->options->by), capture->name,
				capture->input.selection.max_rows);
	if (!place)
		return refuse(capture->name, err, 0);
	return cli_fail("cannot keep a copy of %s in %s: %s; set TMPDIR, or name a file",
			capture->name, place, strerror(-err));
}

int cli_capture_read(struct cli_capture *capture, bool is_quiet)
{
	const struct kspan_run_info *info = &capture->source->info;
	int err = kspan_input_read(&capture->input);
	char length[KSPAN_DURATION_TEXT_BYTES];
	int64_t length_ps;

	if (err)
		return refuse_reading(capture, err);
	if (is_quiet || capture->input.is_stopped)
		return CLI_OK;

	length_ps =
		kspan_clock_offset_ps(&info->clock, info->begin.cycles, capture->input.end_cycles);
	length_ps = length_ps > 0 ? length_ps : 0;
	kspan_duration_format(length_ps, length);
	if (info->damage == KSPAN_DAMAGE_CUT_SHORT)
		cli_warn("%s is cut short, as by a kill or a full disk; using its first %s",
			 capture->name, length);
	else if (info->damage)
		cli_note("%s is corrupt from byte %" PRIu64 "; using its first %s; copy it again",
			 capture->name, info->intact_bytes, length);
	if (capture->options->from_ps > length_ps)
		cli_warn("--from is past the end of %s; times count from the start of the run",
			 capture->name);
	return CLI_OK;
}

void cli_capture_tell_moment(const char *path)
{
	const struct cli_options all = { .from_ps = -1, .to_ps = -1 };
	struct kspan_moment moment = { 0 };
	struct cli_capture capture;

	if (cli_capture_open(&capture, &all, path))
		return;
	kspan_moment_attach(&moment, &capture.input);
	if (!cli_capture_read(&capture, true) && !kspan_input_finish(&capture.input)) {
		const struct kspan_view view = {
			stderr, &capture.input.info->clock,
			.width = cli_terminal_width(STDERR_FILENO),
		};

		kspan_moment_tables(&view, &moment);
	}
	kspan_moment_clear(&moment);
	cli_capture_close(&capture, CLI_OK);
}

static int check_monotonic(const struct cli_capture *capture, const struct kspan_monotonic *map)
{
	const bool was_suspended = map->info->clock.flags & KSPAN_CLOCK_SUSPENDED;

	if (map->ran_backwards)
		return cli_fail("the clock of %s ran backwards, as a counter can in a suspend, so its times have no one place on CLOCK_MONOTONIC; leave out --absolute, or record with clock=raw",
				capture->name);
	if (kspan_monotonic_is_doubtful(map))
		cli_warn("%s, so absolute times %s may be wrong",
			 was_suspended ? "the system was suspended" : "the counter was unsteady",
			 map->info->trigger.cause ? "before that" : "around then");
	return CLI_OK;
}

int cli_report_analyse(struct cli_report *report)
{
	struct kspan_input *input = report->input;
	int err;

	if (cli_capture_read(&report->capture, false) ||
	    (!input->is_stopped &&
	     cli_selection_require_recorded(report->capture.options, input->sites)) ||
	    (report->view.monotonic && check_monotonic(&report->capture, report->view.monotonic)))
		return CLI_FAILED;
	err = kspan_input_finish(input);
	return err ? refuse_reading(&report->capture, err) : CLI_OK;
}

static int stop_on_error(void *output, const struct kspan_event *event)
{
	(void)event;
	return ((struct cli_output *)output)->err ? KSPAN_INPUT_STOP : 0;
}

void cli_report_writes_in(struct cli_report *report, enum kspan_sweep sweep)
{
	kspan_input_add(report->input, (struct kspan_listener){
		sweep, &report->output, .take = stop_on_error
	});
}

int cli_report_with(const struct cli_options *options, int (*show)(struct cli_report *report))
{
	struct cli_report report = { .input = &report.capture.input };
	int status = cli_capture_open(&report.capture, options, options->files.items[0]);
	const struct kspan_run_info *info;

	if (status)
		return status;
	status = cli_output_open(&report.output, options);
	if (status)
		return cli_capture_close(&report.capture, status);

	info = report.input->info;
	report.view = cli_output_view(&report.output, options, &info->clock);
	status = show(&report);
	report.output.is_worthless = status == CLI_FAILED || status == CLI_USAGE;
	if (!report.output.is_worthless && !report.input->is_stopped &&
	    cli_output_flush(&report.output))
		cli_query_warn(options);

	if (!report.output.is_worthless && info->damage == KSPAN_DAMAGE_CORRUPT)
		status = CLI_FAILED;
	else if (!status && options->strict && (info->damage || report.input->lost))
		status = CLI_GATE;

	/* A loss names no site, so the table of those that are selected may not show it. */
	if (status == CLI_GATE && options->strict && report.input->lost &&
	    cli_selection_is_given(options))
		cli_note("--strict fails, since the stream lost records, of the selected sites or of others");
	return cli_capture_close(&report.capture, cli_output_close(&report.output, status));
}
