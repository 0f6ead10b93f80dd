// SPDX-License-Identifier: GPL-2.0
#include "cli/command.h"
#include "cli/follow.h"
#include "cli/message.h"
#include "core/breakdown.h"
#include "core/duration.h"

struct meter {
	struct cli_run run;
	bool streams;			/* for a breakdown; the rest is idle otherwise */
	struct cli_follower follower;
	struct kspan_breakdown total;
	struct kspan_breakdown current;	/* of the interval that is printed next */
	struct kspan_breakdown next;
	const struct kspan_summary *cut;	/* @current's counts, while its last spans come */
};

static int take(void *self, const struct kspan_event *event)
{
	struct meter *meter = self;
	int err = kspan_breakdown_add(&meter->total, event);

	if (err || event->type != KSPAN_EVENT_SPAN || !meter->run.context.options->interval_ps)
		return err;
	if (meter->cut && !kspan_breakdown_awaits(&meter->current, meter->cut, &event->span))
		return kspan_breakdown_add(&meter->next, event);
	return kspan_breakdown_add(&meter->current, event);
}

static int measure_until(struct meter *meter, int64_t until_ns)
{
	if (meter->streams)
		return cli_follow_until(&meter->follower, until_ns);
	cli_run_wait(&meter->run, -1, until_ns);
	return CLI_OK;
}

static int stop(struct meter *meter, struct kspan_summary *interval)
{
	int status = cli_run_stop(&meter->run, interval);

	return status || !meter->streams ? status : cli_follow_drain(&meter->follower);
}

static int cut(struct meter *meter, struct kspan_summary *interval)
{
	int status = cli_run_cut(&meter->run, interval);

	if (status || !meter->streams)
		return status;
	meter->cut = interval;
	status = cli_follow_catch_up(&meter->follower);
	meter->cut = NULL;
	return status;
}

static int break_down(const struct kspan_breakdown *breakdown, struct kspan_summary *summary)
{
	int err = kspan_breakdown_apply(breakdown, summary);

	return err ? cli_fail_errno("break the statistics down", err) : CLI_OK;
}

static int print_interval(struct meter *meter, bool first)
{
	struct cli_run *run = &meter->run;
	const struct cli_options *options = run->context.options;
	struct kspan_summary interval = {
		.split = meter->streams ? KSPAN_SPLIT_CPU : options->split,
	};
	uint64_t from_cycles = run->cut_cycles;
	int status = run->state == CLI_RUN_GOING ? cut(meter, &interval) : stop(meter, &interval);

	if (!status)
		status = break_down(&meter->current, &interval);
	if (!status) {
		const struct kspan_result result = {
			.kind = KSPAN_RESULT_INTERVAL,
			.summary = &interval,
			.when = cli_run_since(run, from_cycles),
			.filter = run->filter,
			.continues = !first,
		};

		kspan_summary_sort(&interval, options->sort);
		kspan_result_render(&run->context.view, &result);
	}
	kspan_summary_clear(&interval);
	kspan_breakdown_clear(&meter->current);
	meter->current = meter->next;
	meter->next = (struct kspan_breakdown){ .split = options->split, .of_interval = true };
	return status;
}

static int print_intervals(struct meter *meter, int64_t length_ns)
{
	int status = CLI_OK;

	for (bool first = true; meter->run.state == CLI_RUN_GOING && !status; first = false) {
		/* On a fixed grid: a slow cut makes one interval longer, and shifts none. */
		int64_t next_ns = (cli_run_elapsed_ns(&meter->run) / length_ns + 1) * length_ns;

		status = measure_until(meter, next_ns);
		if (!status)
			status = print_interval(meter, first);
	}
	return status;
}

static int print_run(struct meter *meter)
{
	struct cli_run *run = &meter->run;
	int64_t interval_ps = run->context.options->interval_ps;
	struct kspan_result total;
	bool failed;

	if (interval_ps)
		failed = print_intervals(meter, interval_ps / KSPAN_PS_PER_NS);
	else
		failed = measure_until(meter, CLI_NEVER) || stop(meter, NULL);
	if (failed || break_down(&meter->total, &run->total))
		return CLI_FAILED;

	total = cli_run_total(run);
	total.continues = interval_ps;
	kspan_result_render(&run->context.view, &total);
	return meter->streams ? cli_follow_judge(&meter->follower) : CLI_OK;
}

int cli_stat(const struct cli_options *options)
{
	struct meter meter = {
		.streams = kspan_split_needs_spans(options->split),
		.total.split = options->split,
		.current = { .split = options->split, .of_interval = true },
		.next = { .split = options->split, .of_interval = true },
	};
	const struct cli_sink sink = { .take = take, .self = &meter };
	int status = cli_run_start(&meter.run, options,
				   meter.streams ? CLI_STREAM_SPANS : CLI_STREAM_NONE);

	if (status)
		return status;
	if (meter.streams)
		status = cli_follow_open(&meter.follower, &meter.run, sink);
	else if (kspan_filter_thins(&options->filter))
		cli_note("--slower-than and --sample change nothing here, where every span %s",
			 "counts; they thin 'kspan log', and --by value, context or task");
	if (!status)
		status = print_run(&meter);

	cli_follow_close(&meter.follower);
	kspan_breakdown_clear(&meter.total);
	kspan_breakdown_clear(&meter.current);
	return cli_run_finish(&meter.run, status);
}
