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

int cli_explainer_finish(struct cli_input *input, void *self)
{
	const struct kspan_summary *summary = cli_input_result(input).summary;
	struct cli_explainer *explainer = self;
	uint64_t offered = 0;
	int err = 0;

	for (size_t i = 0; i < summary->nr_entries && !err; i++) {
		struct kspan_slowest *slowest =
			kspan_idmap_get(&explainer->slowest, summary->entries[i]->site->id);

		if (!slowest)
			continue;
		offered += slowest->offered;
		err = kspan_slowest_choose(slowest);
		for (size_t rank = 0; rank < slowest->nr_spans && !err; rank++)
			err = kspan_why_pick(&explainer->why, &slowest->spans[rank].span);
	}
	if (input->facts->filter.has_threshold)
		explainer->left_out = offered - explainer->why.nr_spans;
	return err ? cli_fail_errno("choose the slowest spans", err) :
		     cli_explain(input, &explainer->why);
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
