// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the latest events of a run in memory, and writes a capture for each trigger.
 *
 * A trigger's window ends a while after it. Once a MARK has passed that end, the run is cut, and
 * the capture is written with the statistics up to that cut. The last cut of a run writes those
 * whose windows are still open.
 */
#include "cli/window.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/triggers.h"
#include "cli/capture.h"
#include "cli/conditions.h"
#include "cli/message.h"
#include "cli/run.h"
#include "core/duration.h"
#include "render/pending.h"
#include "render/trigger.h"
#include "source/capture/recent.h"

/* A cut finds what is pending, and looks at the clock again. */
#define CUT_EVERY_NS	(750 * KSPAN_NS_PER_MS)
#define CUT_LEAST_NS	(100 * KSPAN_NS_PER_MS)

/* A span may come this long after a MARK that is later than its end. */
#define LATE_PS		(100 * KSPAN_PS_PER_MS)
#define MOST_MIB	1024

struct watcher {
	struct cli_run run;
	struct cli_options options;	/* the run's: with no --where, and no output but a stream */
	const struct cli_options *typed;
	bool is_to_stream;		/* or each capture has a file, opened as it is written */
	struct kspan_triggers triggers;
	struct kspan_recent recent;
	size_t most_mib;
	uint64_t last;			/* --last, in cycles */
	uint64_t reach;			/* that, and room for the span that fires */
	size_t nr_announced;
	size_t nr_written;
	bool has_mark;
	bool is_signalled;
	int status;
};

/* With --count, the number goes before the name's ending: spike-1.kspan. */
static const char *name_of(const struct cli_options *options, size_t nth, char name[PATH_MAX])
{
	const char *base = strrchr(options->output, '/') ?: options->output;
	const char *dot = strrchr(base + 1, '.') ?: base + strlen(base);

	if (options->count == 1)
		return options->output;
	snprintf(name, PATH_MAX, "%.*s-%zu%s", (int)(dot - options->output), options->output,
		 nth + 1, dot);
	return name;
}

static int write_capture(struct watcher *watcher, const struct kspan_trigger *trigger, FILE *out)
{
	const struct kspan_input *input = &watcher->run.input;
	struct kspan_run_info info = *input->info;
	struct kspan_recorder *recorder;
	int err;

	info.trigger = *trigger;
	err = kspan_recorder_open(&recorder, out, &info) ?:
	      kspan_recent_write(&watcher->recent, recorder, input->sites, trigger->from,
				 trigger->to);
	for (size_t i = 0; i < input->pending.len && !err; i++)
		err = kspan_recorder_add(recorder, &(struct kspan_event){
			KSPAN_EVENT_PENDING, .pending = input->pending.items[i]
		});
	err = err ?: kspan_recorder_add(recorder, &(struct kspan_event){
		KSPAN_EVENT_CUT, .cut = { info.end, &info.clock }
	}) ?: kspan_recorder_finish(recorder);
	kspan_recorder_close(recorder);
	return err ? cli_fail_errno("write the capture", err) : CLI_OK;
}

static void bound_window(const struct watcher *watcher, struct kspan_trigger *trigger)
{
	const struct kspan_run_info *info = watcher->run.input.info;
	uint64_t wanted = trigger->at - watcher->last;

	if (kspan_is_before(trigger->span.begin - watcher->last / 2, wanted))
		wanted = kspan_later_of(trigger->span.begin - watcher->last / 2,
					trigger->at - watcher->reach);
	wanted = kspan_later_of(info->begin.cycles, wanted);
	trigger->from = kspan_later_of(wanted, kspan_window_begin(watcher->recent.window));
	trigger->limit_mib = trigger->from != wanted ? watcher->most_mib : 0;
	if (kspan_is_before(trigger->span.begin, wanted) && wanted != info->begin.cycles)
		cli_warn("what fired began before the window; raise --last to see its beginning");
	if (kspan_is_before(info->end.cycles, trigger->to))
		trigger->to = kspan_later_of(info->end.cycles, trigger->at);
}

static int write_to(struct watcher *watcher, struct kspan_trigger trigger,
		    struct cli_output *output)
{
	const struct kspan_run_info *info = watcher->run.input.info;
	const char *name = output->to.name ?: "standard output";
	char length[KSPAN_DURATION_TEXT_BYTES];

