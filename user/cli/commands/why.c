// SPDX-License-Identifier: GPL-2.0
/* Which spans are the slowest is known only at the end, so the run is kept, and read back. */
#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include <uapi/kspan_match.h>

#include "cli/command.h"
#include "cli/explain.h"
#include "cli/message.h"
#include "cli/session.h"
#include "render/events.h"
#include "render/prose.h"
#include "render/slowest.h"
#include "render/trust.h"
#include "render/why.h"

#define MAX_MIB 256

static bool has_room(struct cli_session *session)
{
	if (kspan_recorder_bytes(session->recorder) >> 20 < MAX_MIB)
		return true;
	cli_warn("stopping at %d MiB of events; for a longer run, use 'kspan record --why'",
		 MAX_MIB);
	return false;
}

/* How many spans from @first on are of its site. */
static size_t count_alike(const struct kspan_why *why, size_t first)
{
	size_t end = first;

	while (end < why->nr_spans && why->spans[end].span.site == why->spans[first].span.site)
		end++;
	return end - first;
}

static void put_text(const struct kspan_view *view, const struct cli_explainer *explainer)
{
	const struct cli_input *input = explainer->input;
	const struct kspan_why *why = &explainer->why;
	struct kspan_explained sum;

	for (size_t i = 0, rank = 0; i < why->nr_spans; i++) {
		const struct kspan_span *span = &why->spans[i].span;

		rank = i && span->site == why->spans[i - 1].span.site ? rank + 1 : 1;
		kspan_slow_heading(view, input->facts, cli_input_site(input, span->site), span,
				   kspan_stacks_find(&explainer->stacks, span->stack), rank);
		kspan_why_text(view, why, &why->spans[i]);
		fputc('\n', view->out);
	}
	kspan_trust_text(view);
	if (explainer->left_out)
		kspan_prose(view, "Left out: %" PRIu64 " more that passed the threshold.",
			    explainer->left_out);
	if (!why->nr_spans)
		kspan_prose(view, "No span %s.", input->facts->filter.has_threshold ?
			    "was slower than the threshold" : "ended in the run");
	for (size_t i = 0, len; i < why->nr_spans; i += len) {
		len = count_alike(why, i);
		kspan_why_sum(&sum, &why->spans[i], len);
		kspan_why_verdict(view, why, cli_input_site(input, why->spans[i].span.site), &sum,
				  len);
	}
}

static void put_json(const struct kspan_view *view, const struct cli_explainer *explainer)
{
	const struct kspan_result result = cli_input_result(explainer->input);
	const struct kspan_why *why = &explainer->why;
	struct kspan_json json = { .out = view->out };
	struct kspan_explained sum;
	struct kspan_event_row row;

	kspan_event_row_init(&row, result.facts);
	for (size_t i = 0; i < why->nr_spans; i++) {
		const struct kspan_event event = { KSPAN_EVENT_SPAN, .span = why->spans[i].span };

		kspan_json_begin_object(&json, NULL);
		kspan_event_row_set(&row, cli_input_site(explainer->input, event.span.site),
				    &event);
		kspan_table_json_row(&row.table, &json);
		kspan_stack_json(&json, kspan_stacks_find(&explainer->stacks, event.span.stack));
		kspan_why_json(&json, view->clock, why, &why->spans[i]);
		kspan_json_end_object(&json);
	}

	kspan_json_begin_object(&json, NULL);
	kspan_json_string(&json, "type", "summary");
	kspan_json_u64(&json, "left_out", explainer->left_out);
	kspan_json_begin_array(&json, "explained");
	for (size_t i = 0, len; i < why->nr_spans; i += len) {
		len = count_alike(why, i);
		kspan_why_sum(&sum, &why->spans[i], len);
		kspan_json_begin_object(&json, NULL);
		kspan_json_u64(&json, "site", why->spans[i].span.site);
		kspan_json_u64(&json, "count", len);
		kspan_why_json(&json, view->clock, why, &sum);
		kspan_json_end_object(&json);
	}
	kspan_json_end_array(&json);
	kspan_result_json(&json, view, &result);
	kspan_json_end_object(&json);
}

static int explain(struct cli_session *session)
{
	/* The run has done the selecting, and judges the selectors and the losses itself. */
	struct kspan_rule all;
	const char *no_selector = NULL;
	const struct cli_options options = {
		.selectors = &no_selector, .rules = &all, .nr_rules = 1, .from_ps = -1, .to_ps = -1,
		.slowest = session->run.context.options->slowest,
	};
	const struct kspan_view *view = &session->run.context.view;
	struct cli_input input;
	struct cli_explainer explainer = { .input = &input };
	int status;

	kspan_rule_init(&all);
	if (fflush(session->out) || ferror(session->out) || fseek(session->out, 0, SEEK_SET))
		return cli_fail_errno("keep the run's events", -ENOMEM);
	status = cli_input_adopt(&input, &options, dup(fileno(session->out)), "the run");
	if (status)
		return status;
	status = cli_input_read(&input, cli_explainer_take, &explainer);
	if (!status)
		status = cli_explainer_finish(&input, &explainer);
	if (!status)
		(view->format == KSPAN_FORMAT_JSON ? put_json : put_text)(view, &explainer);
	cli_explainer_destroy(&explainer);
	return cli_input_close(&input, status);
}

int cli_why(const struct cli_options *options)
{
	int status, fd = memfd_create("kspan", MFD_CLOEXEC);
	struct cli_session session = { .out = fd < 0 ? NULL : fdopen(fd, "w+"), .save = has_room };
	struct cli_options own = *options;

	if (!session.out)
		return cli_fail_errno("keep the run's events", -errno);
	own.why = true;
	status = cli_session_start(&session, &own);
	if (!status) {
		status = cli_session_measure(&session);
		status = cli_session_finish(&session, status ? status : explain(&session));
	}
	fclose(session.out);
	return status;
}
