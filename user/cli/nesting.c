// SPDX-License-Identifier: GPL-2.0
#include "cli/nesting.h"

#include "cli/message.h"

struct grower {
	struct cli_input *input;
	struct kspan_tree *tree;
};

/* A gap that began before the window may reach into it, or into a span that does. */
static uint64_t lost_by_the_end(const struct cli_input *input, const struct kspan_event *event)
{
	if (event->type != KSPAN_EVENT_LOST || event->lost.is_repeated ||
	    (int64_t)(event->lost.at - input->facts->begin.cycles) > input->to_cycles)
		return 0;
	return event->lost.count;
}

static int grow(void *self, const struct kspan_event *event)
{
	const struct grower *grower = self;
	const struct cli_input *input = grower->input;
	const struct kspan_span *span = &event->span;

	grower->tree->lost += lost_by_the_end(input, event);
	if (event->type != KSPAN_EVENT_SPAN || !cli_input_selects(input, span->site))
		return 0;
	return kspan_tree_add(grower->tree, cli_input_site(input, span->site), span,
			      cli_input_in_window(input, kspan_span_end(span)));
}

/* The statistics also know of a loss at the very end, which no record follows. */
static uint64_t all_lost(const struct cli_input *input, uint64_t in_gaps)
{
	return input->lost > in_gaps ? input->lost : in_gaps;
}

int cli_nesting_tree(struct cli_input *input, struct kspan_tree *tree)
{
	struct grower grower = { input, tree };
	int err;

	if (cli_input_reread(input, true, grow, &grower))
		return CLI_FAILED;
	tree->lost = all_lost(input, tree->lost);
	tree->thinned = kspan_filter_thins(&input->facts->filter);
	err = kspan_tree_finish(tree);
	return err ? cli_fail_errno("nest the spans", err) : CLI_OK;
}

int cli_nesting_choose(void *self, const struct kspan_event *event)
{
	struct cli_chooser *chooser = self;

	chooser->slowest->lost += lost_by_the_end(chooser->input, event);
	if (event->type == KSPAN_EVENT_STACK)
		return kspan_stacks_add(&chooser->stacks, &event->stack);
	if (event->type != KSPAN_EVENT_SPAN || !cli_input_wants(chooser->input, event))
		return 0;
	return kspan_slowest_offer(chooser->slowest, &event->span,
				   kspan_stacks_find(&chooser->stacks, event->span.stack));
}

static int fill(void *self, const struct kspan_event *event)
{
	const struct cli_chooser *chooser = self;
	const struct kspan_site *site = cli_input_site_of(chooser->input, event);

	return site ? kspan_slowest_fill(chooser->slowest, site, event) : 0;
}

int cli_nesting_slowest(struct cli_chooser *chooser)
{
	struct kspan_slowest *slowest = chooser->slowest;
	int err = kspan_slowest_choose(slowest);

	kspan_stacks_clear(&chooser->stacks);
	if (err)
		return cli_fail_errno("choose the slowest spans", err);
	if (cli_input_reread(chooser->input, true, fill, chooser))
		return CLI_FAILED;
	slowest->lost = all_lost(chooser->input, slowest->lost);
	slowest->thinned = kspan_filter_thins(&chooser->input->facts->filter);
	kspan_slowest_finish(slowest);
	return CLI_OK;
}
