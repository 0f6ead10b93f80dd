// SPDX-License-Identifier: GPL-2.0
#include "cli/run.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/probe.h"
#include "cli/selection.h"
#include "core/array.h"
#include "core/duration.h"
#include "core/record.h"
#include "source/monotonic.h"

#define LONGEST_NAP_NS	(3600 * KSPAN_NS_PER_S)
#define ECHO_NS		(200 * CLI_NS_PER_MS)	/* sudo and timeout may deliver one signal twice */

/* A cut waits for a grace period. Only shorter intervals are worth disturbing other CPUs for. */
#define HURRY_BELOW_PS	(100 * KSPAN_PS_PER_MS)

int64_t cli_run_elapsed_ns(const struct cli_run *run)
{
	return (int64_t)kspan_monotonic_ns(CLOCK_MONOTONIC) - run->begin_ns;
}

int cli_run_anchor(const struct cli_run *run, struct kspan_anchor *now)
{
	if (cli_run_has_module(run))
		return kspan_device_anchor(&run->context.device, now);
	*now = (struct kspan_anchor){ .raw_ns = kspan_monotonic_ns(CLOCK_MONOTONIC_RAW) };
	now->monotonic_ns = kspan_monotonic_ns(CLOCK_MONOTONIC);
	now->cycles = now->monotonic_ns;
	return 0;
}

