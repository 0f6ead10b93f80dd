// SPDX-License-Identifier: GPL-2.0
#include "cli/follow.h"

#include <errno.h>
#include <inttypes.h>

#include "cli/message.h"

#define BATCH_EVENTS	256
#define FEW_EVENTS	16
#define GATHER_NS	CLI_NS_PER_MS
#define RIPEN_NS	(25 * CLI_NS_PER_MS)
#define PROBES_NS	(10 * CLI_NS_PER_MS)	/* between looks, since probes wake nobody */

/*
 * A pass is the work between two looks at signals and the time. Reading is far
 * the cheaper part and comes first, so that a burst waits here and not in a ring.
 */
#define PASS_EVENTS	(64 * BATCH_EVENTS)

int cli_follow_open(struct cli_follower *follower, struct cli_run *run, struct cli_sink sink)
{
	*follower = (struct cli_follower){
		.run = run,
		.sink = sink,
		.mark = run->began.cycles,
	};
	if (!cli_run_has_module(run))
		return CLI_OK;
	follower->stream = kspan_stream_open(run->context.device.fd);
	return follower->stream ? CLI_OK : cli_fail_errno("read the stream", -ENOMEM);
}

void cli_follow_close(struct cli_follower *follower)
{
	kspan_stream_close(follower->stream);
	follower->stream = NULL;
}

/* Takes the probes' spans up to @mark, and perhaps more; or all, if that is NULL. */
static int take_probed(struct cli_follower *follower, const uint64_t *mark)
{
	struct kspan_probes *probes = follower->run->probes;
	struct kspan_event events[BATCH_EVENTS];
	int backlog = CLI_BACKLOG_NONE, len = 0;
	bool passed = false;

	while (probes && !passed && (len = kspan_probes_read(probes, events, BATCH_EVENTS)) > 0) {
		for (int i = 0; i < len; i++) {
			int result = follower->sink.take(follower->sink.self, &events[i]);

			if (result < 0)
				return result;
			if (result > backlog)
				backlog = result;
		}
		passed = mark && events[0].type == KSPAN_EVENT_SPAN &&
			 (int64_t)(kspan_span_end(&events[0].span) - *mark) > 0;
	}
	return len < 0 ? len : backlog;
}

static int take_mark(struct cli_follower *follower, const struct kspan_event *event)
{
	int backlog = take_probed(follower, &event->mark);
	int result = backlog < 0 ? backlog : follower->sink.take(follower->sink.self, event);

	if (result < 0)
		return result;
	follower->mark = event->mark;
	return result > backlog ? result : backlog;
}

static int take_batch(struct cli_follower *follower, const struct kspan_event *events, int len)
{
	const struct kspan_event *end = events + len;
	const struct cli_sink *sink = &follower->sink;
	int backlog = CLI_BACKLOG_NONE;

	while (events < end) {
		const struct kspan_event *first = events++;
		int result;

		if (first->type == KSPAN_EVENT_SPAN && sink->take_spans) {
			while (events < end && events->type == KSPAN_EVENT_SPAN)
				events++;
			result = sink->take_spans(sink->self, first, events - first);
		} else if (first->type == KSPAN_EVENT_MARK) {
			result = take_mark(follower, first);
		} else {
			result = sink->take(sink->self, first);
		}
		if (result < 0)
			return result;
		if (result > backlog)
			backlog = result;
	}
	return backlog;
}

static int read_module(struct cli_follower *follower, struct kspan_event *events)
{
	if (follower->stream)
		return kspan_stream_read(follower->stream, events, BATCH_EVENTS);
	return follower->run->stopped ? 0 : -EAGAIN;
}

