// SPDX-License-Identifier: GPL-2.0
#include "cli/explain.h"

#include <errno.h>
#include <stdlib.h>

#include "cli/message.h"
#include "core/slowest.h"

#define USUAL_PER_SITE 10

static int follow(void *why, const struct kspan_event *event)
{
	return kspan_why_follow(why, event);
}

int cli_explain(struct cli_input *input, struct kspan_why *why)
{
	int err = kspan_why_begin(why, input->facts->damage);

	if (!err && cli_input_reread(input, false, follow, why))
		return CLI_FAILED;
	if (!err)
		err = kspan_why_finish(why);
	return err ? cli_fail_errno("explain the spans", err) : CLI_OK;
}

static uint32_t most_per_site(const struct cli_input *input)
{
	if (input->options->slowest)
		return input->options->slowest;
	return input->facts->filter.has_threshold ? CLI_MAX_SLOWEST : USUAL_PER_SITE;
}

static int offer(struct cli_explainer *explainer, const struct kspan_span *span)
{
	struct kspan_slowest *slowest = kspan_idmap_get(&explainer->slowest, span->site);

	if (!slowest) {
		slowest = calloc(1, sizeof(*slowest));
		if (!slowest || kspan_idmap_put(&explainer->slowest, span->site, slowest)) {
			free(slowest);
			return -ENOMEM;
		}
		slowest->limit = most_per_site(explainer->input);
	}
	return kspan_slowest_offer(slowest, span, NULL);
}

int cli_explainer_take(void *self, const struct kspan_event *event)
{
	struct cli_explainer *explainer = self;

	explainer->why.origin = explainer->input->facts->begin.cycles;
	if (event->type == KSPAN_EVENT_STACK)
		return kspan_stacks_add(&explainer->stacks, &event->stack);
	if (event->type == KSPAN_EVENT_SPAN)
		return cli_input_wants(explainer->input, event) ? offer(explainer, &event->span) :
								  0;
	return kspan_why_learn(&explainer->why, event);
}

static struct kspan_slowest *slowest_of(const struct cli_explainer *explainer, size_t entry)
{
	return kspan_idmap_get(&explainer->slowest,
			       explainer->input->summary.entries[entry]->site->id);
}

/* Deals out the room one rank at a time, so that no site loses its slowest to another's tenth. */
static void share_room(const struct cli_explainer *explainer, size_t *quotas)
{
	size_t room = KSPAN_WHY_SPANS, before = 0;

	for (size_t rank = 0; room != before; rank++) {
		before = room;
		for (size_t i = 0; i < explainer->input->summary.nr_entries && room; i++) {
			const struct kspan_slowest *slowest = slowest_of(explainer, i);

			if (slowest && rank < slowest->offered && rank < slowest->limit) {
				quotas[i]++;
				room--;
			}
		}
	}
}

static int pick(struct cli_explainer *explainer, struct kspan_slowest *slowest, size_t quota)
{
	bool wants_all = explainer->input->facts->filter.has_threshold;
	int err = kspan_slowest_choose(slowest);

	explainer->left_out += (wants_all ? slowest->offered : slowest->nr_spans) - quota;
	for (size_t rank = 0; rank < quota && !err; rank++)
		err = kspan_why_pick(&explainer->why, &slowest->spans[rank].span);
	return err;
}

int cli_explainer_finish(struct cli_input *input, void *self)
{
	size_t nr_sites = cli_input_result(input).summary->nr_entries;
	size_t *quotas = calloc(nr_sites + 1, sizeof(*quotas));
	struct cli_explainer *explainer = self;
	int err = quotas ? 0 : -ENOMEM;

	if (!err)
		share_room(explainer, quotas);
	for (size_t i = 0; i < nr_sites && !err; i++)
		if (slowest_of(explainer, i))
			err = pick(explainer, slowest_of(explainer, i), quotas[i]);
	free(quotas);
	if (!err && cli_explain(input, &explainer->why))
		return CLI_FAILED;
	if (!err)
		err = kspan_why_sum(&explainer->why);
	return err ? cli_fail_errno("explain the spans", err) : CLI_OK;
}

static void destroy_slowest(void *slowest)
{
	kspan_slowest_clear(slowest);
	free(slowest);
}

void cli_explainer_destroy(struct cli_explainer *explainer)
{
	kspan_why_clear(&explainer->why);
	kspan_idmap_clear(&explainer->slowest, destroy_slowest);
	kspan_stacks_clear(&explainer->stacks);
}
