// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/commands/top_aside.h"
#include "cli/commands/top_screen.h"
#include "cli/message.h"
#include "cli/run.h"
#include "core/array.h"
#include "core/duration.h"

struct top {
	struct cli_run run;
	struct kspan_monitor monitor;
	struct cli_aside aside;
	int resize_fd;
	int events_fd;			/* readable on a key, a resize or COMMAND's output */
	bool stale;			/* the screen */
};

static int watch_events(struct top *top)
{
	int fds[] = { STDIN_FILENO, top->aside.pipe_fd, -1 };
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

	if (fd == top->aside.pipe_fd) {
		if (!cli_aside_drain(&top->aside))
			epoll_ctl(top->events_fd, EPOLL_CTL_DEL, fd, NULL);
		return;
	}
	top->stale = true;
	if (fd == top->resize_fd) {
		if (read(fd, &info, sizeof(info)) > 0)
			cli_screen_resize();
	} else if (event->events & (EPOLLHUP | EPOLLERR)) {
		top->monitor.done = true;
	} else {
		for (int key; !top->monitor.done && (key = cli_screen_key()) >= 0;)
			kspan_monitor_press(&top->monitor, key);
	}
}

static int update(struct top *top)
{
	struct kspan_summary interval = { 0 };
	uint64_t from_cycles = top->run.cut_cycles;
	int status = cli_run_cut(&top->run, &interval);
	const struct kspan_clock *clock = &top->run.context.clock;
	int64_t length_ps = kspan_clock_offset_ps(clock, from_cycles, top->run.cut_cycles);

	if (length_ps < 0)
		length_ps = 0;
	if (!status && kspan_monitor_update(&top->monitor, &interval, length_ps))
		status = cli_fail_errno("read the statistics", -ENOMEM);
	kspan_summary_clear(&interval);
	cli_run_refresh_clock(&top->run);
	top->stale = true;
	return status;
}

static int repaint(struct top *top)
{
	struct kspan_frame frame;

	cli_screen_measure(&frame);
	if (kspan_monitor_render(&top->monitor, &top->run.context.clock, &frame))
		return cli_fail_errno("draw the screen", -ENOMEM);
	cli_screen_draw(&frame);
	free(frame.text);
	top->stale = false;
	return CLI_OK;
}

static int watch(struct top *top)
{
	int64_t interval_ps = top->run.context.options->interval_ps;
	int64_t length_ns = (interval_ps ? interval_ps : KSPAN_PS_PER_S) / KSPAN_PS_PER_NS;
	struct kspan_monitor *monitor = &top->monitor;
	int64_t due_ns = 0;

	while (!monitor->done) {
		struct epoll_event events[3];
		int len;

		/* A pause makes no cuts, so the interval after it covers all of it. */
		if (!monitor->paused && cli_run_elapsed_ns(&top->run) >= due_ns) {
			if (update(top))
				return CLI_FAILED;
			due_ns = (cli_run_elapsed_ns(&top->run) / length_ns + 1) * length_ns;
		}
		if (top->stale && repaint(top))
			return CLI_FAILED;
		if (!cli_run_wait(&top->run, top->events_fd, monitor->paused ? CLI_NEVER : due_ns))
			break;
		len = epoll_wait(top->events_fd, events, ARRAY_SIZE(events), 0);
		for (int i = 0; i < len; i++)
			take_event(top, &events[i]);
	}
	return CLI_OK;
}

static int show(struct top *top)
{
	int status = watch_events(top);

	if (!status)
		status = cli_screen_open();
	if (!status)
		status = watch(top);
	cli_screen_close();
	kspan_monitor_clear(&top->monitor);
	if (top->events_fd >= 0)
		close(top->events_fd);
	if (top->resize_fd >= 0)
		close(top->resize_fd);
	return status;
}

/* The run's own output was opened while standard output was set aside. */
static int print_total(struct cli_run *run)
{
	const struct kspan_result total = cli_run_total(run);
	struct cli_output output;
	struct kspan_view view;

	if (cli_output_open(&output, NULL))
		return CLI_FAILED;
	view = cli_output_view(&output, run->context.options, &run->context.clock);
	kspan_result_render(&view, &total);
	return cli_output_close(&output, CLI_OK);
}

int cli_top(const struct cli_options *options)
{
	struct top top = { .monitor = { .total = &top.run.total, .sort = options->sort } };
	int status = cli_screen_check();

	if (status || cli_aside_open(&top.aside))
		return CLI_FAILED;
	status = cli_run_start(&top.run, options, CLI_STREAM_NONE);
	if (status) {
		cli_aside_close(&top.aside);
		return status;
	}
	cli_aside_reclaim(&top.aside);
	status = show(&top);
	if (!status)
		status = cli_run_stop(&top.run, NULL);
	cli_aside_close(&top.aside);
	if (!status)
		status = print_total(&top.run);
	return cli_run_finish(&top.run, status);
}
