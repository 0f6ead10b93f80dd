/* SPDX-License-Identifier: GPL-2.0 */
/* The module's records, from its stream or from a snapshot, as events. */
#ifndef KSPAN_SOURCE_RECORDS_H
#define KSPAN_SOURCE_RECORDS_H

#include <stddef.h>

#include "core/event.h"
#include "core/idmap.h"

#define KSPAN_RECORD_ALIGN	8
#define KSPAN_RECORD_MAX_BYTES	65528

/* A buffer of records, and what the earlier ones have said. A zeroed structure is empty. */
struct kspan_record_reader {
	char *bytes;
	size_t next;			/* the first byte that is not yet decoded */
	size_t end;
	size_t room;
	bool has_short_histograms;	/* the module lacks KSPAN_FEATURE_LONG_BUCKETS */

	struct kspan_counts counts;	/* of the latest COUNTED event */
	const struct kspan_tags *stats_tags;	/* of the STATS that come next */
	struct kspan_idmap tags;	/* by the place in their ids */
	struct kspan_idmap stacks;	/* copies of the PENDING_STACK records, by id */
	struct kspan_idmap task_stacks;	/* where the tasks in pending scopes were, by tid */
};

/* Frees all that it holds. It can be used again. */
void kspan_records_clear(struct kspan_record_reader *reader);

/**
 * kspan_record_decode() - Read the first record of some bytes.
 * @bytes: aligned to KSPAN_RECORD_ALIGN; @event may point into them
 * @len: how many there are
 * @event: the result, which is KSPAN_EVENT_UNKNOWN for a record that makes no event
 * @reader: keeps what later records need, and what @event points to; its buffer is not used
 *
 * Return: the record's size, 0 if it is not all there yet, or -EBADMSG.
 */
int kspan_record_decode(const void *bytes, size_t len, struct kspan_event *event,
			struct kspan_record_reader *reader);

/* For a snapshot that has just been taken: notes where the tasks in its pending scopes are. */
void kspan_records_find_tasks(struct kspan_record_reader *reader);

/*
 * Decodes up to @room events from the buffer, and stops after a MARK or a COUNTED. They stay valid
 * until the next call. Returns how many, or -EBADMSG once all before a bad record has been given.
 */
int kspan_records_take(struct kspan_record_reader *reader, struct kspan_event *events, int room);

/* The same, refilling the buffer from @fd. Returns 0 at its end, and -EAGAIN if it has none yet. */
int kspan_records_read(struct kspan_record_reader *reader, int fd, struct kspan_event *events,
		       int room);

/*
 * Reads @fd once into the buffer, which doubles whenever it is full, up to 256 MiB. A flood may
 * never run dry, so the caller decides whether to go on.
 */
void kspan_records_read_ahead(struct kspan_record_reader *reader, int fd);

#endif /* KSPAN_SOURCE_RECORDS_H */
