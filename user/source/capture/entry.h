/* SPDX-License-Identifier: GPL-2.0 */
/* The entries of a capture: all but its timeline. Each is a tag, a length and its fields. */
#ifndef KSPAN_SOURCE_CAPTURE_ENTRY_H
#define KSPAN_SOURCE_CAPTURE_ENTRY_H

#include <uapi/kspan_hist.h>

#include "core/event.h"
#include "core/run_info.h"
#include "source/capture/wire.h"

/* No entry that is written is longer. */
#define KSPAN_ENTRY_BYTES ((size_t)20 << 10)

enum kspan_entry_tag {
	KSPAN_ENTRY_INFO = 1,
	KSPAN_ENTRY_SITE = 2,
	KSPAN_ENTRY_STACK = 3,
	KSPAN_ENTRY_COUNTED = 4,
	KSPAN_ENTRY_CUT = 5,
	KSPAN_ENTRY_END = 6,
	KSPAN_ENTRY_SLEEP_STACK = 7,
	KSPAN_ENTRY_PENDING = 8,
};

/*
 * Each writes a whole entry, and returns the next byte. An event is a SITE, stack, COUNTED, PENDING
 * or CUT.
 */
uint8_t *kspan_entry_put_info(uint8_t *to, const struct kspan_run_info *info);
uint8_t *kspan_entry_put_event(uint8_t *to, const struct kspan_event *event);
uint8_t *kspan_entry_put_end(uint8_t *to);

/* What a COUNTED event points to. */
struct kspan_counted_room {
	struct kspan_counts counts;
	struct kspan_bucket buckets[KSPAN_HIST_LONG_BUCKETS];
};

/* Each ignores fields that are newer than this program, and sets @fields->bad on failure. */
void kspan_entry_get_info(struct kspan_wire *fields, struct kspan_run_info *info);
void kspan_entry_get_cut(struct kspan_wire *fields, struct kspan_run_info *info);
void kspan_entry_get_site(struct kspan_wire *fields, struct kspan_site_info *site);
void kspan_entry_get_stack(struct kspan_wire *fields, struct kspan_stack *stack);
void kspan_entry_get_counted(struct kspan_wire *fields, uint32_t format,
			     struct kspan_counted *counted, struct kspan_counted_room *room);

/* @pending points to @stack, if it has one. */
void kspan_entry_get_pending(struct kspan_wire *fields, struct kspan_pending *pending,
			     struct kspan_stack *stack);

#endif /* KSPAN_SOURCE_CAPTURE_ENTRY_H */