static int take_ready(struct cli_follower *follower)
{
	struct kspan_event events[BATCH_EVENTS];
	struct kspan_anchor before;
	int result = cli_run_anchor(follower->run, &before);

	if (!result && follower->run->probes)
		kspan_probes_anchor(follower->run->probes, &before);
	while (result >= 0 && result != CLI_BACKLOG_NOW && follower->taken < PASS_EVENTS) {
		int len = read_module(follower, events);

		follower->emptied = len == -EAGAIN;
		follower->ended = !len;
		if (follower->emptied) {
			/* The rings are empty, so all that was written before we looked is here. */
			events[0].type = KSPAN_EVENT_MARK;
			events[0].mark = before.cycles;
			return take_batch(follower, events, 1);
		}
		if (len <= 0)
			return len ? len : take_probed(follower, NULL);
		result = take_batch(follower, events, len);
		follower->taken += len;
	}
	return result;
}

static int pass(struct cli_follower *follower)
{
	const struct cli_sink *sink = &follower->sink;
	int result;

	follower->taken = 0;
	result = follower->ended ? 0 : take_ready(follower);
	if (result >= 0)
		result = sink->work ? sink->work(sink->self, follower->ended) : CLI_BACKLOG_NONE;
	if (result < 0)
		return cli_fail_errno("read the stream", result);
	follower->backlog = result;
	return CLI_OK;
}

static bool wait_for_more(struct cli_follower *follower, int64_t until_ns)
{
	int64_t now_ns = cli_run_elapsed_ns(follower->run), wake_ns = CLI_NEVER;
	int fd = -1;

	if (!follower->emptied || follower->backlog == CLI_BACKLOG_NOW) {
		wake_ns = now_ns;
	} else if (follower->taken && follower->taken < FEW_EVENTS) {
		/* One record makes the stream readable, so a trickle would have us spin. */
		wake_ns = now_ns + GATHER_NS;
	} else {
		fd = follower->stream ? follower->run->context.device.fd : -1;
		if (follower->run->probes)
			wake_ns = now_ns + PROBES_NS;
		else if (follower->backlog == CLI_BACKLOG_LATER)
			wake_ns = now_ns + RIPEN_NS;
	}
	return cli_run_wait(follower->run, fd, wake_ns < until_ns ? wake_ns : until_ns);
}

int cli_follow_until(struct cli_follower *follower, int64_t until_ns)
{
	int status;

	do {
		status = pass(follower);
	} while (!status && wait_for_more(follower, until_ns) &&
		 cli_run_elapsed_ns(follower->run) < until_ns);
	return status;
}

int cli_follow_catch_up(struct cli_follower *follower)
{
	struct kspan_anchor now;
	int status, err = cli_run_anchor(follower->run, &now);

	if (err)
		return cli_fail_errno("read the stream", err);
	do {
		status = pass(follower);
	} while (!status && !follower->emptied && !follower->ended &&
		 (int64_t)(follower->mark - now.cycles) < 0);
	return status;
}

int cli_follow_drain(struct cli_follower *follower)
{
	int status = CLI_OK;

	while (!status && (!follower->ended || follower->backlog != CLI_BACKLOG_NONE) &&
	       cli_output_flush(&follower->run->context.output))
		status = pass(follower);
	return status;
}

int cli_follow_judge(const struct cli_follower *follower)
{
	static const char for_sites[] =
		"select fewer sites, use --sample, or raise /sys/module/kspan/parameters/ring_kb";
	static const char for_probes[] = "probe fewer functions, or use --sample or --slower-than";
	struct cli_run *run = follower->run;
	uint64_t spans = kspan_summary_spans(&run->total).lost;
	uint64_t lines = kspan_summary_lines(&run->total).lost;
	char also[64] = "";

	if ((!spans && !lines) || !cli_output_flush(&run->context.output))
		return CLI_OK;
	if (lines)
		snprintf(also, sizeof(also), ", and %" PRIu64 " of the log lines", lines);
	cli_warn("the stream lost %" PRIu64 " of the spans, which the totals still count%s; %s",
		 spans, also, cli_run_has_module(run) ? for_sites : for_probes);
	return run->context.options->strict ? CLI_GATE : CLI_OK;
}