	bound_window(watcher, &trigger);
	if (cli_output_begin_run(output) || write_capture(watcher, &trigger, output->file))
		return CLI_FAILED;
	if (watcher->typed->sync)
		cli_destination_sync_name(&output->to);
	if (!cli_output_sync(output, watcher->typed->sync))
		return output->err != -EPIPE ? CLI_FAILED :
			cli_fail("the capture's reader has left; give it one that reads to the end");

	kspan_duration_format(kspan_clock_offset_ps(&info->clock, trigger.from, trigger.to),
			      length);
	if (trigger.limit_mib)
		cli_warn("the limit of %" PRIu64 " MiB of events has shortened the window; select fewer sites, or use --slower-than",
			 trigger.limit_mib);
	/* With more triggers to come, the stream must not wait for a reading of the file. */
	if (watcher->typed->count == 1 && output->to.path && kspan_trigger_has_site(&trigger))
		cli_capture_tell_moment(output->to.path);
	if (trigger.cause == KSPAN_TRIGGER_NONE)
		cli_note("nothing fired; wrote the last %s of the run to %s", length, name);
	else if (output->to.name)
		cli_note("wrote the %s around the trigger; see 'kspan report %s'", length, name);
	return CLI_OK;
}

/* The spike may never come again, so it takes another name if its own is no longer to be had. */
static int open_file(struct cli_output *output, struct cli_options *options, char other[PATH_MAX])
{
	if (!cli_output_open(output, options))
		return CLI_OK;
	snprintf(other, PATH_MAX, "%.*s.new-%d", PATH_MAX - 32, options->output, getpid());
	options->output = other;
	return cli_output_open(output, options);
}

static int write_next(struct watcher *watcher, const struct kspan_trigger *trigger)
{
	struct cli_options options = *watcher->typed;
	char name[PATH_MAX], other[PATH_MAX];
	struct cli_output output;

	options.output = name_of(watcher->typed, watcher->nr_written++, name);
	if (watcher->is_to_stream)
		return write_to(watcher, *trigger, &watcher->run.output);
	return open_file(&output, &options, other) ?:
	       cli_output_close(&output, write_to(watcher, *trigger, &output));
}

/* Returns the first trigger that has not been written, or NULL. */
static const struct kspan_trigger *unwritten(const struct watcher *watcher)
{
	return watcher->nr_written < watcher->triggers.nr_fired && !watcher->status ?
		       &watcher->triggers.fired[watcher->nr_written] : NULL;
}

static void announce(struct watcher *watcher)
{
	while (watcher->nr_announced < watcher->triggers.nr_fired) {
		const size_t nth = watcher->nr_announced++;
		const struct kspan_trigger *trigger = &watcher->triggers.fired[nth];
		char text[KSPAN_TRIGGER_TEXT_BYTES], name[PATH_MAX];

		cli_note("%s", kspan_trigger_text(&watcher->run.input, trigger, text));
		if (!watcher->typed->exec)
			continue;
		setenv("KSPAN_CAPTURE", name_of(watcher->typed, nth, name), 1);
		setenv("KSPAN_TRIGGER", *trigger->condition ? trigger->condition : "SIGUSR1", 1);
		cli_child_start_helper(&watcher->run.child, watcher->typed->exec);
	}
}

static int pass_mark(struct watcher *watcher, uint64_t mark)
{
	const struct kspan_clock *clock = &watcher->run.input.info->clock;
	/* A pass that is pending fires as of the cut before the one that finds it. */
	uint64_t oldest = watcher->options.pending ? watcher->triggers.last_cut : mark;
	const struct kspan_trigger *next;

	watcher->has_mark = true;
	if (watcher->is_signalled &&
	    kspan_triggers_fire(&watcher->triggers, KSPAN_TRIGGER_SIGNAL,
				kspan_later_of(mark, watcher->run.feeds.live.now.cycles)))
		return -ENOMEM;
	watcher->is_signalled = false;
	announce(watcher);

	next = unwritten(watcher);
	for (size_t i = watcher->nr_written; next && i < watcher->triggers.nr_fired; i++)
		if (kspan_is_before(watcher->triggers.fired[i].at, oldest))
			oldest = watcher->triggers.fired[i].at;
	/* The end of the run is its last cut, which later marks have passed. */
	if (watcher->run.state == CLI_RUN_GOING)
		kspan_window_forget(watcher->recent.window,
				    oldest - watcher->reach -
					    kspan_clock_to_cycles(clock, LATE_PS));
	if (!next || kspan_is_before(mark, next->to))
		return 0;
	watcher->run.wants_turn = true;
	watcher->run.lists_pending = true;
	watcher->run.next_cut_ns = 0;
	if (watcher->nr_written + 1 == watcher->typed->count)
		cli_run_end(&watcher->run);
	return 0;
}

