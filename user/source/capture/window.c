// SPDX-License-Identifier: GPL-2.0
#include "source/capture/window.h"

#include <errno.h>
#include <stdlib.h>

#include "source/capture/merge.h"
#include "source/capture/packed.h"

/* A ring's worth of spans, which with their queues' room take some 25 MiB. */
#define MOST_WAITING		((size_t)96 << 10)
#define MARKS_PER_SECOND	50

/* An event that has no time of its own to trust has that of the one before. */
struct times {
	uint64_t before;		/* of the event before the block */
	uint64_t earliest;
	uint64_t latest;
};

struct block {
	struct block *next;
	struct times times;
	uint32_t len;
	uint32_t stored;
	uint8_t frame[];
};

struct kspan_window {
	struct kspan_merge merge;
	struct kspan_codec codec;
	uint64_t mark;			/* the last one that was kept */
	uint64_t mark_spacing;
	uint64_t begin;

	struct block *oldest;
	struct block **end;
	size_t bytes;
	size_t most_bytes;

	struct times times;		/* of the block that is being filled */
	uint64_t now;			/* of its last event */
	struct kspan_packed_writer filling;
	struct kspan_packed_reader reading;
	uint8_t scratch[KSPAN_CODEC_BOUND(KSPAN_BLOCK_BYTES) + KSPAN_WIRE_SLACK];
};

/* A LOST has the time at which its gap began, but lies where that ends. */
static inline uint64_t time_of(const struct kspan_event *event, uint64_t before)
{
	if (event->type == KSPAN_EVENT_SPAN)
		return kspan_span_is_timely(&event->span) ? kspan_span_end(&event->span) : before;
	if (event->type == KSPAN_EVENT_SCHED)
		return event->sched.at;
	if (event->type == KSPAN_EVENT_LOG)
		return event->line.at;
	return event->type == KSPAN_EVENT_MARK ? event->mark : before;
}

static void drop_oldest(struct kspan_window *window)
{
	struct block *block = window->oldest;

	window->begin = kspan_later_of(window->begin, block->times.latest + 1);
	window->bytes -= sizeof(*block) + block->stored;
	window->oldest = block->next;
	if (!window->oldest)
		window->end = &window->oldest;
	free(block);
}

static void begin_block(struct kspan_window *window)
{
	kspan_packed_begin(&window->filling);
	window->times = (struct times){ window->now, window->now, window->now };
}

static int seal(struct kspan_window *window)
{
	const size_t len = window->filling.next - window->filling.bytes;
	const ssize_t stored = kspan_codec_pack(&window->codec, window->scratch,
						sizeof(window->scratch), window->filling.bytes,
						len);
	struct block *block = stored < 0 ? NULL : malloc(sizeof(*block) + stored);

	if (!block)
		return -ENOMEM;
	*block = (struct block){ NULL, window->times, len, stored };
	memcpy(block->frame, window->scratch, stored);
	*window->end = block;
	window->end = &block->next;
	window->bytes += sizeof(*block) + stored;
	while (window->oldest && window->bytes > window->most_bytes)
		drop_oldest(window);
	begin_block(window);
	return 0;
}

static int take_ordered(void *self, const struct kspan_event *events, size_t len)
{
	struct kspan_window *window = self;
	struct times *times = &window->times;
	int err = 0;

	while (len && !err) {
		const size_t fitted = kspan_packed_put(&window->filling, events, len);

		len -= fitted;
		for (const struct kspan_event *end = events + fitted; events < end; events++) {
			window->now = time_of(events, window->now);
			times->latest = kspan_later_of(times->latest, window->now);
			if (kspan_is_before(window->now, times->earliest))
				times->earliest = window->now;
		}
		if (kspan_packed_full(&window->filling))
			err = seal(window);
	}
	return err;
}

struct kspan_window *kspan_window_open(const struct kspan_run_info *info, size_t most_bytes)
{
	struct kspan_window *window = calloc(1, sizeof(*window));

	if (!window)
		return NULL;
	window->merge = (struct kspan_merge){
		info->begin.cycles, take_ordered, window, MOST_WAITING
	};
	window->mark_spacing = info->clock.hz / MARKS_PER_SECOND;
	window->mark = info->begin.cycles;
	window->begin = info->begin.cycles;
	window->now = info->begin.cycles;
	window->end = &window->oldest;
	window->most_bytes = most_bytes;
	begin_block(window);
	return window;
}

void kspan_window_close(struct kspan_window *window)
{
	if (!window)
		return;
	while (window->oldest)
		drop_oldest(window);
	kspan_merge_destroy(&window->merge);
	kspan_codec_destroy(&window->codec);
	free(window);
}

int kspan_window_add(struct kspan_window *window, const struct kspan_event *event)
{
	int err;

	if (event->type == KSPAN_EVENT_SPAN || event->type == KSPAN_EVENT_LOG ||
	    event->type == KSPAN_EVENT_LOST || event->type == KSPAN_EVENT_SCHED)
		return kspan_merge_push(&window->merge, event, 1);
	if (event->type != KSPAN_EVENT_MARK)
		return 0;
	err = kspan_merge_release(&window->merge, &event->mark);
	if (err || kspan_is_before(event->mark, window->mark + window->mark_spacing))
		return err;
	window->mark = event->mark;
	return take_ordered(window, event, 1);
}

int kspan_window_add_spans(struct kspan_window *window, const struct kspan_event *spans, size_t len)
{
	return kspan_merge_push(&window->merge, spans, len);
}

int kspan_window_finish(struct kspan_window *window)
{
	return kspan_merge_release(&window->merge, NULL);
}

void kspan_window_forget(struct kspan_window *window, uint64_t from)
{
	while (window->oldest && kspan_is_before(window->oldest->times.latest, from))
		drop_oldest(window);
}

uint64_t kspan_window_begin(const struct kspan_window *window)
{
	return window->begin;
}

struct replay {
	uint64_t from;
	uint64_t to;
	int (*take)(void *self, const struct kspan_event *events, size_t len);
	void *self;
};

static bool is_wanted(const struct replay *replay, uint64_t earliest, uint64_t latest)
{
	return !kspan_is_before(latest, replay->from) && !kspan_is_before(replay->to, earliest);
}

static int replay_block(struct kspan_window *window, const struct replay *replay,
			const uint8_t *bytes, size_t len, uint64_t now)
{
	struct kspan_event *events = window->reading.events;
	const int nr = kspan_packed_get(&window->reading, KSPAN_CAPTURE_FORMAT,
					(struct kspan_wire){ bytes, bytes + len }, NULL);
	size_t kept = 0;

	for (int i = 0; i < nr; i++) {
		now = time_of(&events[i], now);
		if (is_wanted(replay, now, now))
			events[kept++] = events[i];
	}
	return nr < 0 ? nr : replay->take(replay->self, events, kept);
}

int kspan_window_replay(struct kspan_window *window, uint64_t from, uint64_t to,
			int (*take)(void *self, const struct kspan_event *events, size_t len),
			void *self)
{
	const struct replay replay = { from, to, take, self };
	const struct kspan_packed_writer *filling = &window->filling;
	int err = 0;

	for (const struct block *block = window->oldest; block && !err; block = block->next)
		if (is_wanted(&replay, block->times.earliest, block->times.latest))
			err = kspan_codec_unpack(&window->codec, window->scratch, block->len,
						 block->frame, block->stored) ?:
			      replay_block(window, &replay, window->scratch, block->len,
					   block->times.before);
	return err ?: replay_block(window, &replay, filling->bytes, filling->next - filling->bytes,
				   window->times.before);
}
