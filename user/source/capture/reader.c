// SPDX-License-Identifier: GPL-2.0
#include "source/capture/reader.h"

#include <errno.h>
#include <stdlib.h>

#include "core/array.h"
#include "source/capture/entry.h"
#include "source/capture/timeline.h"

#define MAX_SITES 65536

struct kspan_capture {
	struct kspan_block_reader blocks;
	struct kspan_facts facts;
	struct kspan_wire entries;	/* the rest of the block in hand */
	uint64_t intact_bytes;
	bool ended;
	bool whole;			/* its END has been read */

	struct kspan_idmap sites;	/* only says which are known */
	size_t nr_sites;

	struct kspan_block_place *places;	/* of the timeline's blocks, in a file */
	size_t nr_places;
	size_t places_room;
	size_t replayed;
	bool rewound;
	bool backward;

	struct kspan_counted_room counted;
	struct kspan_timeline_reader timeline;
};

int kspan_capture_open(struct kspan_capture **opened, int fd, uint32_t *format)
{
	struct kspan_capture *capture = calloc(1, sizeof(*capture));
	struct kspan_wire fields = { .bad = true };
	int result;

	*opened = NULL;
	if (!capture)
		return -ENOMEM;
	capture->blocks.fd = fd;
	result = kspan_block_open(&capture->blocks, format);
	if (!result) {
		result = kspan_block_read(&capture->blocks, &capture->entries);
		result = result == -ENODATA ? -EPIPE : result;
	}
	if (result == KSPAN_BLOCK_ENTRIES &&
	    kspan_entry_next(&capture->entries, &fields) == KSPAN_ENTRY_FACTS)
		kspan_entry_get_facts(&fields, &capture->facts);
	if (fields.bad || !capture->facts.clock.hz) {
		kspan_capture_close(capture);
		return result < 0 ? result : -EBADMSG;
	}
	capture->intact_bytes = capture->blocks.next.offset;
	*opened = capture;
	return 0;
}

static void keep(void *item)
{
	(void)item;
}

void kspan_capture_close(struct kspan_capture *capture)
{
	if (!capture)
		return;
	kspan_block_reader_destroy(&capture->blocks);
	kspan_idmap_clear(&capture->sites, keep);
	free(capture->places);
	free(capture);
}

const struct kspan_facts *kspan_capture_facts(const struct kspan_capture *capture)
{
	return &capture->facts;
}

uint64_t kspan_capture_intact_bytes(const struct kspan_capture *capture)
{
	return capture->intact_bytes;
}

static int learn_site(struct kspan_capture *capture, uint32_t id)
{
	if (kspan_idmap_get(&capture->sites, id))
		return 0;
	if (capture->nr_sites++ == MAX_SITES)
		return -EBADMSG;
	return kspan_idmap_put(&capture->sites, id, capture);
}

/* Returns 1 if the next entry is an event, 0 if it is not, or a negative errno. */
static int read_entry(struct kspan_capture *capture, struct kspan_event *event)
{
	struct kspan_wire fields;
	int err = 0;

	event->type = KSPAN_EVENT_UNKNOWN;
	switch (kspan_entry_next(&capture->entries, &fields)) {
	case KSPAN_ENTRY_SITE:
		event->type = KSPAN_EVENT_SITE;
		kspan_entry_get_site(&fields, &event->site);
		err = fields.bad ? 0 : learn_site(capture, event->site.id);
		break;
	case KSPAN_ENTRY_STACK:
		event->type = KSPAN_EVENT_STACK;
		kspan_entry_get_stack(&fields, &event->stack);
		break;
	case KSPAN_ENTRY_SLEEP_STACK:
		event->type = KSPAN_EVENT_SLEEP_STACK;
		kspan_entry_get_stack(&fields, &event->stack);
		break;
	case KSPAN_ENTRY_COUNTED:
		event->type = KSPAN_EVENT_COUNTED;
		kspan_entry_get_counted(&fields, &event->counted, &capture->counted);
		fields.bad |= !kspan_idmap_get(&capture->sites, event->counted.site);
		break;
	case KSPAN_ENTRY_CUT:
		kspan_entry_get_cut(&fields, &capture->facts);
		break;
	case KSPAN_ENTRY_END:
		capture->whole = true;
		break;
	default:
		break;
	}
	if (fields.bad || err)
		return err ? err : -EBADMSG;
	return event->type != KSPAN_EVENT_UNKNOWN;
}

