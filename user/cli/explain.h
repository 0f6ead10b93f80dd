/* SPDX-License-Identifier: GPL-2.0 */
/* Picks a capture's slow spans, and joins them with its scheduler's events. */
#ifndef KSPAN_CLI_EXPLAIN_H
#define KSPAN_CLI_EXPLAIN_H

#include "cli/input.h"
#include "core/why.h"

/* Once the spans are picked, in a capture that can be read again. Returns an exit status. */
int cli_explain(struct cli_input *input, struct kspan_why *why);

/* Picks each selected site's slowest. Zeroed but for @input, it is ready. */
struct cli_explainer {
	struct cli_input *input;
	struct kspan_why why;		/* a site's spans are together, slowest first */
	struct kspan_idmap slowest;	/* a struct kspan_slowest for each site */
	struct kspan_stacks stacks;	/* the spans' own */
	uint64_t left_out;		/* spans that were asked for, and are not in @why */
};

/* The two callbacks of cli_spool_read(). */
int cli_explainer_take(void *self, const struct kspan_event *event);
int cli_explainer_finish(struct cli_input *input, void *self);
void cli_explainer_destroy(struct cli_explainer *explainer);

#endif /* KSPAN_CLI_EXPLAIN_H */
