// SPDX-License-Identifier: GPL-2.0
#include "analysis/overlaps.h"

#include <errno.h>
#include <limits.h>
#include <search.h>
#include <string.h>

#include "core/macros.h"

struct slice {
	struct kspan_timespan when;
	uint64_t nth;			/* from the last span */
};

struct track {
	uint64_t key;
	struct slice *open;		/* each lies inside the one before */
	size_t depth;
	size_t room;
	struct kspan_timespan closed;	/* the shortest that holds all that have been closed */
};

static int compare_tracks(const void *left, const void *right)
{
	const struct track *a = left, *b = right;

	return (a->key > b->key) - (a->key < b->key);
}

static struct track *get_track(struct kspan_overlaps *overlaps, uint64_t key)
{
	const struct track empty = { .key = key, .closed = KSPAN_TIMESPAN_EMPTY };
	void **found = tfind(&empty, &overlaps->tracks, compare_tracks);
	struct track *track = found ? *found : malloc(sizeof(*track));

	if (found || !track)
		return track;
	*track = empty;
	if (tsearch(track, &overlaps->tracks, compare_tracks))
		return track;
	free(track);
	return NULL;
}

static int take_off(struct kspan_overlaps *overlaps, uint64_t nth)
{
	if (nth / CHAR_BIT >= overlaps->bytes) {
		size_t bytes = 2 * (nth / CHAR_BIT + 1);
		uint8_t *bits = realloc(overlaps->taken_off, bytes);

		if (!bits)
			return -ENOMEM;
		memset(bits + overlaps->bytes, 0, bytes - overlaps->bytes);
		overlaps->taken_off = bits;
		overlaps->bytes = bytes;
	}
	overlaps->taken_off[nth / CHAR_BIT] |= 1 << nth % CHAR_BIT;
	return 0;
}

/* Whether the two share some time, and @span does not hold all of @other. */
static bool cuts(struct kspan_timespan span, struct kspan_timespan other)
{
	return kspan_timespan_overlapped_duration(span, other) &&
	       !kspan_timespan_includes(span, other);
}

int kspan_overlaps_add(struct kspan_overlaps *overlaps, uint64_t key, struct kspan_timespan when)
{
	const struct slice span = { when, overlaps->nr_spans++ };
	struct track *track;
	struct slice *open;

	if (kspan_timespan_is_instant(when))
		return 0;
	track = get_track(overlaps, key);
	if (!track)
		return -ENOMEM;
	/* Only a span that is out of order reaches what is closed, as when clocks disagree. */
	if (cuts(when, track->closed))
		return take_off(overlaps, span.nth);

	for (; track->depth; track->depth--) {
		const struct slice *later = &track->open[track->depth - 1];

		if (kspan_timespan_includes(later->when, when))
			break;
		if (!cuts(when, later->when))
			track->closed = kspan_timespan_expand(track->closed, later->when);
		else if (take_off(overlaps, later->nth))
			return -ENOMEM;
	}
	open = kspan_array_grow(track->open, track->depth, &track->room, sizeof(*open));
	if (!open)
		return -ENOMEM;
	track->open = open;
	open[track->depth++] = span;
	return 0;
}

bool kspan_overlaps_next_nests(struct kspan_overlaps *overlaps)
{
	uint64_t nth = --overlaps->nr_spans;

	return nth / CHAR_BIT >= overlaps->bytes ||
	       !(overlaps->taken_off[nth / CHAR_BIT] & 1 << nth % CHAR_BIT);
}

static void destroy_track(void *item)
{
	struct track *track = item;

	free(track->open);
	free(track);
}

void kspan_overlaps_clear(struct kspan_overlaps *overlaps)
{
	tdestroy(overlaps->tracks, destroy_track);
	free(overlaps->taken_off);
	*overlaps = (struct kspan_overlaps){ 0 };
}