static int remember(struct kspan_capture *capture, struct kspan_block_place place)
{
	struct kspan_block_place *places;

	if (!kspan_capture_can_rewind(capture))
		return 0;
	places = kspan_array_grow(capture->places, capture->nr_places, &capture->places_room,
				  sizeof(*places));
	if (!places)
		return -ENOMEM;
	capture->places = places;
	places[capture->nr_places++] = place;
	return 0;
}

/* Returns how many events the next block gave at once, or a negative errno. */
static int read_block(struct kspan_capture *capture)
{
	struct kspan_block_place place = capture->blocks.next;
	struct kspan_wire contents;
	int len, type = kspan_block_read(&capture->blocks, &contents);

	capture->intact_bytes = place.offset;
	/* Two captures end to end are not one. */
	if (capture->whole && (type >= 0 || type == -EPIPE))
		return -EBADMSG;
	if (type == KSPAN_BLOCK_ENTRIES)
		capture->entries = contents;
	if (type != KSPAN_BLOCK_EVENTS)
		return type < 0 ? type : 0;

	len = kspan_timeline_get(&capture->timeline, contents, &capture->sites);
	return len > 0 && remember(capture, place) ? -ENOMEM : len;
}

static int read_first_time(struct kspan_capture *capture)
{
	int result = 0;

	while (!result && !capture->ended)
		result = capture->entries.next < capture->entries.end ?
			 read_entry(capture, capture->timeline.events) : read_block(capture);
	if (result != -EBADMSG && result != -EPIPE && result != -ENODATA)
		return result;

	capture->ended = true;
	if (result == -EBADMSG)
		capture->facts.damage = KSPAN_DAMAGE_CORRUPT;
	else if (!capture->whole)
		capture->facts.damage = KSPAN_DAMAGE_CUT_SHORT;
	return 0;
}

static int read_again(struct kspan_capture *capture)
{
	struct kspan_event *events = capture->timeline.events;
	size_t turn = capture->replayed;
	struct kspan_wire contents;
	int len;

	if (turn == capture->nr_places)
		return 0;
	capture->replayed++;
	capture->blocks.next =
		capture->places[capture->backward ? capture->nr_places - 1 - turn : turn];
	len = kspan_block_read(&capture->blocks, &contents);
	if (len == KSPAN_BLOCK_EVENTS)
		len = kspan_timeline_get(&capture->timeline, contents, &capture->sites);
	else if (len >= 0)
		len = -EBADMSG;
	/* It was sound the first time, so the file has changed under us. */
	if (!len || len == -EBADMSG || len == -EPIPE || len == -ENODATA)
		return -ESTALE;

	for (int i = 0, j = len - 1; capture->backward && i < j; i++, j--) {
		struct kspan_event earlier = events[i];

		events[i] = events[j];
		events[j] = earlier;
	}
	return len;
}

int kspan_capture_read(struct kspan_capture *capture, const struct kspan_event **events)
{
	*events = capture->timeline.events;
	return capture->rewound ? read_again(capture) : read_first_time(capture);
}

bool kspan_capture_can_rewind(const struct kspan_capture *capture)
{
	return capture->blocks.start >= 0;
}

void kspan_capture_rewind(struct kspan_capture *capture, bool backward)
{
	capture->rewound = true;
	capture->backward = backward;
	capture->replayed = 0;
}
