/* SPDX-License-Identifier: GPL-2.0 */
/* Decodes the ring's slots into records. Every byte of a record is written, padding too. */
#ifndef KSPAN_KMOD_DECODE_H
#define KSPAN_KMOD_DECODE_H

#include "ring.h"

/* No record from a slot is longer. */
#define KSPAN_DECODED_BYTES (sizeof(struct kspan_log_rec) + sizeof(struct kspan_log_extra))

/* Consumes a series of spans that have no extra, from @cursor on. Returns the bytes written. */
size_t kspan_decode_short_spans(void *to, size_t room, struct kspan_ring_cursor *cursor,
				unsigned int cpu);

/* Both return the record's size. */
size_t kspan_decode_long_span(struct kspan_long_span_rec *to, const struct kspan_slot *slot,
			      const struct kspan_span_extra *extra, unsigned int cpu);
size_t kspan_decode_log(struct kspan_log_rec *to, const struct kspan_slot *slot,
			const struct kspan_log_extra *extra, unsigned int cpu);

#endif /* KSPAN_KMOD_DECODE_H */
