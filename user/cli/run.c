// SPDX-License-Identifier: GPL-2.0
/*
 * Each turn of the loop lets the command do some work, sleeps until something is due, and then
 * begins a cut or collects one. The signals that end a run are read from a signalfd in that sleep,
 * so no handler interrupts the reading or the output.
 */
#include "cli/run.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/describe.h"
#include "cli/message.h"
#include "core/duration.h"
#include "source/axis.h"

#define LONGEST_SLEEP_NS	(3600 * KSPAN_NS_PER_S)
#define BACKLOG_SLEEP_NS	(25 * KSPAN_NS_PER_MS)

/* sudo and timeout may deliver one signal twice, within this time. */
#define ECHO_NS			(200 * KSPAN_NS_PER_MS)

/* A cut waits for a grace period. Only shorter intervals are worth disturbing other CPUs for. */
#define HURRY_BELOW_NS		(100 * KSPAN_NS_PER_MS)

int64_t cli_run_elapsed_ns(const struct cli_run *run)
{
	return (int64_t)kspan_monotonic_ns(CLOCK_MONOTONIC) - run->begin_ns;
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
	run->output.stop_fd = run->stop_fd;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	run->child_fd = watch(&signals);
	return run->stop_fd < 0 || run->child_fd < 0 ? cli_fail_errno("watch signals", -errno) :
						       CLI_OK;
}

static int release(struct cli_run *run, int status)
{
	cli_feeds_close(&run->feeds);
	status = cli_output_close(&run->output, status);
	if (run->stop_fd >= 0)
		close(run->stop_fd);
	if (run->child_fd >= 0)
		close(run->child_fd);
	cli_child_destroy(&run->child);
	kspan_input_close(&run->input);
	return status;
}

int cli_run_prepare(struct cli_run *run, const struct cli_options *options, enum cli_stream stream)
{
	const struct kspan_selection selection = cli_options_selection(options);
	struct kspan_source *source = &run->feeds.live.source;
	int status;

	*run = (struct cli_run){
		.options = options,
		.feeds.live.streams = stream != CLI_STREAM_NONE,
		.cut_every_ns = options->interval_ps / KSPAN_PS_PER_NS,
		.next_cut_ns = -1,
		.wake_fd = -1,
	};
	source->info.filter = options->filter;
	source->info.stats_only = stream == CLI_STREAM_NONE;
	source->info.has_sched = stream == CLI_STREAM_SCHED;

	status = cli_output_open(&run->output, options);
	if (status)
		return status;
	status = watch_signals(run) ?: cli_feeds_start(&run->feeds, options, stream);
	run->begin_ns = (int64_t)kspan_monotonic_ns(CLOCK_MONOTONIC);
	if (status)
		return release(run, status);

	cli_describe(&source->info, options->command, 0);
	/* The feeds have done the selecting. */
	kspan_input_open(&run->input, source, &selection);
	run->view = cli_output_view(&run->output, options, &source->info.clock);
	run->warned_clock = source->info.clock;
	return CLI_OK;
}

int cli_run_launch(struct cli_run *run)
{
	const struct cli_options *options = run->options;
	const bool is_for_people = options->format == KSPAN_FORMAT_TEXT &&
				   !cli_options_has(options, "output/record tap ");

	run->child.stdout_to_stderr = run->output.is_stdout && !is_for_people;
	if (!options->command && !options->duration_ps && isatty(STDERR_FILENO))
		cli_note("measuring until %sCtrl-C",
			 cli_options_has(options, "last when ") ? "a trigger or " : "");
	return options->command ? cli_child_start(&run->child, options->command) : CLI_OK;
}

int cli_run_start(struct cli_run *run, const struct cli_options *options, enum cli_stream stream)
{
	int status = cli_run_prepare(run, options, stream);

	if (status)
		return status;
	status = cli_output_begin_run(&run->output) ?: cli_run_launch(run);
	return status ? release(run, status) : CLI_OK;
}

void cli_run_end(struct cli_run *run)
{
	if (run->state == CLI_RUN_GOING)
		run->state = CLI_RUN_CUT_SHORT;
}

static void take_signal(struct cli_run *run)
{
	struct signalfd_siginfo info;

	if (read(run->stop_fd, &info, sizeof(info)) != sizeof(info))
		return;
	if (run->state != CLI_RUN_GOING && info.ssi_signo == SIGINT &&
	    (!run->stop_signal || cli_run_elapsed_ns(run) - run->signalled_ns > ECHO_NS))
		run->is_hurried = true;
	if (!run->stop_signal) {
		run->stop_signal = (int)info.ssi_signo;
		run->signalled_ns = cli_run_elapsed_ns(run);
		run->output.stopping = true;
	}
}