static int watch(const sigset_t *signals)
{
	sigprocmask(SIG_BLOCK, signals, NULL);
	return signalfd(-1, signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

/*
 * The signals that end a run stay blocked until we exit, so that a second one
 * cannot cut the results short. Blocked, even a SIGINT that a script's "&" has
 * us ignore arrives.
 */
static int watch_signals(struct cli_run *run)
{
	struct sigaction hangup;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	if (sigaction(SIGHUP, NULL, &hangup) || hangup.sa_handler != SIG_IGN)	/* nohup */
		sigaddset(&signals, SIGHUP);
	run->stop_fd = watch(&signals);
	run->context.output.stop_fd = run->stop_fd;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	run->child_fd = watch(&signals);
	return run->stop_fd < 0 || run->child_fd < 0 ? cli_fail_errno("watch signals", -errno) :
						       CLI_OK;
}

static int refuse_busy(struct kspan_device *device)
{
	const char *instead = "use 'kspan stat', which needs it only --by value, context or task";

	if (kspan_device_refresh(device) || !*device->info.stream_comm)
		return cli_fail("the stream is busy; end its reader, or %s", instead);
	if (!device->info.stream_pid)
		return cli_fail("the stream is busy: %s holds it, outside this pid namespace; end that, or %s",
				device->info.stream_comm, instead);
	return cli_fail("the stream is busy: %s (pid %u) holds it; end that, or %s",
			device->info.stream_comm, device->info.stream_pid, instead);
}

static int start_module(struct cli_run *run, enum cli_stream stream)
{
	const struct cli_options *options = run->context.options;
	struct kspan_device *device = &run->context.device;
	struct kspan_start_req start = { 0 };
	int err = 0;

	if (stream != CLI_STREAM_NONE) {
		if (!(device->info.features & KSPAN_FEATURE_STREAM))
			return cli_fail("this kspan module has no stream; use plain 'kspan stat'");
		start.flags = KSPAN_START_STREAM | (options->stacks ? KSPAN_START_STACKS : 0);
		start.min_cycles = kspan_filter_min_cycles(&run->filter, &run->context.clock);
		start.sample = run->filter.sample;
	}
	for (size_t i = 0; i < options->nr_rules && !err; i++) {
		struct kspan_rule rule = options->rules[i];

		if (stream == CLI_STREAM_SPANS)
			rule.log_level = KSPAN_LEVEL_OFF;
		err = kspan_device_select(device, &rule);
	}
	if (!err)
		err = kspan_device_start(device, &start);
	if (err == -EOPNOTSUPP && options->stacks)
		return cli_fail("this kernel cannot take stacks; leave --stack out, or use one with CONFIG_STACKTRACE");
	if (err)
		return err == -EBUSY ? refuse_busy(device) : cli_fail_errno("start the run", err);

	run->began = start.at;
	return CLI_OK;
}

static int start_counting(struct cli_run *run, enum cli_stream stream)
{
	const struct cli_options *options = run->context.options;
	int status = CLI_OK;

	if (stream != CLI_STREAM_NONE)
		run->filter = options->filter;
	if (options->nr_probes)
		status = cli_probe_attach(&run->probes, &run->context,
					  stream != CLI_STREAM_NONE ? &run->filter : NULL);
	if (!status)
		status = cli_run_has_module(run) ? start_module(run, stream) :
						   cli_run_anchor(run, &run->began);
	if (status)
		return status;

	if (run->probes)
		kspan_probes_start(run->probes, &run->began);
	run->begin_ns = (int64_t)kspan_monotonic_ns(CLOCK_MONOTONIC);
	run->cut_cycles = run->began.cycles;
	return CLI_OK;
}

static int warn_of_selection(struct cli_run *run)
{
	const struct cli_options *options = run->context.options;
	struct kspan_summary known = { 0 };
	int status = cli_context_snapshot(&run->context, KSPAN_SNAPSHOT_OF_SITES, &known);

	if (!status) {
		cli_selection_warn(options, &known, KSPAN_SITE_LOADED);
		kspan_summary_keep(&known, options->rules, options->nr_rules);
		run->warned_refused = cli_selection_warn_refused(&run->context.device, &known);
	}
	kspan_summary_clear(&known);
	return status;
}

static int release(struct cli_run *run, int status)
{
	status = cli_context_close(&run->context, status);
	kspan_probes_close(run->probes);
	if (run->stop_fd >= 0)
		close(run->stop_fd);
	if (run->child_fd >= 0)
		close(run->child_fd);
	cli_child_destroy(&run->child);
	kspan_summary_clear(&run->total);
	return status;
}

int cli_run_start(struct cli_run *run, const struct cli_options *options, enum cli_stream stream)
{
	struct cli_output *output = &run->context.output;
	int status;

	*run = (struct cli_run){ .total.split = options->split, .stop_fd = -1, .child_fd = -1 };
	status = cli_context_open(&run->context, options, true);
	if (status)
		return status;

	status = watch_signals(run);
	if (!status)
		status = start_counting(run, stream);
	if (!status && cli_run_has_module(run))
		status = warn_of_selection(run);
	if (!status)
		status = cli_output_begin_run(output);
	if (!status && options->command)
		status = cli_child_start(&run->child, options->command,
					 output->is_stdout && options->format != KSPAN_FORMAT_TEXT);
	if (status)
		return release(run, status);

	if (!options->command && !options->duration_ps && isatty(STDERR_FILENO))
		cli_note("measuring until Ctrl-C");
	return CLI_OK;
}

/* Returns a pending signal that ends the run, or 0. */
static int take_signal(struct cli_run *run)
{
	struct signalfd_siginfo info;

	if (read(run->stop_fd, &info, sizeof(info)) != sizeof(info))
		return 0;
	if (!run->stop_signal) {
		run->stop_signal = (int)info.ssi_signo;
		run->signalled_ns = cli_run_elapsed_ns(run);
		run->context.output.stopping = true;
	}
	return (int)info.ssi_signo;
}

bool cli_run_is_hurried(struct cli_run *run)
{
	bool is_first = !run->stop_signal;

	return take_signal(run) == SIGINT &&
	       (is_first || cli_run_elapsed_ns(run) - run->signalled_ns > ECHO_NS);
}

/* Sleeps once. Returns true if @fd is readable. */
static bool nap(struct cli_run *run, int fd, int64_t length_ns)
{
	struct cli_output *output = &run->context.output;
	enum { STOP, OUTPUT, CHILD, CALLER };
	struct pollfd fds[] = {
		[STOP] = { .fd = run->stop_fd, .events = POLLIN },
		/* Asked for no event, a pipe still tells when its reader has left. */
		[OUTPUT] = { .fd = output->is_pipe ? output->to.fd : -1 },
		[CHILD] = { .fd = run->child_fd, .events = POLLIN },
		[CALLER] = { .fd = fd, .events = POLLIN },
	};
	struct timespec length = { 0 };
	struct signalfd_siginfo info;

	if (length_ns > LONGEST_NAP_NS)
		length_ns = LONGEST_NAP_NS;
	if (length_ns > 0)
		length = (struct timespec){ length_ns / KSPAN_NS_PER_S,
					    length_ns % KSPAN_NS_PER_S };
	if (ppoll(fds, ARRAY_SIZE(fds), &length, NULL) <= 0)
		return false;

	if (fds[STOP].revents)
		take_signal(run);
	if (fds[OUTPUT].revents)
		output->err = -EPIPE;
	/* These come first, since COMMAND may have died of the same cause, which is no failure. */
	if (fds[STOP].revents || fds[OUTPUT].revents)
		run->state = CLI_RUN_CUT_SHORT;
	else if (read(run->child_fd, &info, sizeof(info)) > 0 && cli_child_has_exited(&run->child))
		run->state = CLI_RUN_COMMAND_EXITED;
	return fds[CALLER].revents;
}

bool cli_run_wait(struct cli_run *run, int fd, int64_t until_ns)
{
	int64_t duration_ps = run->context.options->duration_ps;
	int64_t end_ns = duration_ps ? duration_ps / KSPAN_PS_PER_NS : CLI_NEVER;
	int64_t now_ns;
	bool readable;

	if (!cli_output_flush(&run->context.output) && run->state == CLI_RUN_GOING)
		run->state = CLI_RUN_CUT_SHORT;
	if (until_ns > end_ns)
		until_ns = end_ns;

	now_ns = cli_run_elapsed_ns(run);
	while (run->state == CLI_RUN_GOING) {
		readable = nap(run, fd, until_ns - now_ns);
		now_ns = cli_run_elapsed_ns(run);
		if (run->state == CLI_RUN_GOING && now_ns >= end_ns)
			run->state = CLI_RUN_CUT_SHORT;
		if (readable || now_ns >= until_ns)
			break;
	}
	return run->state == CLI_RUN_GOING;
}

static int check_id(void *unused, const struct kspan_event *event)
{
	(void)unused;
	if (event->type == KSPAN_EVENT_SITE && event->site.id >= CLI_FIRST_PROBE_ID)
		return -ERANGE;
	return 0;
}

static int take_snapshot(struct cli_run *run, uint32_t flags, struct kspan_snapshot *snapshot)
{
	int err;

	run->stopped = flags & KSPAN_SNAPSHOT_STOP;
	if (run->probes)
		kspan_probes_turn(run->probes, run->stopped);
	if (cli_run_has_module(run))
		err = kspan_device_snapshot(&run->context.device, KSPAN_SNAPSHOT_OF_RUN, flags,
					    snapshot);
	else
		err = cli_run_anchor(run, &snapshot->at);
	if (err || !run->probes)
		return err;
	err = kspan_records_each(snapshot->records, snapshot->bytes, check_id, NULL);
	return err ? err : kspan_probes_cut(run->probes, snapshot);
}

static int cut(struct cli_run *run, uint32_t flags, struct kspan_summary *interval)
{
	int64_t interval_ps = run->context.options->interval_ps;
	struct kspan_snapshot snapshot = { 0 };
	int err;

	if (interval_ps && interval_ps < HURRY_BELOW_PS)
		flags |= KSPAN_SNAPSHOT_HURRY;
	err = take_snapshot(run, flags, &snapshot);
	if (!err)
		err = kspan_summary_add_records(&run->total, snapshot.records, snapshot.bytes);
	if (!err && interval)
		err = kspan_summary_add_records(interval, snapshot.records, snapshot.bytes);
	if (!err && run->keep)
		err = run->keep(run->keeper, &snapshot);
	free(snapshot.records);
	run->cut_cycles = snapshot.at.cycles;
	return err ? cli_fail_errno("read the statistics", err) : CLI_OK;
}

int cli_run_cut(struct cli_run *run, struct kspan_summary *interval)
{
	return cut(run, 0, interval);
}

static void end_child(struct cli_run *run)
{
	if (run->state == CLI_RUN_COMMAND_EXITED || run->ended_child)
		return;
	run->ended_child = true;
	cli_child_end(&run->child, run->stop_signal == SIGINT);
}

int cli_run_stop(struct cli_run *run, struct kspan_summary *interval)
{
	int status = cut(run, KSPAN_SNAPSHOT_STOP, interval);

	end_child(run);
	return status;
}

struct kspan_timespan cli_run_since(const struct cli_run *run, uint64_t from_cycles)
{
	const struct kspan_clock *clock = &run->context.clock;
	int64_t begin_ps = kspan_clock_offset_ps(clock, run->began.cycles, from_cycles);
	int64_t end_ps = kspan_clock_offset_ps(clock, run->began.cycles, run->cut_cycles);

	/* The readings may be of two CPUs whose counters disagree. */
	begin_ps = begin_ps > 0 ? begin_ps : 0;
	return kspan_timespan_from_ends(begin_ps, end_ps > begin_ps ? end_ps : begin_ps);
}

struct kspan_result cli_run_total(struct cli_run *run)
{
	cli_run_refresh_clock(run);
	kspan_summary_sort(&run->total, run->context.options->sort);
	return (struct kspan_result){
		.kind = KSPAN_RESULT_TOTAL,
		.summary = &run->total,
		.when = cli_run_since(run, run->began.cycles),
		.filter = run->filter,
	};
}

static int judge_selection(struct cli_run *run)
{
	struct kspan_summary known = { 0 };
	int status = cli_context_snapshot(&run->context, KSPAN_SNAPSHOT_OF_SITES, &known);

	if (!status)
		status = cli_selection_require(run->context.options, &run->total, &known);
	if (!run->warned_refused)
		cli_selection_warn_refused(&run->context.device, &run->total);
	kspan_summary_clear(&known);
	return status;
}

int cli_run_finish(struct cli_run *run, int status)
{
	int command = CLI_OK;

	end_child(run);
	cli_output_flush(&run->context.output);
	if (run->state == CLI_RUN_COMMAND_EXITED)
		command = cli_child_verdict(&run->child);
	if (status != CLI_FAILED && cli_run_has_module(run) && judge_selection(run)) {
		run->context.output.is_worthless = !run->total.nr_entries;
		status = CLI_FAILED;
	}
	return release(run, status ? status : command);
}
