// SPDX-License-Identifier: GPL-2.0
/* Writes and reads each kind of entry. Documentation/capture.rst has their fields. */
#include "source/capture/entry.h"

#include <stddef.h>

#include <uapi/kspan_counters.h>

#include "source/capture/fields.h"

#define FIELDS_AT (1 + KSPAN_WIRE_LENGTH_BYTES)

/* Format 1 has this many counters, and does not say so. */
#define FORMAT_1_COUNTERS 7

/* Closes up an entry whose fields run from @to + FIELDS_AT to @end. */
static uint8_t *wrap(uint8_t *to, enum kspan_entry_tag tag, const uint8_t *end)
{
	*to = tag;
	return kspan_put_length(to + 1, end);
}

static uint8_t *put_moment(uint8_t *to, const struct kspan_clock *clock,
			   const struct kspan_anchor *at)
{
	to = kspan_put_number(to, clock->source);
	to = kspan_put_number(to, clock->flags);
	to = kspan_put_string(to, clock->name, sizeof(clock->name));
	to = kspan_put_number(to, clock->hz);
	to = kspan_put_number(to, clock->step_cycles);
	to = kspan_put_number(to, clock->floor_cycles);
	to = kspan_put_number(to, at->cycles);
	to = kspan_put_number(to, at->monotonic_ns);
	to = kspan_put_number(to, at->raw_ns);
	return kspan_put_number(to, at->error_cycles);
}

void kspan_entry_get_cut(struct kspan_wire *fields, struct kspan_run_info *info)
{
	struct kspan_clock clock;
	struct kspan_anchor at;

	clock.source = kspan_get_at_most(fields, UINT32_MAX);
	clock.flags = kspan_get_at_most(fields, UINT32_MAX);
	kspan_get_text(fields, clock.name, sizeof(clock.name));
	clock.hz = kspan_get_number(fields);
	clock.step_cycles = kspan_get_number(fields);
	clock.floor_cycles = kspan_get_number(fields);
	at.cycles = kspan_get_number(fields);
	at.monotonic_ns = kspan_get_number(fields);
	at.raw_ns = kspan_get_number(fields);
	at.error_cycles = kspan_get_number(fields);

	fields->bad |= !clock.hz;
	if (fields->bad)
		return;
	info->clock = clock;
	info->end = at;
}

static uint8_t *put_trigger(uint8_t *to, const struct kspan_trigger *trigger)
{
	to = kspan_put_number(to, trigger->cause);
	to = kspan_put_string(to, trigger->condition, sizeof(trigger->condition));
	to = kspan_put_number(to, trigger->at);
	to = kspan_put_number(kspan_put_number(to, trigger->from), trigger->to);
	to = kspan_put_number(kspan_put_number(to, trigger->limit_mib), trigger->repeats);
	to = kspan_put_number(to, trigger->span.site);
	to = kspan_put_number(kspan_put_number(to, trigger->span.begin), trigger->span.extent);
	return kspan_put_writer(to, &trigger->span.writer);
}

/* A cause that is newer than this program still makes a window. */
static void get_trigger(struct kspan_wire *fields, struct kspan_trigger *trigger)
{
	const uint64_t cause = kspan_get_number(fields);

	trigger->cause = cause <= KSPAN_TRIGGER_SNAPSHOT ? cause : KSPAN_TRIGGER_SIGNAL;
	kspan_get_text(fields, trigger->condition, sizeof(trigger->condition));
	trigger->at = kspan_get_number(fields);
	trigger->from = kspan_get_number(fields);
	trigger->to = kspan_get_number(fields);
	trigger->limit_mib = kspan_get_number(fields);
	trigger->repeats = kspan_get_number(fields);
	trigger->span.site = kspan_get_at_most(fields, UINT32_MAX);
	trigger->span.begin = kspan_get_number(fields);
	trigger->span.extent = kspan_get_at_most(fields, INT64_MAX);
	trigger->span.cycles = trigger->span.extent;
	kspan_get_writer(fields, &trigger->span.writer);
}

