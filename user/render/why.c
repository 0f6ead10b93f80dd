// SPDX-License-Identifier: GPL-2.0
#include "render/why.h"

#include <string.h>

#include "render/events.h"
#include "render/figure.h"
#include "render/wrap.h"

static const char *const phrases[KSPAN_NR_SHARES] = {
	"running", "asleep", "waiting for a CPU", "in a hardirq", "in a softirq",
	"spinning on a lock", "unknown",
};

static const char *next_frame(const char *frame)
{
	return frame + strlen(frame) + 1;
}

static int name_len(const char *frame)
{
	return (int)strcspn(frame, "+. ");
}

/* The scheduler's frames and the locks' slow paths do not show why the task slept. */
static bool is_plumbing(const char *frame)
{
	return strstr(frame, "schedule") || strstr(frame, "_lock_slowpath") ||
	       !strncmp(frame, "__", 2);
}

/* The call that a module's code made, or else the first frame that is not the scheduler's. */
static int put_place(char *text, size_t room, const struct kspan_stack *stack)
{
	const char *end = stack->frames + stack->bytes, *callee = NULL, *caller;

	for (caller = stack->frames; caller < end && !strchr(caller, '[');
	     caller = next_frame(caller))
		callee = caller;
	if (caller == end || !callee) {
		for (callee = stack->frames; callee < end && is_plumbing(callee);)
			callee = next_frame(callee);
		caller = callee < end ? next_frame(callee) : end;
	}
	if (caller == end)
		return callee < end ? snprintf(text, room, ", in %.*s", name_len(callee), callee) :
				      0;
	return snprintf(text, room, ", in %.*s from %.*s", name_len(callee), callee,
			name_len(caller), caller);
}

const char *kspan_cause_text(const struct kspan_time_split *why, const struct kspan_cause *cause,
			     char text[KSPAN_CAUSE_BYTES])
{
	static const char *const links[KSPAN_NR_SHARES] = {
		"", ", woken by ", ", preempted by ", ", ", ", ", "", "",
	};
	const struct kspan_stack *stack = kspan_stack_cache_find(&why->stacks, cause->stack);
	int len = snprintf(text, KSPAN_CAUSE_BYTES, "%s", phrases[cause->share]);

	if (stack && stack->bytes)
		len += put_place(text + len, KSPAN_CAUSE_BYTES - len, stack);
	if (*cause->name || cause->is_several)
		len += snprintf(text + len, KSPAN_CAUSE_BYTES - len, "%s%s", links[cause->share],
				cause->is_several ? "several in turn" : cause->name);
	else if (cause->share == KSPAN_SHARE_RUNNABLE)
		len += snprintf(text + len, KSPAN_CAUSE_BYTES - len, ", after it was woken");
	if (cause->is_task)
		len += snprintf(text + len, KSPAN_CAUSE_BYTES - len, "/%u", cause->tid);
	if (cause->stage)
		snprintf(text + len, KSPAN_CAUSE_BYTES - len, ", at %s:%u (%s)", cause->stage->file,
			 cause->stage->line, cause->stage->label);
	return text;
}

static unsigned int percent_of(uint64_t cycles, uint64_t whole)
{
	return whole ? kspan_u128_scale(cycles, 100, whole) : 0;
}

static void put_shares(const struct kspan_view *view, const struct kspan_explained *span)
{
	char text[KSPAN_NR_SHARES * (KSPAN_FIGURE_BYTES + 32)] = "", length[KSPAN_FIGURE_BYTES];
	int len = 0;

	for (enum kspan_share share = 0; share < KSPAN_NR_SHARES; share++) {
		if (!span->cycles[share])
			continue;
		kspan_figure_text(view, kspan_u128_from(span->cycles[share]), length);
		len += snprintf(text + len, sizeof(text) - len, "%s%s %s (%u%%)", len ? ", " : "",
				length, phrases[share],
				percent_of(span->cycles[share], span->span.cycles));
	}
	if (len)
		kspan_wrap(view, "%s %s.", kspan_explained_is_of_submitter(span) ?
			   "Meanwhile its submitter spent" : "Of that,", text);
}

static size_t causes_shown(const struct kspan_explained *span)
{
	return span->causes.len < KSPAN_CAUSES_SHOWN ? span->causes.len : KSPAN_CAUSES_SHOWN;
}

static uint64_t other_cycles(const struct kspan_explained *span)
{
	uint64_t cycles = 0;

	for (size_t i = causes_shown(span); i < span->causes.len; i++)
		cycles += span->causes.items[i].cycles;
	return cycles;
}

