/* SPDX-License-Identifier: GPL-2.0 */
/* What went on, on every CPU, during a slow span and for a quarter of its extent on each side. */
#ifndef KSPAN_CORE_SCENE_H
#define KSPAN_CORE_SCENE_H

#include <stddef.h>

#include "core/event.h"

#define KSPAN_SCENE_SPANS	1000
#define KSPAN_SCENE_LINES	100

struct kspan_sight {
	struct kspan_event event;	/* a SPAN, or a LOG with its own strings */
	uint64_t rank;
};

/* Those on the slow span's track rank highest; then the longest spans, and the nearest lines. */
struct kspan_sights {
	struct kspan_sight *items;	/* highest first, once finished */
	size_t len;
	size_t room;
	uint64_t seen;			/* kept or not */
	uint64_t least_rank;		/* that can still be kept */
};

struct kspan_scene {
	struct kspan_span slow;
	uint64_t begin;
	uint64_t extent;
	struct kspan_sights spans;	/* but for @slow */
	struct kspan_sights lines;
};

void kspan_scene_init(struct kspan_scene *scene, const struct kspan_span *slow);

/* The test to make before kspan_scene_add(). The clock may wrap, and end points count. */
static inline bool kspan_scene_overlaps(const struct kspan_scene *scene, uint64_t begin,
					uint64_t extent)
{
	return begin - scene->begin <= scene->extent || scene->begin - begin <= extent;
}

/* Takes a SPAN or LOG, in any order. Returns 0 or -ENOMEM. */
int kspan_scene_add(struct kspan_scene *scene, const struct kspan_event *event);
void kspan_scene_finish(struct kspan_scene *scene);

bool kspan_scene_is_of(const struct kspan_scene *scene, const struct kspan_span *span);

void kspan_scene_destroy(struct kspan_scene *scene);

#endif /* KSPAN_CORE_SCENE_H */
