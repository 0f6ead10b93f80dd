// SPDX-License-Identifier: GPL-2.0
#include "source/capture/recorder.h"

#include <errno.h>
#include <stdlib.h>

#include "source/capture/entry.h"
#include "source/capture/merge.h"
#include "source/capture/packed.h"

/* A MARK only lets a replay sort in bounded memory, so few are kept. */
#define MARKS_PER_SECOND 50

struct kspan_recorder {
	struct kspan_block_writer blocks;
	struct kspan_merge merge;
	struct kspan_idmap sites;	/* as last written */
	uint64_t mark;			/* the last one that was written */
	uint64_t mark_spacing;
	struct kspan_packed_writer timeline;
	uint8_t *next;
	uint8_t entries[KSPAN_BLOCK_BYTES];
};

static int write_entries(struct kspan_recorder *recorder)
{
	size_t len = recorder->next - recorder->entries;

	recorder->next = recorder->entries;
	return len ? kspan_block_write(&recorder->blocks, KSPAN_BLOCK_ENTRIES, recorder->entries,
				       len) :
		     0;
}

/* The entries go first, since the timeline names sites and stacks. */
static int write_all(struct kspan_recorder *recorder)
{
	struct kspan_packed_writer *timeline = &recorder->timeline;
	int err = write_entries(recorder);

	if (!err && timeline->nr_events)
		err = kspan_block_write(&recorder->blocks, KSPAN_BLOCK_EVENTS, timeline->bytes,
					timeline->next - timeline->bytes);
	kspan_packed_begin(timeline);
	return err;
}

int kspan_recorder_add_ordered(void *self, const struct kspan_event *events, size_t len)
{
	struct kspan_recorder *recorder = self;
	int err = 0;

	for (size_t done = 0; done < len && !err;) {
		done += kspan_packed_put(&recorder->timeline, events + done, len - done);
		if (kspan_packed_full(&recorder->timeline))
			err = write_all(recorder);
	}
	return err;
}

int kspan_recorder_open(struct kspan_recorder **opened, FILE *out,
			const struct kspan_run_info *info)
{
	struct kspan_recorder *recorder = calloc(1, sizeof(*recorder));
	int err;

	*opened = recorder;
	if (!recorder)
		return -ENOMEM;
	recorder->blocks.out = out;
	recorder->merge = (struct kspan_merge){
		.origin = info->begin.cycles,
		.take = kspan_recorder_add_ordered,
		.self = recorder,
	};
	recorder->mark = info->begin.cycles;
	recorder->mark_spacing = info->clock.hz / MARKS_PER_SECOND;
	recorder->next = kspan_entry_put_info(recorder->entries, info);
	err = kspan_block_begin(&recorder->blocks);
	return err ? err : write_all(recorder);
}

void kspan_recorder_close(struct kspan_recorder *recorder)
{
	if (!recorder)
		return;
	kspan_block_writer_destroy(&recorder->blocks);
	kspan_merge_destroy(&recorder->merge);
	kspan_idmap_clear(&recorder->sites, free);
	free(recorder);
}

/* There is always room for one more. */
static int add_entry(struct kspan_recorder *recorder, const struct kspan_event *event)
{
	recorder->next = kspan_entry_put_event(recorder->next, event);
	if (recorder->next > recorder->entries + sizeof(recorder->entries) - KSPAN_ENTRY_BYTES)
		return write_entries(recorder);
	return 0;
}

/* Every cut tells of every site, but few have changed. */
static int add_site(struct kspan_recorder *recorder, const struct kspan_event *event)
{
	const struct kspan_site_info *site = &event->site;
	struct kspan_site_info *copy, *last = kspan_idmap_get(&recorder->sites, site->id);
	int err;

	if (last && last->flags == site->flags && last->in_flight == site->in_flight &&
	    last->unlisted == site->unlisted && last->detail == site->detail &&
	    kspan_site_is_same_build(last, site))
		return 0;
	copy = kspan_site_copy(site);
	err = copy ? kspan_idmap_put(&recorder->sites, site->id, copy) : -ENOMEM;
	free(err ? copy : last);
	return err ? err : add_entry(recorder, event);
}

static int add_mark(struct kspan_recorder *recorder, const struct kspan_event *event)
{
	int err = kspan_merge_release(&recorder->merge, &event->mark);

	if (err || (int64_t)(event->mark - recorder->mark) < (int64_t)recorder->mark_spacing)
		return err;
	recorder->mark = event->mark;
	return kspan_recorder_add_ordered(recorder, event, 1);
}

int kspan_recorder_add(struct kspan_recorder *recorder, const struct kspan_event *event)
{
	switch (event->type) {
	case KSPAN_EVENT_SPAN:
	case KSPAN_EVENT_LOG:
	case KSPAN_EVENT_LOST:
	case KSPAN_EVENT_SCHED:
		return kspan_merge_push(&recorder->merge, event, 1);
	case KSPAN_EVENT_MARK:
		return add_mark(recorder, event);
	case KSPAN_EVENT_SITE:
		return add_site(recorder, event);
	case KSPAN_EVENT_STACK:
	case KSPAN_EVENT_SLEEP_STACK:
	case KSPAN_EVENT_COUNTED:
	case KSPAN_EVENT_PENDING:
		return add_entry(recorder, event);
	case KSPAN_EVENT_CUT:
		return add_entry(recorder, event) ?: write_all(recorder);
	case KSPAN_EVENT_UNKNOWN:
		break;
	}
	return 0;
}

int kspan_recorder_add_spans(struct kspan_recorder *recorder, const struct kspan_event *spans,
			     size_t len)
{
	return kspan_merge_push(&recorder->merge, spans, len);
}

int kspan_recorder_flush(struct kspan_recorder *recorder)
{
	return write_all(recorder);
}

int kspan_recorder_finish(struct kspan_recorder *recorder)
{
	int err = kspan_merge_release(&recorder->merge, NULL);

	if (!err)
		err = write_all(recorder);
	if (err)
		return err;
	recorder->next = kspan_entry_put_end(recorder->next);
	return write_entries(recorder);
}

uint64_t kspan_recorder_bytes(const struct kspan_recorder *recorder)
{
	return recorder->blocks.next.offset;
}