uint8_t *kspan_entry_put_info(uint8_t *to, const struct kspan_run_info *info)
{
	uint8_t *next = put_moment(to + FIELDS_AT, &info->clock, &info->begin);

	next = kspan_put_string(next, info->host, sizeof(info->host));
	next = kspan_put_string(next, info->kernel, sizeof(info->kernel));
	next = kspan_put_string(next, info->machine, sizeof(info->machine));
	next = kspan_put_string(next, info->tool, sizeof(info->tool));
	next = kspan_put_string(next, info->command, sizeof(info->command));
	next = kspan_put_number(next, info->unix_ns);
	next = kspan_put_number(next, info->nr_cpus);
	next = kspan_put_number(next, info->stats_only);
	next = kspan_put_number(next, info->filter.has_threshold);
	next = kspan_put_number(next, info->filter.slower_than_ps);
	next = kspan_put_number(next, info->filter.sample);
	next = kspan_put_number(next, info->has_sched);
	return wrap(to, KSPAN_ENTRY_INFO,
		    info->trigger.cause ? put_trigger(next, &info->trigger) : next);
}

void kspan_entry_get_info(struct kspan_wire *fields, struct kspan_run_info *info)
{
	kspan_entry_get_cut(fields, info);
	info->begin = info->end;
	kspan_get_text(fields, info->host, sizeof(info->host));
	kspan_get_text(fields, info->kernel, sizeof(info->kernel));
	kspan_get_text(fields, info->machine, sizeof(info->machine));
	kspan_get_text(fields, info->tool, sizeof(info->tool));
	kspan_get_text(fields, info->command, sizeof(info->command));
	info->unix_ns = kspan_get_number(fields);
	info->nr_cpus = kspan_get_at_most(fields, UINT16_MAX + 1);
	info->stats_only = kspan_get_at_most(fields, 1);
	info->filter.has_threshold = kspan_get_at_most(fields, 1);
	info->filter.slower_than_ps = (int64_t)kspan_get_at_most(fields, INT64_MAX);
	info->filter.sample = kspan_get_at_most(fields, UINT32_MAX);
	/* In format 1 this field is optional. */
	info->has_sched = fields->next < fields->end && kspan_get_at_most(fields, 1);
	if (fields->next < fields->end)
		get_trigger(fields, &info->trigger);
}

uint8_t *kspan_entry_put_end(uint8_t *to)
{
	return wrap(to, KSPAN_ENTRY_END, to + FIELDS_AT);
}

static uint8_t *put_site(uint8_t *to, const struct kspan_site_info *site)
{
	to = kspan_put_number(to, site->id);
	to = kspan_put_number(to, site->kind);
	to = kspan_put_number(to, site->log_type);
	to = kspan_put_number(to, site->detail);
	to = kspan_put_number(to, site->flags);
	to = kspan_put_number(to, site->in_flight);
	to = kspan_put_string(to, site->module, KSPAN_NAME_BYTES);
	to = kspan_put_string(to, site->label, KSPAN_NAME_BYTES);
	to = kspan_put_string(to, site->function, KSPAN_NAME_BYTES);
	to = kspan_put_string(to, site->file, KSPAN_NAME_BYTES);
	to = kspan_put_number(to, site->line);
	if (!site->unlisted && !site->source_sum && !site->scope_label)
		return to;
	to = kspan_put_number(kspan_put_number(to, site->unlisted), site->source_sum);
	if (!site->scope_label)
		return to;
	to = kspan_put_number(kspan_put_number(to, site->parent), site->scope_line);
	return kspan_put_string(to, site->scope_label, KSPAN_NAME_BYTES);
}