bool cli_run_is_hurried(struct cli_run *run)
{
	if (run->state != CLI_RUN_GOING)
		take_signal(run);
	return run->is_hurried;
}

/* Sleeps for at most @length_ns, and notes whatever ends the run. */
static void sleep_once(struct cli_run *run, int stream_fd, int64_t length_ns)
{
	bool is_cutting = run->feeds.live.cut == KSPAN_CUT_WAITING;
	bool is_going = run->state == CLI_RUN_GOING;
	enum { STOP, OUTPUT, CHILD };
	struct pollfd fds[] = {
		[STOP] = { .fd = run->stop_fd, .events = POLLIN },
		/* Asked for no event, a pipe still tells when its reader has left. */
		[OUTPUT] = { .fd = run->output.is_pipe && is_going ? run->output.to.fd : -1 },
		[CHILD] = { .fd = is_going ? run->child_fd : -1, .events = POLLIN },
		{ .fd = stream_fd, .events = POLLIN },
		{ .fd = is_cutting ? run->feeds.live.done_fd : -1, .events = POLLIN },
		{ .fd = is_going && !is_cutting ? run->wake_fd : -1, .events = POLLIN },
	};
	struct timespec length = { 0 };
	struct signalfd_siginfo info;

	if (length_ns > LONGEST_SLEEP_NS)
		length_ns = LONGEST_SLEEP_NS;
	if (length_ns > 0)
		length =
			(struct timespec){ length_ns / KSPAN_NS_PER_S, length_ns % KSPAN_NS_PER_S };
	if (ppoll(fds, ARRAY_SIZE(fds), &length, NULL) <= 0)
		return;

	if (fds[STOP].revents)
		take_signal(run);
	if (fds[OUTPUT].revents)
		run->output.err = -EPIPE;

	/* These come first, since COMMAND may have died of the same cause, which is no failure. */
	if (fds[STOP].revents || fds[OUTPUT].revents)
		cli_run_end(run);
	else if (fds[CHILD].revents && read(run->child_fd, &info, sizeof(info)) > 0 &&
		 cli_child_has_exited(&run->child))
		run->state = CLI_RUN_COMMAND_EXITED;
}

static int64_t earlier(int64_t a_ns, int64_t b_ns)
{
	return a_ns < b_ns ? a_ns : b_ns;
}

static int64_t end_ns(const struct cli_run *run)
{
	int64_t duration_ps = run->options->duration_ps;

	return duration_ps && run->state == CLI_RUN_GOING ? duration_ps / KSPAN_PS_PER_NS :
							    KSPAN_NEVER;
}

/* Cuts are on a fixed grid, so a slow cut makes one interval longer and shifts no other. */
static int64_t cut_due_ns(struct cli_run *run, int64_t now_ns)
{
	if (cli_run_is_cutting(run) || kspan_live_has_stopped(&run->feeds.live))
		return KSPAN_NEVER;
	if (run->state != CLI_RUN_GOING)
		return 0;
	if (!run->cut_every_ns || run->is_paused)
		return KSPAN_NEVER;
	if (run->next_cut_ns < 0)
		run->next_cut_ns = (now_ns / run->cut_every_ns + 1) * run->cut_every_ns;
	return run->next_cut_ns;
}

static void end_child(struct cli_run *run)
{
	if (run->state == CLI_RUN_COMMAND_EXITED || run->ended_child)
		return;
	run->ended_child = true;
	cli_child_end(&run->child, run->stop_signal == SIGINT);
}

static void warn_of_clock(struct cli_run *run)
{
	const struct kspan_clock *now = &run->input.info->clock, *was = &run->warned_clock;
	uint32_t news = now->flags & ~was->flags;

	if (news & KSPAN_CLOCK_MEASURED)
		cli_warn("the counter runs at %" PRIu64 " Hz, and not at the %" PRIu64 " that the kernel states; the total uses the true rate, and clock=raw puts all else right",
			 now->hz, was->hz);
	else if (now->hz != was->hz)
		cli_warn("the kernel refined the clock from %" PRIu64 " to %" PRIu64 " Hz during the run; what was printed before then used the old figure",
			 was->hz, now->hz);
	if (news & KSPAN_CLOCK_UNSTEADY)
		cli_warn("the counter did not keep time with the kernel's clock during the run; if that happens again, reload kspan with clock=raw");
	if (news & KSPAN_CLOCK_UNSTABLE && now->source == KSPAN_CLOCK_SOURCE_CYCLES)
		cli_warn("the counter turned unstable during the run; reload kspan with clock=raw");
	run->warned_clock = *now;
}

