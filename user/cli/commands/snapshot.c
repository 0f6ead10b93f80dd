// SPDX-License-Identifier: GPL-2.0
/* Makes a capture of what the kernel's flight recorder has. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/connect.h"
#include "cli/describe.h"
#include "cli/message.h"
#include "cli/output.h"
#include "core/duration.h"
#include "source/capture/recorder.h"

/* A MARK lets a replay sort in bounded memory. */
#define EVENTS_PER_MARK 1024

struct snapshot {
	struct kspan_record_reader records;
	struct kspan_run_info info;
	uint64_t nr_spans;
	uint64_t nr_lines;
	bool has_enabled;
};

/* The capture begins with the oldest span, and its other clocks are worked back to then. */
static int survey(struct snapshot *snapshot)
{
	struct kspan_run_info *info = &snapshot->info;
	uint64_t oldest = info->end.cycles, age_ns;
	struct kspan_event event;
	bool was_lapped = false;
	int len;

	while ((len = kspan_records_take(&snapshot->records, &event, 1)) > 0) {
		snapshot->nr_spans += event.type == KSPAN_EVENT_SPAN;
		snapshot->nr_lines += event.type == KSPAN_EVENT_LOG;
		if (event.type == KSPAN_EVENT_SITE)
			snapshot->has_enabled |= !!(event.site.flags & KSPAN_SITE_ENABLED);
		else if (event.type == KSPAN_EVENT_LOG && kspan_is_before(event.line.at, oldest))
			oldest = event.line.at;
		else if (event.type == KSPAN_EVENT_SPAN && kspan_span_is_timely(&event.span) &&
			 kspan_is_before(event.span.begin, oldest))
			oldest = event.span.begin;
		else if (event.type == KSPAN_EVENT_MARK)
			info->trigger.from = event.mark;
		was_lapped |= event.type == KSPAN_EVENT_MARK;
	}
	snapshot->records.next = 0;

	age_ns = kspan_clock_to_ps(&info->clock, info->end.cycles - oldest) / KSPAN_PS_PER_NS;
	info->begin = (struct kspan_anchor){
		oldest, info->end.monotonic_ns - age_ns, info->end.raw_ns - age_ns,
		info->end.error_cycles
	};
	info->trigger = (struct kspan_trigger){
		KSPAN_TRIGGER_SNAPSHOT, .at = info->end.cycles, .to = info->end.cycles,
		.from = was_lapped ? info->trigger.from : oldest, .span.begin = info->end.cycles,
	};
	cli_describe(info, NULL, (int64_t)age_ns);
	return len;
}

static int copy_records(struct snapshot *snapshot, struct kspan_recorder *recorder)
{
	struct kspan_event event, mark = { KSPAN_EVENT_MARK };
	size_t count = 0;
	int err = 0;

	while (!err && kspan_records_take(&snapshot->records, &event, 1) > 0) {
		if (event.type != KSPAN_EVENT_SPAN && event.type != KSPAN_EVENT_LOG) {
			err = event.type == KSPAN_EVENT_MARK ? 0 :
							       kspan_recorder_add(recorder, &event);
			continue;
		}
		err = kspan_recorder_add_ordered(recorder, &event, 1);
		mark.mark = event.type == KSPAN_EVENT_LOG ? event.line.at :
							    kspan_span_end(&event.span);
		if (!err && !(++count % EVENTS_PER_MARK))
			err = kspan_recorder_add_ordered(recorder, &mark, 1);
	}
	return err;
}

static int write_snapshot(struct snapshot *snapshot, FILE *out)
{
	const struct kspan_run_info *info = &snapshot->info;
	const struct kspan_event cut = { KSPAN_EVENT_CUT, .cut = { info->end, &info->clock } };
	struct kspan_recorder *recorder;
	int err = kspan_recorder_open(&recorder, out, info) ?: copy_records(snapshot, recorder) ?:
		  kspan_recorder_add(recorder, &cut) ?: kspan_recorder_finish(recorder);

	kspan_recorder_close(recorder);
	return err;
}

static int take_snapshot(struct snapshot *snapshot, const struct kspan_device *device,
			 struct cli_output *output)
{
	struct kspan_run_info *info = &snapshot->info;
	char length[KSPAN_DURATION_TEXT_BYTES];
	uint64_t cycles;
	int err;

	if (!(device->info.features & KSPAN_FEATURE_FLIGHT))
		return cli_fail("the loaded kspan.ko, version %s, has no flight recorder; load this tool's version",
				device->info.version);
	info->nr_cpus = device->info.nr_cpus;
	info->clock.flags |= device->info.wakes ? KSPAN_CLOCK_SUSPENDED : 0;
	err = kspan_device_snapshot(device, KSPAN_SNAPSHOT_OF_FLIGHT, KSPAN_SNAPSHOT_PENDING,
				    &snapshot->records, &info->end);
	if (err == -ENODATA)
		return cli_fail("the flight recorder is off; turn it on beforehand with 'echo 1024 >/sys/module/kspan/parameters/flight_kb' and 'kspan enable'");
	err = err ?: survey(snapshot) ?: write_snapshot(snapshot, output->file);
	if (err)
		return cli_fail_errno("take the snapshot", err);
	if (!cli_output_flush(output))
		return output->err != -EPIPE ? CLI_FAILED :
			cli_fail("the capture's reader has left; give it one that reads to the end");

	if (!snapshot->has_enabled && !snapshot->nr_spans && !snapshot->nr_lines)
		cli_warn("the flight recorder keeps only enabled sites, and none is; turn some on beforehand with 'kspan enable'");
	cycles = info->end.cycles - info->begin.cycles;
	kspan_duration_format(kspan_clock_to_ps(&info->clock, cycles), length);
	cli_note("saved %" PRIu64 " spans and %" PRIu64 " log lines of the last %s, to %s",
		 snapshot->nr_spans, snapshot->nr_lines, length,
		 output->to.name ?: "standard output");
	return CLI_OK;
}

static int run_snapshot(const struct cli_options *options)
{
	struct snapshot snapshot = { 0 };
	struct kspan_device device;
	struct cli_output output;
	int status = cli_check_capture_output(options, "snapshot") ?:
		     cli_output_open(&output, options);

	if (status)
		return status;
	status = cli_connect(&device, false, &snapshot.info.clock) ?:
		 take_snapshot(&snapshot, &device, &output);
	kspan_records_clear(&snapshot.records);
	kspan_device_close(&device);
	return cli_output_close(&output, status);
}

const struct cli_command cli_snapshot = {
	.name = "snapshot",
	.run = run_snapshot,
	.operands = CLI_NO_OPERANDS,
	.options = "output/record force/record ",
	.summary = "Save the kernel's flight recorder to a capture file",
	.about = "While kspan's parameter flight_kb is set, the kernel keeps the latest spans and\n"
		 "log lines of enabled sites. Taking a snapshot leaves them there.\n",
	.examples = "  echo 1024 >/sys/module/kspan/parameters/flight_kb; kspan enable mydrv\n"
		    "  kspan snapshot -o now.kspan\n",
};
