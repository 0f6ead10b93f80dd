// SPDX-License-Identifier: GPL-2.0
#include "core/scene.h"

#include <errno.h>

#include "core/array.h"
#include "core/nesting.h"

#define RANK_OWN (UINT64_C(1) << 63)

void kspan_scene_init(struct kspan_scene *scene, const struct kspan_span *slow)
{
	/* Keeps the scene within the range of a signed offset. */
	uint64_t extent = slow->extent < INT64_MAX / 2 ? slow->extent : INT64_MAX / 2;
	uint64_t margin = extent / 4 + 1;

	*scene = (struct kspan_scene){
		.slow = *slow,
		.begin = slow->begin - margin,
		.extent = extent + 2 * margin,
	};
}

bool kspan_scene_is_of(const struct kspan_scene *scene, const struct kspan_span *span)
{
	const struct kspan_span *slow = &scene->slow;

	return span->begin == slow->begin && span->extent == slow->extent &&
	       span->site == slow->site && span->writer.cpu == slow->writer.cpu &&
	       span->writer.tid == slow->writer.tid;
}

static int compare_ranks(const void *a, const void *b)
{
	const struct kspan_sight *one = a, *other = b;

	return (one->rank < other->rank) - (one->rank > other->rank);
}

static void cut_to(struct kspan_sights *sights, size_t len)
{
	while (sights->len > len)
		kspan_event_release(&sights->items[--sights->len].event);
}

static void keep_highest(struct kspan_sights *sights, size_t limit)
{
	if (sights->len)
		qsort(sights->items, sights->len, sizeof(*sights->items), compare_ranks);
	if (sights->len <= limit)
		return;
	cut_to(sights, limit);
	sights->least_rank = sights->items[limit - 1].rank + 1;
}

static int offer(struct kspan_sights *sights, size_t limit, const struct kspan_event *event,
		 uint64_t rank)
{
	struct kspan_sight *items;

	sights->seen++;
	if (rank < sights->least_rank)
		return 0;
	if (sights->len == 2 * limit)
		keep_highest(sights, limit);
	items = kspan_array_grow(sights->items, sights->len, &sights->room, sizeof(*items));
	if (!items)
		return -ENOMEM;
	sights->items = items;
	items += sights->len;
	*items = (struct kspan_sight){ .event = *event, .rank = rank };
	if (event->type == KSPAN_EVENT_LOG && kspan_line_keep(&items->event.line))
		return -ENOMEM;
	sights->len++;
	return 0;
}

static uint64_t rank_of(const struct kspan_scene *scene, const struct kspan_writer *writer,
			uint64_t merit)
{
	bool own = kspan_span_has_track(&scene->slow) &&
		   kspan_track_of(writer) == kspan_track_of(&scene->slow.writer);

	return (own ? RANK_OWN : 0) | (merit < RANK_OWN - 2 ? merit : RANK_OWN - 2);
}

static int add_line(struct kspan_scene *scene, const struct kspan_event *event)
{
	uint64_t before = event->line.at - scene->begin, after = scene->extent - before;

	return offer(&scene->lines, KSPAN_SCENE_LINES, event,
		     rank_of(scene, &event->line.writer, before < after ? before : after));
}

int kspan_scene_add(struct kspan_scene *scene, const struct kspan_event *event)
{
	if (event->type == KSPAN_EVENT_LOG)
		return add_line(scene, event);
	if (kspan_scene_is_of(scene, &event->span))
		return 0;
	return offer(&scene->spans, KSPAN_SCENE_SPANS, event,
		     rank_of(scene, &event->span.writer, event->span.extent));
}

void kspan_scene_finish(struct kspan_scene *scene)
{
	keep_highest(&scene->spans, KSPAN_SCENE_SPANS);
	keep_highest(&scene->lines, KSPAN_SCENE_LINES);
}

void kspan_scene_destroy(struct kspan_scene *scene)
{
	cut_to(&scene->lines, 0);
	free(scene->lines.items);
	free(scene->spans.items);
}
