// SPDX-License-Identifier: GPL-2.0
#include "source/capture/entry.h"

#include <stddef.h>

#include "core/array.h"
#include "core/idmap.h"

#define FIELDS_AT 4		/* room for the tag and the length */

#define COUNT(field) offsetof(struct kspan_counts, field)

static const size_t count_offsets[] = {
	COUNT(count),	  COUNT(sum_low), COUNT(sum_high), COUNT(min),
	COUNT(max),	  COUNT(invalid), COUNT(started),  COUNT(cancelled),
	COUNT(abandoned), COUNT(lost),	  COUNT(filtered), COUNT(laps),
};

/* Closes up an entry whose fields run from @to + FIELDS_AT to @end. */
static uint8_t *wrap(uint8_t *to, enum kspan_entry_tag tag, const uint8_t *end)
{
	const uint8_t *fields = to + FIELDS_AT;
	size_t len = end - fields;

	to = kspan_put_number(kspan_put_number(to, tag), len);
	return (uint8_t *)memmove(to, fields, len) + len;
}

uint64_t kspan_entry_next(struct kspan_wire *block, struct kspan_wire *fields)
{
	uint64_t tag = kspan_get_number(block), len = kspan_get_number(block);

	block->bad |= len > (uint64_t)(block->end - block->next);
	if (block->bad)
		len = 0;
	*fields = (struct kspan_wire){ block->next, block->next + len, block->bad };
	block->next += len;
	return tag;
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

uint8_t *kspan_entry_put_cut(uint8_t *to, const struct kspan_clock *clock,
			     const struct kspan_anchor *at)
{
	return wrap(to, KSPAN_ENTRY_CUT, put_moment(to + FIELDS_AT, clock, at));
}

void kspan_entry_get_cut(struct kspan_wire *fields, struct kspan_facts *facts)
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
	facts->clock = clock;
	facts->end = at;
}

uint8_t *kspan_entry_put_facts(uint8_t *to, const struct kspan_facts *facts)
{
	uint8_t *next = put_moment(to + FIELDS_AT, &facts->clock, &facts->begin);

	next = kspan_put_string(next, facts->host, sizeof(facts->host));
	next = kspan_put_string(next, facts->kernel, sizeof(facts->kernel));
	next = kspan_put_string(next, facts->machine, sizeof(facts->machine));
	next = kspan_put_string(next, facts->tool, sizeof(facts->tool));
	next = kspan_put_string(next, facts->command, sizeof(facts->command));
	next = kspan_put_number(next, facts->unix_ns);
	next = kspan_put_number(next, facts->nr_cpus);
	next = kspan_put_number(next, facts->stats_only);
	next = kspan_put_number(next, facts->filter.has_threshold);
	next = kspan_put_number(next, facts->filter.slower_than_ps);
	next = kspan_put_number(next, facts->filter.sample);
	return wrap(to, KSPAN_ENTRY_FACTS, kspan_put_number(next, facts->has_sched));
}

void kspan_entry_get_facts(struct kspan_wire *fields, struct kspan_facts *facts)
{
	kspan_entry_get_cut(fields, facts);
	facts->begin = facts->end;
	kspan_get_text(fields, facts->host, sizeof(facts->host));
	kspan_get_text(fields, facts->kernel, sizeof(facts->kernel));
	kspan_get_text(fields, facts->machine, sizeof(facts->machine));
	kspan_get_text(fields, facts->tool, sizeof(facts->tool));
	kspan_get_text(fields, facts->command, sizeof(facts->command));
	facts->unix_ns = kspan_get_number(fields);
	facts->nr_cpus = kspan_get_at_most(fields, UINT16_MAX + 1);
	facts->stats_only = kspan_get_at_most(fields, 1);
	facts->filter.has_threshold = kspan_get_at_most(fields, 1);
	facts->filter.slower_than_ps = (int64_t)kspan_get_at_most(fields, INT64_MAX);
	facts->filter.sample = kspan_get_at_most(fields, UINT32_MAX);
	facts->has_sched = fields->next < fields->end && kspan_get_at_most(fields, 1);
}

uint8_t *kspan_entry_put_end(uint8_t *to)
{
	return wrap(to, KSPAN_ENTRY_END, to + FIELDS_AT);
}

static uint8_t *put_site(uint8_t *to, const struct kspan_site *site)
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
	return kspan_put_number(to, site->line);
}

void kspan_entry_get_site(struct kspan_wire *fields, struct kspan_site *site)
{
	*site = (struct kspan_site){ .id = kspan_get_at_most(fields, KSPAN_IDMAP_LIMIT - 1) };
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
	uint32_t after = 0;

	to = kspan_put_number(kspan_put_number(to, counted->site), counted->cpu);
	for (size_t i = 0; i < ARRAY_SIZE(count_offsets); i++)
		to = kspan_put_number(to, *(const __u64 *)((const char *)counted->counts +
							   count_offsets[i]));
	to = kspan_put_number(to, counted->nr_buckets);
	for (uint32_t i = 0; i < counted->nr_buckets; i++) {
		to = kspan_put_number(to, counted->buckets[i].index - after);
		to = kspan_put_number(to, counted->buckets[i].count);
		after = counted->buckets[i].index + 1;
	}
	return to;
}

void kspan_entry_get_counted(struct kspan_wire *fields, struct kspan_counted *counted,
			     struct kspan_counted_room *room)
{
	uint32_t after = 0;

	counted->counts = &room->counts;
	counted->buckets = room->buckets;
	counted->site = kspan_get_at_most(fields, UINT32_MAX);
	counted->cpu = kspan_get_at_most(fields, UINT16_MAX);
	for (size_t i = 0; i < ARRAY_SIZE(count_offsets); i++)
		*(__u64 *)((char *)&room->counts + count_offsets[i]) = kspan_get_number(fields);
	counted->nr_buckets = kspan_get_at_most(fields, KSPAN_HIST_BUCKETS);
	for (uint32_t i = 0; i < counted->nr_buckets && !fields->bad; i++) {
		room->buckets[i].index = after + kspan_get_at_most(fields, KSPAN_HIST_BUCKETS);
		room->buckets[i].count = kspan_get_number(fields);
		after = room->buckets[i].index + 1;
		fields->bad |= after > KSPAN_HIST_BUCKETS;
	}
}

uint8_t *kspan_entry_put_event(uint8_t *to, const struct kspan_event *event)
{
	if (event->type == KSPAN_EVENT_SITE)
		return wrap(to, KSPAN_ENTRY_SITE, put_site(to + FIELDS_AT, &event->site));
	if (event->type == KSPAN_EVENT_SLEEP_STACK)
		return wrap(to, KSPAN_ENTRY_SLEEP_STACK, put_stack(to + FIELDS_AT, &event->stack));
	if (event->type == KSPAN_EVENT_STACK)
		return wrap(to, KSPAN_ENTRY_STACK, put_stack(to + FIELDS_AT, &event->stack));
	return wrap(to, KSPAN_ENTRY_COUNTED, put_counted(to + FIELDS_AT, &event->counted));
}