static void pass_cut(struct watcher *watcher, uint64_t at)
{
	const struct kspan_live *live = &watcher->run.feeds.live;

	announce(watcher);
	if (watcher->triggers.lost)
		cli_warn("a span that met '%s' was lost from the stream, and so could not fire; select fewer sites, or use --slower-than",
			 watcher->triggers.lost->text);
	watcher->triggers.lost = NULL;
	if (live->cut_flags & KSPAN_SNAPSHOT_STOP || !(live->cut_flags & KSPAN_SNAPSHOT_PENDING))
		return;
	while (unwritten(watcher) && !kspan_is_before(at, unwritten(watcher)->to))
		watcher->status = write_next(watcher, unwritten(watcher));
	watcher->run.lists_pending = watcher->options.pending;
	watcher->run.next_cut_ns = -1;
	if (watcher->status || watcher->nr_written == watcher->typed->count)
		cli_run_end(&watcher->run);
}

static int take(void *self, const struct kspan_event *event)
{
	struct watcher *watcher = self;
	int err;

	if (event->type == KSPAN_EVENT_PENDING)
		return kspan_triggers_take_pending(&watcher->triggers, &event->pending,
						   watcher->run.feeds.live.cut_at.cycles);
	err = kspan_recent_add(&watcher->recent, event) ?:
	      kspan_triggers_take(&watcher->triggers, event);
	if (!err && event->type == KSPAN_EVENT_CUT)
		pass_cut(watcher, event->cut.at.cycles);
	return err || event->type != KSPAN_EVENT_MARK ? err : pass_mark(watcher, event->mark);
}

static int take_spans(void *self, const struct kspan_event *spans, size_t len)
{
	struct watcher *watcher = self;

	return kspan_triggers_take_spans(&watcher->triggers, spans, len) ?:
	       kspan_window_add_spans(watcher->recent.window, spans, len);
}

static int look_for_signal(void *self)
{
	struct watcher *watcher = self;
	struct signalfd_siginfo info;

	watcher->is_signalled |= read(watcher->run.wake_fd, &info, sizeof(info)) > 0;
	if (watcher->is_signalled)
		return CLI_BACKLOG_NOW;
	return unwritten(watcher) ? CLI_BACKLOG_LATER : CLI_BACKLOG_NONE;
}

static int64_t cut_period_ns(const struct cli_options *options)
{
	int64_t ns = CUT_EVERY_NS;

	for (size_t i = 0; i < options->nr_limits; i++)
		if (options->limits[i].figure == KSPAN_LIMIT_PENDING &&
		    options->limits[i].ps / KSPAN_PS_PER_NS / 4 < ns)
			ns = options->limits[i].ps / KSPAN_PS_PER_NS / 4;
	return ns > CUT_LEAST_NS ? ns : CUT_LEAST_NS;
}

static uint64_t longest_limit(const struct cli_options *options, const struct kspan_clock *clock)
{
	int64_t ps = 0;

	for (size_t i = 0; i < options->nr_limits; i++)
		ps = options->limits[i].ps > ps ? options->limits[i].ps : ps;
	return kspan_clock_to_cycles(clock, ps);
}

