// SPDX-License-Identifier: GPL-2.0
/*
 * The total is the input's own summary. With -i, this also prints each interval at its CUT.
 *
 * A breakdown by value, size, context or task is made from spans, and must add up to its interval's
 * counts. Which side of a cut a span was counted on is known only from those counts, so the spans
 * that come while a cut is under way are held until it is done.
 */
#include <errno.h>
#include <stdlib.h>

#include "cli/budget.h"
#include "cli/command.h"
#include "cli/message.h"
#include "cli/run.h"
#include "render/stats_table.h"

/* With this many spans held, which is 128 MiB, it is better to wait for the cut. */
#define MAX_HELD_SPANS ((size_t)1 << 20)

struct intervals {
	struct cli_run *run;
	struct kspan_summary counts;
	struct kspan_breakdown spans;
	struct kspan_event *held;
	size_t nr_held;
	size_t held_room;
};

static struct kspan_breakdown new_breakdown(const struct cli_options *options)
{
	return (struct kspan_breakdown){ options->by, options->sort, .of_interval = true };
}

static int hold(struct intervals *intervals, const struct kspan_event *event)
{
	struct kspan_event *held = kspan_array_grow(intervals->held, intervals->nr_held,
						    &intervals->held_room, sizeof(*held));

	if (!held)
		return -ENOMEM;
	intervals->held = held;
	held[intervals->nr_held++] = *event;
	if (intervals->nr_held < MAX_HELD_SPANS)
		return 0;
	return kspan_live_collect(&intervals->run->feeds.live, true);
}

static int print_interval(struct intervals *intervals)
{
	const struct kspan_input *input = &intervals->run->input;
	struct kspan_breakdown next = new_breakdown(intervals->run->options);
	const struct kspan_result result = {
		.kind = KSPAN_RESULT_INTERVAL,
		.summary = &intervals->counts,
		.when = input->interval,
		.filter = input->info->filter,
		.from_events = input->from_events,
		.continues = input->nr_cuts > 1,
	};
	enum kspan_group_by by = intervals->counts.by;
	int err = 0;

	for (size_t i = 0; i < intervals->nr_held && !err; i++) {
		const struct kspan_event *event = &intervals->held[i];
		bool is_in = kspan_breakdown_awaits(&intervals->spans, &intervals->counts,
						    &event->span);

		err = kspan_breakdown_add(is_in ? &intervals->spans : &next, event);
	}
	if (!err)
		err = kspan_breakdown_apply(&intervals->spans, &intervals->counts);
	if (!err) {
		kspan_summary_order(&intervals->counts, input->selection.ordering);
		kspan_result_render(&intervals->run->view, &result);
	}

	kspan_summary_clear(&intervals->counts);
	kspan_breakdown_clear(&intervals->spans);
	intervals->counts.by = by;
	intervals->spans = next;
	intervals->nr_held = 0;
	return err;
}

static int take(void *self, const struct kspan_event *event)
{
	struct intervals *intervals = self;
	const struct kspan_input *input = &intervals->run->input;
	int err;

	if (event->type == KSPAN_EVENT_CUT)
		return print_interval(intervals);
	err = kspan_input_tally(input, &intervals->counts, event);
	if (err || event->type != KSPAN_EVENT_SPAN || !kspan_input_wants(input, event))
		return err;
	if (cli_run_is_cutting(intervals->run) && !input->from_events)
		return hold(intervals, event);
	return kspan_breakdown_add(&intervals->spans, event);
}

static int run_stat(const struct cli_options *options)
{
	bool streams = cli_query_needs_spans(options);
	struct cli_run run;
	struct intervals intervals = {
		.run = &run,
		.counts.by = kspan_group_by_needs_spans(options->by) ? KSPAN_BY_CPU : options->by,
		.counts.query = &options->query,
		.spans = new_breakdown(options),
	};
	int status;

	if (!streams && cli_options_has(options, "slower-than sample "))
		return cli_usage("stat counts every span, so --slower-than and --sample would change nothing; leave them out, add --by value, context, task or bytes, or use 'kspan log'");
	status = cli_run_start(&run, options, streams ? CLI_STREAM_SPANS : CLI_STREAM_NONE);
	if (status)
		return status;

	if (options->interval_ps)
		kspan_input_add(&run.input, (struct kspan_listener){
			.self = &intervals, .take = take
		});
	status = cli_run_measure(&run);
	if (!status) {
		struct kspan_result total = kspan_result_of(&run.input);

		total.continues = options->interval_ps;
		status = cli_print_judged(options, &run.view, &total);
	}

	kspan_summary_clear(&intervals.counts);
	kspan_breakdown_clear(&intervals.spans);
	free(intervals.held);
	return cli_run_finish(&run, status);
}

const struct cli_command cli_stat = {
	.name = "stat",
	.run = run_stat,
	.operands = CLI_RUN,
	.options = CLI_RUNNING CLI_TABULATING CLI_WRITING
		   "where interval slower-than sample strict budget tap json csv ",
	.summary = "Measure a run, then print a table of statistics",
	.about = "Count, total, min and max are exact, and percentiles are within 1.6%.\n"
		 "Only --by value, context, task and bytes, and --where task and context, use\n"
		 "the stream, and take its filters.\n",
	.examples = "  kspan stat nvme -- fio job.fio\n"
		    "  kspan stat 'nvme:*irq*' -d 10s --hist\n"
		    "  kspan stat nvme:request --by dev,op -d 10s\n"
		    "  kspan stat mydrv -- insmod mydrv.ko\n"
		    "  kspan stat mydrv --budget 'mydrv:irq p99<50us' --tap -- ./test.sh\n"
		    "  kspan stat -i 1s --by cpu --csv -o times.csv\n",
};