void kspan_entry_get_site(struct kspan_wire *fields, struct kspan_site_info *site)
{
	*site = (struct kspan_site_info){ .id = kspan_get_at_most(fields, UINT32_MAX) };
	site->kind = kspan_get_at_most(fields, UINT8_MAX);
	site->log_type = kspan_get_at_most(fields, UINT8_MAX);
	site->detail = kspan_get_at_most(fields, UINT8_MAX);
	site->flags = kspan_get_at_most(fields, UINT16_MAX);
	site->in_flight = kspan_get_number(fields);
	site->module = kspan_get_string(fields, KSPAN_NAME_BYTES);
	site->label = kspan_get_string(fields, KSPAN_NAME_BYTES);
	site->function = kspan_get_string(fields, KSPAN_NAME_BYTES);
	site->file = kspan_get_string(fields, KSPAN_NAME_BYTES);
	site->line = kspan_get_at_most(fields, UINT32_MAX);
	site->unlisted = fields->next < fields->end ? kspan_get_number(fields) : 0;
	site->source_sum = fields->next < fields->end ? kspan_get_at_most(fields, UINT32_MAX) : 0;
	if (site->kind != KSPAN_KIND_STAGE)
		return;
	site->parent = kspan_get_at_most(fields, UINT32_MAX);
	site->scope_line = kspan_get_at_most(fields, UINT32_MAX);
	site->scope_label = kspan_get_string(fields, KSPAN_NAME_BYTES);
}

static uint8_t *put_stack(uint8_t *to, const struct kspan_stack *stack)
{
	uint32_t nr_frames = stack->nr_frames < KSPAN_MAX_FRAMES ? stack->nr_frames :
								   KSPAN_MAX_FRAMES;
	const char *frame = stack->frames;

	to = kspan_put_number(kspan_put_number(to, stack->id), nr_frames);
	for (; nr_frames--; frame += strlen(frame) + 1)
		to = kspan_put_string(to, frame, KSPAN_NAME_BYTES);
	return to;
}

void kspan_entry_get_stack(struct kspan_wire *fields, struct kspan_stack *stack)
{
	stack->id = kspan_get_number(fields);
	stack->nr_frames = kspan_get_at_most(fields, KSPAN_MAX_FRAMES);
	stack->frames = (const char *)fields->next;
	for (uint32_t i = 0; i < stack->nr_frames; i++)
		kspan_get_string(fields, KSPAN_NAME_BYTES);
	stack->bytes = (const char *)fields->next - stack->frames;
	fields->bad |= !stack->id;
}

static uint8_t *put_counted(uint8_t *to, const struct kspan_counted *counted)
{
	const struct kspan_counts *counts = counted->counts;
	uint32_t after = 0;

	to = kspan_put_number(kspan_put_number(to, counted->site), counted->cpu);
	to = kspan_put_number(to, counts->count);
	to = kspan_put_number(kspan_put_number(to, counts->sum_low), counts->sum_high);
	to = kspan_put_number(kspan_put_number(to, counts->min), counts->max);
	to = kspan_put_number(to, KSPAN_NR_COUNTERS);
	for (size_t i = 0; i < KSPAN_NR_COUNTERS; i++)
		to = kspan_put_number(to, kspan_counters_of(counts)[i]);

	to = kspan_put_number(to, counted->nr_buckets);
	for (uint32_t i = 0; i < counted->nr_buckets; i++) {
		to = kspan_put_number(to, counted->buckets[i].index - after);
		to = kspan_put_number(to, counted->buckets[i].count);
		after = counted->buckets[i].index + 1;
	}
	to = kspan_put_number(to, counted->is_short);
	return counted->tags ? kspan_put_tags(to, counted->tags) : to;
}