/* Takes the run as far as its first MARK, before which every feed has told of its sites. */
static int begin_watching(struct watcher *watcher)
{
	const uint64_t ram_mib = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20;
	const struct cli_options *typed = watcher->typed;
	struct cli_run *run = &watcher->run;
	const struct kspan_run_info *info = run->input.info;
	int err;

	watcher->most_mib = ram_mib / 4 < MOST_MIB ? ram_mib / 4 : MOST_MIB;
	watcher->last = kspan_clock_to_cycles(&info->clock, typed->last_ps);
	watcher->reach = watcher->last + 2 * longest_limit(typed, &info->clock);
	watcher->triggers = (struct kspan_triggers){
		info, typed->limits, typed->nr_limits, &typed->query, watcher->last,
		kspan_clock_to_cycles(&info->clock, typed->after_ps), typed->count,
		info->begin.cycles, info->begin.cycles,
	};
	run->cut_every_ns = cut_period_ns(typed);
	run->lists_pending = typed->pending;
	run->work = look_for_signal;
	run->self = watcher;
	kspan_input_add(&run->input, (struct kspan_listener){
		.self = watcher, .take = take, .take_spans = take_spans
	});
	err = kspan_recent_open(&watcher->recent, info, watcher->most_mib << 20);
	while (!watcher->has_mark && (err >= 0 || err == -EAGAIN))
		err = kspan_input_step(&run->input);
	return watcher->has_mark ? CLI_OK : cli_fail_errno("read the run", err);
}

static int watch(struct watcher *watcher)
{
	const struct kspan_input *input = &watcher->run.input;
	const struct kspan_view notes = { .out = stderr, .clock = &input->info->clock };
	int status = begin_watching(watcher)					?:
			     cli_conditions_check(watcher->typed, input)	?:
			     cli_run_launch(&watcher->run)			?:
			     cli_run_measure(&watcher->run);
	const uint64_t end = input->info->end.cycles;

	if (status)
		return status;
	if (kspan_window_finish(watcher->recent.window))
		return cli_fail_errno("write the capture", -ENOMEM);
	announce(watcher);
	while (unwritten(watcher))
		watcher->status = write_next(watcher, unwritten(watcher));
	if (!watcher->nr_written) {
		watcher->status = write_next(watcher, &(struct kspan_trigger){
			KSPAN_TRIGGER_NONE, .at = end, .to = end, .span.begin = end
		}) ?: cli_conditions_judge(watcher->typed, input->sites);
		cli_query_warn(watcher->typed);
	}
	kspan_pending_notes(&notes, &input->summary, &input->pending);
	return watcher->status;
}

/* A trigger may be days away, so a file is only tried now, and then left as it was. */
static int check_names(const struct cli_options *options, bool *is_to_stream)
{
	struct cli_options first = *options;
	struct cli_output output;
	char name[PATH_MAX];
	struct stat file;

	*is_to_stream = !strcmp(options->output, "-") ||
			(!stat(options->output, &file) && !S_ISREG(file.st_mode));
	if (options->count > 1 && *is_to_stream)
		return cli_usage("--count writes numbered files, which a pipe cannot be; use -o FILE");
	if (*is_to_stream)
		return CLI_OK;
	for (size_t nth = 1; nth < options->count && !options->force; nth++)
		if (!access(name_of(options, nth, name), F_OK))
			return cli_fail("'%s' exists; name another file, or replace it with --force",
					name);

	first.output = name_of(options, 0, name);
	if (cli_output_open(&output, &first))
		return CLI_FAILED;
	*is_to_stream = !output.to.path && options->count == 1;
	cli_output_close(&output, CLI_FAILED);
	return CLI_OK;
}

int cli_record_windows(const struct cli_options *options, enum cli_stream stream)
{
	struct watcher watcher = { .options = *options, .typed = options };
	sigset_t signals;
	int status, fd;

	watcher.options.query = (struct kspan_query){ 0 };
	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	if (fd < 0)
		return cli_fail_errno("watch signals", -errno);

	status = check_names(options, &watcher.is_to_stream);
	watcher.options.output = watcher.is_to_stream ? options->output : "/dev/null";
	status = status ?: cli_run_prepare(&watcher.run, &watcher.options, stream);
	if (!status) {
		watcher.run.wake_fd = fd;
		status = cli_run_finish(&watcher.run, watch(&watcher));
	}
	kspan_triggers_clear(&watcher.triggers);
	kspan_recent_close(&watcher.recent);
	close(fd);
	return status;
}
