// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cli/commands/report.h"
#include "cli/explain.h"
#include "cli/message.h"
#include "cli/nesting.h"
#include "cli/spool.h"
#include "render/slowest.h"

struct inquiry {
	struct cli_chooser chooser;
	struct kspan_why why;
};

static int choose(void *self, const struct kspan_event *event)
{
	struct inquiry *inquiry = self;
	int err = kspan_why_learn(&inquiry->why, event);

	return err ? err : cli_nesting_choose(&inquiry->chooser, event);
}

static int look_inside(struct cli_input *input, void *self)
{
	struct inquiry *inquiry = self;
	const struct kspan_slowest *slowest = inquiry->chooser.slowest;
	int status = cli_nesting_slowest(&inquiry->chooser);

	if (status || !input->facts->has_sched)
		return status;
	for (size_t i = 0; i < slowest->nr_spans; i++)
		if (kspan_why_pick(&inquiry->why, &slowest->spans[i].span))
			return cli_fail_errno("explain the spans", -ENOMEM);
	return cli_explain(input, &inquiry->why);
}

int cli_report_slowest(struct cli_report *report)
{
	struct cli_input *input = &report->input;
	struct kspan_slowest slowest = { .limit = input->options->slowest };
	struct inquiry inquiry = {
		.chooser = { .input = input, .slowest = &slowest },
		.why.origin = input->facts->begin.cycles,
	};
	int status;

	if (report->view.format == KSPAN_FORMAT_CSV)
		return cli_usage("--slowest has no CSV; use --json, or 'kspan export'");
	status = cli_input_need_events(input, "--slowest");
	if (!status)
		status = cli_spool_read(input, choose, look_inside, &inquiry);
	if (!status) {
		const struct kspan_result result = cli_input_result(input);

		kspan_slowest_render(&report->view, &slowest,
				     input->facts->has_sched ? &inquiry.why : NULL, &result);
	}
	kspan_why_clear(&inquiry.why);
	kspan_stacks_clear(&inquiry.chooser.stacks);
	kspan_slowest_clear(&slowest);
	return status;
}