/* Counters that are newer than this program are skipped, and those that the file lacks are 0. */
static void get_counts(struct kspan_wire *fields, uint32_t format, struct kspan_counts *counts)
{
	size_t nr_counters;

	*counts = (struct kspan_counts){ .count = kspan_get_number(fields) };
	counts->sum_low = kspan_get_number(fields);
	counts->sum_high = kspan_get_number(fields);
	counts->min = kspan_get_number(fields);
	counts->max = kspan_get_number(fields);

	nr_counters = format == 1 ? FORMAT_1_COUNTERS : kspan_get_at_most(fields, UINT8_MAX);
	for (size_t i = 0; i < nr_counters; i++) {
		uint64_t value = kspan_get_number(fields);

		if (i < KSPAN_NR_COUNTERS)
			kspan_counters_of(counts)[i] = value;
	}
}

void kspan_entry_get_counted(struct kspan_wire *fields, uint32_t format,
			     struct kspan_counted *counted, struct kspan_counted_room *room)
{
	const uint32_t most = format == 1 ? KSPAN_HIST_BUCKETS : KSPAN_HIST_LONG_BUCKETS;
	uint32_t after = 0;

	*counted = (struct kspan_counted){ .counts = &room->counts, .buckets = room->buckets };
	counted->site = kspan_get_at_most(fields, UINT32_MAX);
	counted->cpu = kspan_get_at_most(fields, UINT16_MAX);
	get_counts(fields, format, &room->counts);

	counted->nr_buckets = kspan_get_at_most(fields, most);
	for (uint32_t i = 0; i < counted->nr_buckets && !fields->bad; i++) {
		room->buckets[i].index = after + kspan_get_at_most(fields, most);
		room->buckets[i].count = kspan_get_number(fields);
		after = room->buckets[i].index + 1;
		fields->bad |= after > most;
	}
	counted->is_short = format == 1 ? kspan_counted_reaches_beyond(counted) :
					  kspan_get_at_most(fields, 1);
	if (format > 1 && fields->next < fields->end)
		counted->tags = kspan_get_tags(fields);
}

static uint8_t *put_pending(uint8_t *to, const struct kspan_pending *pending)
{
	to = kspan_put_number(kspan_put_number(to, pending->site), pending->begin);
	to = kspan_put_tags(kspan_put_writer(to, &pending->submitter), pending->tags);
	to = kspan_put_string(to, pending->key, sizeof(pending->key));
	to = kspan_put_number(to, !!pending->stack);
	return pending->stack ? put_stack(to, pending->stack) : to;
}

void kspan_entry_get_pending(struct kspan_wire *fields, struct kspan_pending *pending,
			     struct kspan_stack *stack)
{
	pending->site = kspan_get_at_most(fields, UINT32_MAX);
	pending->begin = kspan_get_number(fields);
	kspan_get_writer(fields, &pending->submitter);
	pending->tags = kspan_get_tags(fields);
	kspan_get_text(fields, pending->key, sizeof(pending->key));
	pending->stack = kspan_get_at_most(fields, 1) ? stack : NULL;
	if (pending->stack)
		kspan_entry_get_stack(fields, stack);
}

uint8_t *kspan_entry_put_event(uint8_t *to, const struct kspan_event *event)
{
	if (event->type == KSPAN_EVENT_CUT)
		return wrap(to, KSPAN_ENTRY_CUT,
			    put_moment(to + FIELDS_AT, event->cut.clock, &event->cut.at));
	if (event->type == KSPAN_EVENT_SITE)
		return wrap(to, KSPAN_ENTRY_SITE, put_site(to + FIELDS_AT, &event->site));
	if (event->type == KSPAN_EVENT_SLEEP_STACK)
		return wrap(to, KSPAN_ENTRY_SLEEP_STACK, put_stack(to + FIELDS_AT, &event->stack));
	if (event->type == KSPAN_EVENT_STACK)
		return wrap(to, KSPAN_ENTRY_STACK, put_stack(to + FIELDS_AT, &event->stack));
	if (event->type == KSPAN_EVENT_PENDING)
		return wrap(to, KSPAN_ENTRY_PENDING, put_pending(to + FIELDS_AT, &event->pending));
	return wrap(to, KSPAN_ENTRY_COUNTED, put_counted(to + FIELDS_AT, &event->counted));
}
