// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "analysis/flatten.h"
#include "cli/command.h"
#include "cli/commands/top_terminal.h"
#include "cli/message.h"
#include "cli/run.h"
#include "core/duration.h"
#include "core/macros.h"
#include "render/stats_table.h"

struct top {
	struct cli_run run;
	struct kspan_top state;
	struct cli_held_output held;
	struct kspan_summary interval;
	struct kspan_summary total;	/* the run's, with an entry for each row */
	struct kspan_flattener flattener;
	int resize_fd;
	int events_fd;			/* readable on a key, a resize or COMMAND's output */
	bool stale;			/* the screen must be drawn again */
};

static int watch_events(struct top *top)
{
	int fds[] = { STDIN_FILENO, top->held.pipe_fd, -1 };
	sigset_t signals;

	/* While we are stopped, a resize goes to the shell. */
	sigemptyset(&signals);
	sigaddset(&signals, SIGWINCH);
	sigaddset(&signals, SIGCONT);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	top->resize_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	top->events_fd = epoll_create1(EPOLL_CLOEXEC);
	if (top->resize_fd < 0 || top->events_fd < 0)
		return cli_fail_errno("watch the terminal", -errno);

	fds[2] = top->resize_fd;
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		struct epoll_event event = { .events = EPOLLIN, .data.fd = fds[i] };

		if (epoll_ctl(top->events_fd, EPOLL_CTL_ADD, fds[i], &event))
			return cli_fail_errno("watch the terminal", -errno);
	}
	return CLI_OK;
}

static void take_event(struct top *top, const struct epoll_event *event)
{
	struct signalfd_siginfo info;
	int fd = event->data.fd;

	if (fd == top->held.pipe_fd) {
		if (!cli_held_output_drain(&top->held))
			epoll_ctl(top->events_fd, EPOLL_CTL_DEL, fd, NULL);
		return;
	}
	top->stale = true;
	if (fd == top->resize_fd) {
		if (read(fd, &info, sizeof(info)) > 0)
			cli_screen_resize();
	} else if (event->events & (EPOLLHUP | EPOLLERR)) {
		top->state.done = true;
	} else {
		for (int key; !top->state.done && (key = cli_screen_key()) >= 0;)
			kspan_top_press(&top->state, key);
	}
}

/* The screen shows a site's rows as it does sites, and the totals only as of the latest cut. */
static int update(struct top *top)
{
	struct kspan_input *input = &top->run.input;
	struct kspan_summary latest = { 0 };
	int err;

	if (!input->selection.by && !input->from_events)
		return kspan_top_update(&top->state, &top->interval, input->interval.duration);
	kspan_summary_clear(&top->total);
	top->state.total = &top->total;
	err = kspan_flatten(&top->flattener, &input->summary, &top->total) ?:
	      kspan_flatten(&top->flattener, &top->interval, &latest);
	kspan_summary_clear(&top->interval);
	return kspan_top_update(&top->state, &latest, input->interval.duration) ?: err;
}

static int take(void *self, const struct kspan_event *event)
{
	struct top *top = self;
	int err;

	if (event->type != KSPAN_EVENT_CUT)
		return kspan_input_tally(&top->run.input, &top->interval, event);
	top->stale = true;
	err = update(top);
	top->interval.by = top->run.options->by;
	top->interval.query = &top->run.options->query;
	return err;
}

static int repaint(struct top *top)
{
	struct kspan_frame frame;

	cli_screen_measure(&frame);
	if (kspan_top_render(&top->state, top->run.view.clock, &frame))
		return -ENOMEM;
	cli_screen_draw(&frame);
	free(frame.text);
	top->stale = false;
	return 0;
}

/* Keys wait while a cut is under way, so that the screen cannot change once it has been paused. */
static int attend_to_terminal(void *self)
{
	struct epoll_event events[3];
	struct top *top = self;
	struct cli_run *run = &top->run;
	int len = 0;

	if (run->state == CLI_RUN_GOING && !cli_run_is_cutting(run) && run->input.nr_cuts)
		len = epoll_wait(top->events_fd, events, ARRAY_SIZE(events), 0);
	for (int i = 0; i < len; i++)
		take_event(top, &events[i]);

	/* A pause makes no cuts, so the interval after it covers all of it. */
	run->is_paused = top->state.paused;
	if (top->state.done)
		cli_run_end(run);
	if (run->state != CLI_RUN_GOING) {
		cli_screen_close();
		return CLI_BACKLOG_NONE;
	}
	return top->stale ? repaint(top) : CLI_BACKLOG_NONE;
}

static int show(struct top *top)
{
	struct cli_run *run = &top->run;
	int status = watch_events(top) ?: cli_screen_open();

	run->cut_every_ns = run->cut_every_ns ?: KSPAN_NS_PER_S;
	run->next_cut_ns = 0;
	run->wake_fd = top->events_fd;
	run->work = attend_to_terminal;
	run->self = top;
	kspan_input_add(&run->input, (struct kspan_listener){ .self = top, .take = take });
	if (!status)
		status = cli_run_measure(run);

	cli_screen_close();
	kspan_top_clear(&top->state);
	kspan_summary_clear(&top->interval);
	kspan_summary_clear(&top->total);
	kspan_flattener_clear(&top->flattener);
	if (top->events_fd >= 0)
		close(top->events_fd);
	if (top->resize_fd >= 0)
		close(top->resize_fd);
	return status;
}

/* The run's own output was opened while standard output was being held back. */
static int print_total(const struct cli_run *run)
{
	const struct kspan_result total = kspan_result_of(&run->input);
	struct cli_output output;
	struct kspan_view view;

	if (cli_output_open(&output, NULL))
		return CLI_FAILED;
	view = cli_output_view(&output, run->options, run->view.clock);
	kspan_result_render(&view, &total);
	return cli_output_close(&output, CLI_OK);
}

static int run_top(const struct cli_options *options)
{
	struct top top = {
		.state = { .total = &top.run.input.summary, .sort = options->sort },
		.interval = { .by = options->by, .query = &options->query },
	};
	int status;

	if (cli_screen_check() || cli_held_output_open(&top.held))
		return CLI_FAILED;
	status = cli_run_start(&top.run, options,
			       cli_query_needs_spans(options) ? CLI_STREAM_SPANS : CLI_STREAM_NONE);
	if (status) {
		cli_held_output_close(&top.held);
		return status;
	}

	cli_held_output_reclaim(&top.held);
	status = show(&top);
	cli_held_output_close(&top.held);
	return cli_run_finish(&top.run, status ? status : print_total(&top.run));
}

const struct cli_command cli_top = {
	.name = "top",
	.run = run_top,
	.operands = CLI_RUN,
	.options = CLI_RUNNING "interval/top sort by/show where all ",
	.summary = "Watch the statistics live",
	.about = "Press ? for the keys that sort, filter, pause and open a histogram.\n",
	.examples = "  kspan top\n"
		    "  kspan top nvme -i 500ms --sort p99\n"
		    "  kspan top nvme:request --by dev,op\n",
};
