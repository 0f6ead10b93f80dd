/* SPDX-License-Identifier: GPL-2.0 */
/* The module's records, as events. */
#ifndef KSPAN_CORE_RECORD_H
#define KSPAN_CORE_RECORD_H

#include <stddef.h>

#include "core/event.h"

#define KSPAN_RECORD_ALIGN	8
#define KSPAN_RECORD_MAX_BYTES	65528

/**
 * kspan_record_decode() - Read the first record of some bytes.
 * @bytes: aligned to KSPAN_RECORD_ALIGN; @event may point into them
 * @len: how many there are
 * @event: the result, which is KSPAN_EVENT_UNKNOWN for a type that is not known
 *
 * Return: the record's size, 0 if it is not all there yet, or -EBADMSG.
 */
int kspan_record_decode(const void *bytes, size_t len, struct kspan_event *event);

/* The short way for most of a stream. Returns how many struct kspan_span_rec it read. */
size_t kspan_records_decode_spans(const void *bytes, size_t len, struct kspan_event *events,
				  size_t room);

/* Gives @take each of some whole records. Returns 0, its error, or -EBADMSG. */
int kspan_records_each(const void *records, size_t bytes,
		       int (*take)(void *self, const struct kspan_event *event), void *self);

#endif /* KSPAN_CORE_RECORD_H */