void kspan_why_text(const struct kspan_view *view, const struct kspan_time_split *why,
		    const struct kspan_explained *span)
{
	char text[KSPAN_CAUSE_BYTES], length[KSPAN_FIGURE_BYTES];
	size_t others = span->causes.len - causes_shown(span);

	if (span->unexplained) {
		kspan_wrap(view, "Where its time went is unknown: %s.", span->unexplained);
		return;
	}
	put_shares(view, span);
	for (size_t i = 0; i < causes_shown(span); i++) {
		const struct kspan_cause *cause = &span->causes.items[i];

		kspan_figure_text(view, kspan_u128_from(cause->cycles), length);
		kspan_wrap(view, "- %s %s", length, kspan_cause_text(why, cause, text));
	}
	if (others)
		kspan_wrap(view, "- %s in %zu smaller cause%s",
			   kspan_figure_text(view, kspan_u128_from(other_cycles(span)), length),
			   others, kspan_plural(others));
}

static void put_cause_json(struct kspan_json *json, const struct kspan_clock *clock,
			   const struct kspan_time_split *why, const struct kspan_cause *cause)
{
	const struct kspan_stack *stack = kspan_stack_cache_find(&why->stacks, cause->stack);

	kspan_json_begin_object(json, NULL);
	kspan_json_string(json, "part", kspan_share_name(cause->share));
	kspan_json_s64(json, "ps", kspan_clock_to_ps(clock, cause->cycles));
	kspan_json_string(json, "name", *cause->name ? cause->name : NULL);
	if (cause->is_task)
		kspan_json_u64(json, "tid", cause->tid);
	else
		kspan_json_null(json, "tid");
	kspan_json_bool(json, "several", cause->is_several);
	kspan_stack_json(json, stack);
	if (cause->stage) {
		kspan_json_u64(json, "stage", cause->stage->id);
		kspan_json_string(json, "label", cause->stage->label);
		kspan_json_string(json, "file", cause->stage->file);
		kspan_json_u64(json, "line", cause->stage->line);
	}
	kspan_json_end_object(json);
}

void kspan_why_json(struct kspan_json *json, const struct kspan_clock *clock,
		    const struct kspan_time_split *why, const struct kspan_explained *span)
{
	char key[32];

	for (enum kspan_share share = 0; share < KSPAN_NR_SHARES; share++) {
		snprintf(key, sizeof(key), "%s_ps", kspan_share_name(share));
		kspan_json_s64(json, key, kspan_explained_ps(span, share, clock));
	}
	kspan_json_string(json, "unexplained", span->unexplained);
	kspan_json_bool(json, "of_submitter", kspan_explained_is_of_submitter(span));
	kspan_json_begin_array(json, "causes");
	for (size_t i = 0; i < causes_shown(span); i++)
		put_cause_json(json, clock, why, &span->causes.items[i]);
	kspan_json_end_array(json);
	kspan_json_u64(json, "other_causes", span->causes.len - causes_shown(span));
	kspan_json_s64(json, "other_causes_ps", kspan_clock_to_ps(clock, other_cycles(span)));
}

void kspan_why_verdict(const struct kspan_view *view, const struct kspan_time_split *why,
		       const struct kspan_site_info *site, const struct kspan_explained *sum)
{
	struct kspan_cause chief = { 0 };
	char text[KSPAN_CAUSE_BYTES], which[48] = "slowest span";

	if (sum->nr_summed > 1)
		snprintf(which, sizeof(which), "%zu slowest spans", sum->nr_summed);
	if (sum->unexplained) {
		kspan_wrap(view, "%s:%s: the %s cannot be explained: %s.", site->module,
			   site->label, which, sum->unexplained);
		return;
	}
	for (enum kspan_share share = 0; share < KSPAN_NR_SHARES; share++)
		if (sum->cycles[share] > sum->cycles[chief.share])
			chief.share = share;
	for (size_t i = 0; i < sum->causes.len && !chief.cycles; i++)
		if (sum->causes.items[i].share == chief.share)
			chief = sum->causes.items[i];
	/* The share is of the whole part, which its largest cause may not fill. */
	kspan_wrap(view, "%s:%s: %sthe %s%s spent %u%% %s%s.", site->module, site->label,
		   kspan_explained_is_of_submitter(sum) ? "during " : "", which,
		   kspan_explained_is_of_submitter(sum) ? ", the submitter" : "",
		   percent_of(sum->cycles[chief.share], sum->span.cycles),
		   kspan_cause_text(why, &chief, text),
		   chief.cycles && percent_of(chief.cycles, sum->cycles[chief.share]) < 90 ?
		   ", among other causes" : "");
}
