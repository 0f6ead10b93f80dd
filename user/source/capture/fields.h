/* SPDX-License-Identifier: GPL-2.0 */
/* The groups of fields that both entries and rows of the timeline have. */
#ifndef KSPAN_SOURCE_CAPTURE_FIELDS_H
#define KSPAN_SOURCE_CAPTURE_FIELDS_H

#include "core/event.h"
#include "source/capture/wire.h"

/* In place of the number of tags: they are not known. */
#define KSPAN_WIRE_OTHER_TAGS 127

static inline uint8_t *kspan_put_writer(uint8_t *to, const struct kspan_writer *who)
{
	to = kspan_put_number(to, who->tid);
	to = kspan_put_number(to, who->cpu);
	to = kspan_put_number(to, who->context);
	return kspan_put_string(to, who->comm, sizeof(who->comm));
}

static inline void kspan_get_writer(struct kspan_wire *wire, struct kspan_writer *who)
{
	who->tid = kspan_get_at_most(wire, UINT32_MAX);
	who->cpu = kspan_get_at_most(wire, UINT16_MAX);
	who->context = kspan_get_at_most(wire, UINT8_MAX);
	who->reserved = 0;
	kspan_get_text(wire, who->comm, sizeof(who->comm));
}

static inline uint8_t *kspan_put_tags(uint8_t *to, const struct kspan_tags *tags)
{
	to = kspan_put_number(to, tags == &kspan_other_tags ? KSPAN_WIRE_OTHER_TAGS :
				  tags ? tags->len : 0);
	for (size_t i = 0; tags && i < tags->len; i++) {
		to = kspan_put_string(to, tags->items[i].name, KSPAN_TAG_BYTES);
		to = kspan_put_string(to, tags->items[i].value, KSPAN_TAG_BYTES);
	}
	return to;
}

static inline const struct kspan_tags *kspan_get_tags(struct kspan_wire *wire)
{
	struct kspan_tag items[KSPAN_MAX_TAGS];
	uint64_t len = kspan_get_number(wire);

	if (len == KSPAN_WIRE_OTHER_TAGS)
		return &kspan_other_tags;
	wire->bad |= len > KSPAN_MAX_TAGS;
	for (size_t i = 0; i < len && !wire->bad; i++) {
		items[i].name = kspan_get_string(wire, KSPAN_TAG_BYTES);
		items[i].value = kspan_get_string(wire, KSPAN_TAG_BYTES);
	}
	return wire->bad ? NULL : kspan_tags_make(items, len);
}

#endif /* KSPAN_SOURCE_CAPTURE_FIELDS_H */