/* All that happens between two stretches of reading. Returns 0 or a negative errno. */
static int take_turn(struct cli_run *run)
{
	int backlog = run->work ? run->work(run->self) : CLI_BACKLOG_NONE, fd, err;
	struct kspan_live *live = &run->feeds.live;
	int64_t now_ns, length_ns = kspan_live_patience_ns(live, &fd);

	if (backlog < 0)
		return backlog;
	warn_of_clock(run);
	if (!cli_output_flush(&run->output))
		cli_run_end(run);

	if (backlog == CLI_BACKLOG_NOW || run->wants_turn)
		length_ns = 0;
	else if (backlog == CLI_BACKLOG_LATER)
		length_ns = earlier(length_ns, BACKLOG_SLEEP_NS);
	run->wants_turn = false;

	now_ns = cli_run_elapsed_ns(run);
	sleep_once(run, fd,
		   earlier(length_ns, earlier(end_ns(run), cut_due_ns(run, now_ns)) - now_ns));
	now_ns = cli_run_elapsed_ns(run);
	if (now_ns >= end_ns(run))
		cli_run_end(run);

	if (now_ns >= cut_due_ns(run, now_ns)) {
		bool hurries = run->cut_every_ns && run->cut_every_ns < HURRY_BELOW_NS;

		run->next_cut_ns = -1;
		return kspan_live_cut(live, (hurries ? KSPAN_SNAPSHOT_HURRY : 0) |
				      (run->lists_pending ? KSPAN_SNAPSHOT_PENDING : 0) |
				      (run->state != CLI_RUN_GOING ? KSPAN_SNAPSHOT_STOP : 0));
	}

	/* COMMAND goes before any results are printed, so that it cannot write over them. */
	err = kspan_live_collect(live, false);
	if (kspan_live_has_stopped(live))
		end_child(run);
	return err;
}

int cli_run_measure(struct cli_run *run)
{
	for (;;) {
		int err = kspan_input_step(&run->input);

		if (!err)
			break;
		if (err == -EAGAIN ||
		    (err > 0 && run->wants_turn && run->feeds.live.cut != KSPAN_CUT_GIVING))
			err = take_turn(run);
		if (err < 0)
			return cli_fail_errno("read the run", err);
	}

	warn_of_clock(run);
	end_child(run);
	if (kspan_input_read(&run->input) || kspan_input_finish(&run->input))
		return cli_fail_errno("analyse the run", -ENOMEM);
	return CLI_OK;
}

static int judge_losses(struct cli_run *run)
{
	uint64_t spans = run->input.from_events ? run->input.lost :
						  kspan_summary_spans(&run->input.summary).lost;
	uint64_t lines = kspan_summary_lines(&run->input.summary).lost;
	char also[64] = "";

	if ((!spans && !lines) || !cli_output_flush(&run->output))
		return CLI_OK;
	if (lines)
		snprintf(also, sizeof(also), ", and %" PRIu64 " of the log lines", lines);
	cli_warn("the stream lost %" PRIu64 " of the spans, which the totals %s%s; %s",
		 spans, run->input.from_events ? "may lack" : "still count", also,
		 run->feeds.has_module ?
		 "select fewer sites, use --sample, or raise /sys/module/kspan/parameters/ring_kb" :
		 "probe fewer functions, or use --sample or --slower-than");
	return run->options->strict ? CLI_GATE : CLI_OK;
}

int cli_run_finish(struct cli_run *run, int status)
{
	int command = CLI_OK;

	if (status != CLI_FAILED && status != CLI_USAGE && run->feeds.live.streams)
		status = judge_losses(run) ?: status;
	end_child(run);
	cli_child_await_helpers(&run->child, run->stop_fd);
	if (status == CLI_USAGE)
		return release(run, status);
	if (cli_output_flush(&run->output) && status != CLI_FAILED)
		cli_query_warn(run->options);
	if (run->state == CLI_RUN_COMMAND_EXITED)
		command = cli_child_verdict(&run->child);

	if (status != CLI_FAILED &&
	    cli_feeds_judge(&run->feeds, run->options, &run->input.summary)) {
		run->output.is_worthless = !run->input.summary.nr_entries;
		status = CLI_FAILED;
	}
	return release(run, status ? status : command);
}
