// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "audit.h"
#include "client.h"

static bool is_zero(const void *start, size_t bytes)
{
	const char *byte = start;

	while (bytes--)
		if (*byte++)
			return false;
	return true;
}

bool is_padded_string(const char *text, size_t bytes)
{
	size_t len = strnlen(text, bytes);

	return len < bytes && is_zero(text + len, bytes - len);
}

/* A string must begin at @end, where the last thing ended. Returns where it ends. */
static size_t pass_string(const struct kspan_rec *record, size_t at, size_t end)
{
	const char *text = string_at(record, at);

	check(at == end && at < record->size && memchr(text, 0, record->size - at), "a string");
	check(!strstr(text, "ffff"), "no address in a string");
	return at + strlen(text) + 1;
}

static void audit_writer(const struct kspan_writer *writer)
{
	check(!writer->reserved && writer->context <= KSPAN_CONTEXT_NMI &&
	      is_padded_string(writer->comm, sizeof(writer->comm)), "a writer");
}

/* These return how many bytes the record has a use for. */

static size_t audit_site(const struct kspan_site_rec *site)
{
	size_t end = sizeof(*site);

	check(is_zero(site->reserved, sizeof(site->reserved)), "a site's reserved bytes");
	end = pass_string(&site->rec, site->module_at, end);
	end = pass_string(&site->rec, site->label_at, end);
	end = pass_string(&site->rec, site->file_at, end);
	end = pass_string(&site->rec, site->function_at, end);
	check(!site->reserved2 && !site->parent == (site->kind != KSPAN_KIND_STAGE),
	      "a site's parent");
	return site->parent ? pass_string(&site->rec, site->scope_label_at, end) : end;
}

static size_t audit_stats(const struct kspan_stats_rec *stats)
{
	const struct kspan_bucket *buckets = (const void *)(stats + 1);

	check(stats->buckets_at == sizeof(*stats), "the place of the buckets");
	for (int i = 0; i < stats->nr_buckets; i++)
		check(!buckets[i].reserved && buckets[i].index < KSPAN_HIST_BUCKETS, "a bucket");
	return sizeof(*stats) + stats->nr_buckets * sizeof(*buckets);
}

static size_t audit_span(const struct kspan_long_span_rec *more)
{
	const struct kspan_span_rec *span = &more->span;

	audit_writer(&span->writer);
	check(!span->reserved && span->flags < 2 * KSPAN_SPAN_BYTES, "a span's reserved bits");
	check(!span->value || span->flags & KSPAN_SPAN_VALUE, "a value that was not set");
	check(!span->begin_cpu || span->flags & KSPAN_SPAN_BEGIN_CPU, "a CPU that is not known");
	check(span->laps || span->extent == span->cycles, "an extent with no laps");
	if (span->rec.size == sizeof(*span))
		return sizeof(*span);
	audit_writer(&more->submitter);
	check(more->flags == KSPAN_LONG_SUBMITTER ||
	      (!more->flags && is_zero(&more->submitter, sizeof(more->submitter))), "a submitter");
	return sizeof(*more);
}

static size_t audit_tags(const struct kspan_tags_rec *tags)
{
	size_t end = sizeof(*tags);

	check(tags->tags_at == end && !tags->reserved && tags->nr_tags <= KSPAN_MAX_TAGS, "tags");
	for (int i = 0; i < 2 * tags->nr_tags; i++)
		end = pass_string(&tags->rec, end, end);
	return end;
}

static size_t audit_pending(const struct kspan_pending_rec *pending)
{
	audit_writer(&pending->submitter);
	check(!pending->reserved && is_padded_string(pending->key, sizeof(pending->key)) &&
	      strncmp(pending->key, "ffff", 4), "a key that is no address");
	return sizeof(*pending);
}

static size_t audit_stack(const struct kspan_stack_rec *stack)
{
	size_t end = sizeof(*stack);

	check(stack->frames_at == end, "the place of the frames");
	for (int i = 0; i < stack->nr_frames; i++)
		end = pass_string(&stack->rec, end, end);
	return end;
}

static size_t audit_log(const struct kspan_log_rec *log)
{
	size_t end = pass_string(&log->rec, log->text_at, sizeof(*log));

	audit_writer(&log->writer);
	check(log->flags <= KSPAN_LOG_TRUNCATED, "a line's flags");
	return pass_string(&log->rec, log->name_at, end);
}

static size_t audit_fields(const void *record)
{
	switch (((const struct kspan_rec *)record)->type) {
	case KSPAN_REC_SITE:
		return audit_site(record);
	case KSPAN_REC_STATS:
		return audit_stats(record);
	case KSPAN_REC_SPAN:
		return audit_span(record);
	case KSPAN_REC_STACK:
	case KSPAN_REC_PENDING_STACK:
		return audit_stack(record);
	case KSPAN_REC_TAGS:
		return audit_tags(record);
	case KSPAN_REC_PENDING:
		return audit_pending(record);
	case KSPAN_REC_LOG:
		return audit_log(record);
	case KSPAN_REC_LOST:
		return sizeof(struct kspan_lost_rec);
	case KSPAN_REC_MARK:
		check(!((const struct kspan_mark_rec *)record)->reserved,
		      "a mark's reserved bytes");
		return sizeof(struct kspan_mark_rec);
	default:
		check(false, "a type of record that is known");
		return 0;
	}
}

unsigned int audit_records(const char *records, size_t bytes)
{
	unsigned int types = 0;

	for_each_record(record, records, bytes) {
		const __u64 *words = (const void *)record;
		size_t used = audit_fields(record);

		check((const char *)record + record->size <= records + bytes, "a whole record");
		check(record->size == (used + 7) / 8 * 8, "a record's size");
		check(is_zero((const char *)record + used, record->size - used), "padding");
		types |= 1U << record->type;
		/* The last page is where error codes are, and KSPAN_TAGS_OTHER is all ones. */
		for (int i = record->type == KSPAN_REC_TAGS; i < record->size / 8; i++)
			check(words[i] >> 48 != 0xffff || words[i] >= -4095ULL,
			      "no kernel address");
	}
	return types;
}
