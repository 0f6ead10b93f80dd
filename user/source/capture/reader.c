// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a capture's blocks in order, and notes where each timeline block is, for a replay.
 *
 * A pipe cannot be read again, so its timeline blocks are copied, still compressed and at the same
 * offsets, to a file that has no name. If no replay was announced, only the recent ones can be
 * asked for. The copy is then in memory, and the older blocks are dropped from it at each cut.
 */
#include "source/capture/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/macros.h"
#include "source/capture/entry.h"
#include "source/capture/packed.h"

#define MAX_SITES 65536

struct capture {
	struct kspan_source source;
	struct kspan_block_reader blocks;
	struct kspan_wire entries;	/* the rest of the block in hand */
	bool has_ended;
	bool is_whole;			/* its END has been read */
	struct kspan_idmap sites;	/* the kind of each site that is known */

	struct kspan_block_place *places;	/* of the timeline's blocks */
	size_t nr_places;
	size_t places_room;
	size_t before_last_cut;		/* how many of them came before the last cut */
	size_t first_recent;		/* and how many before the cut before that */
	size_t replayed;
	enum kspan_replay direction;

	bool is_pipe;
	int copy_fd;			/* or -1 */
	const char *copy_place;
	bool copy_has_failed;

	struct kspan_counted_room counted;
	struct kspan_stack pending_stack;
	struct kspan_packed_reader timeline;
};

static struct capture *capture_of(const struct kspan_source *source)
{
	return container_of(source, struct capture, source);
}

static int learn_site(struct capture *capture, const struct kspan_site_info *site)
{
	uint8_t *kind = kspan_idmap_provide(&capture->sites, site->id, sizeof(*kind));

	if (!kind)
		return -ENOMEM;
	*kind = site->kind;
	return capture->sites.len > MAX_SITES ? -EBADMSG : 0;
}

static void read_counted(struct capture *capture, struct kspan_wire *fields,
			 struct kspan_counted *counted)
{
	struct kspan_counts *counts = &capture->counted.counts;
	const uint8_t *kind;

	kspan_entry_get_counted(fields, capture->blocks.format, counted, &capture->counted);
	kind = kspan_idmap_get(&capture->sites, counted->site);
	fields->bad |= !kind;

	/* Format 1 has a probe's missed calls in the place of abandoned ones. */
	if (kind && *kind == KSPAN_KIND_PROBE && capture->blocks.format == 1) {
		counts->missed = counts->abandoned;
		counts->abandoned = 0;
	}
}

/* What was written before one cut's statistics had ended before the next cut began. */
static void pass_cut(struct capture *capture)
{
	capture->first_recent = capture->before_last_cut;
	capture->before_last_cut = capture->nr_places;
	if (capture->copy_fd >= 0 && !capture->source.will_replay && capture->first_recent)
		fallocate(capture->copy_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
			  (off_t)capture->places[capture->first_recent - 1].offset);
}

/* Returns 1 if the next entry is an event, 0 if it is not, or a negative errno. */
static int read_entry(struct capture *capture, struct kspan_event *event)
{
	uint64_t tag = kspan_get_number(&capture->entries);
	struct kspan_wire fields = kspan_get_fields(&capture->entries);
	struct kspan_run_info *info = &capture->source.info;
	int err = 0;

	event->type = KSPAN_EVENT_UNKNOWN;
	switch ((enum kspan_entry_tag)(tag <= UINT8_MAX ? tag : 0)) {
	case KSPAN_ENTRY_SITE:
		event->type = KSPAN_EVENT_SITE;
		kspan_entry_get_site(&fields, &event->site);
		err = fields.bad ? 0 : learn_site(capture, &event->site);
		break;
	case KSPAN_ENTRY_STACK:
	case KSPAN_ENTRY_SLEEP_STACK:
		event->type = tag == KSPAN_ENTRY_STACK ? KSPAN_EVENT_STACK :
							 KSPAN_EVENT_SLEEP_STACK;
		kspan_entry_get_stack(&fields, &event->stack);
		break;
	case KSPAN_ENTRY_COUNTED:
		event->type = KSPAN_EVENT_COUNTED;
		read_counted(capture, &fields, &event->counted);
		break;
	case KSPAN_ENTRY_PENDING:
		event->type = KSPAN_EVENT_PENDING;
		kspan_entry_get_pending(&fields, &event->pending, &capture->pending_stack);
		fields.bad |= !kspan_idmap_get(&capture->sites, event->pending.site);
		break;
	case KSPAN_ENTRY_CUT:
		kspan_entry_get_cut(&fields, info);
		*event =
			(struct kspan_event){ KSPAN_EVENT_CUT, .cut = { info->end, &info->clock } };
		if (!fields.bad)
			pass_cut(capture);
		break;
	case KSPAN_ENTRY_END:
		capture->is_whole = true;
		break;
	case KSPAN_ENTRY_INFO:
		break;
	}
	if (fields.bad || err)
		return err ? err : -EBADMSG;
	return event->type != KSPAN_EVENT_UNKNOWN;
}

/* Memory stands in for /tmp on a board that has none, but not for a directory that was named. */
static int open_copy(struct capture *capture)
{
	const char *named = getenv("TMPDIR");
	char path[PATH_MAX];
	int fd;

	if (capture->source.will_replay) {
		capture->copy_place = named && *named ? named : "/tmp";
		snprintf(path, sizeof(path), "%s/kspan-XXXXXX", capture->copy_place);
		fd = mkostemp(path, O_CLOEXEC);
		if (fd >= 0)
			unlink(path);
		if (fd >= 0 || capture->copy_place == named)
			return fd;
	}
	capture->copy_place = "memory";
	return memfd_create("kspan", MFD_CLOEXEC);
}

static int copy_block(struct capture *capture, uint64_t offset)
{
	const uint8_t *bytes = capture->blocks.stored;
	uint64_t end = capture->blocks.next.offset;

	if (capture->copy_fd < 0)
		capture->copy_fd = open_copy(capture);
	while (capture->copy_fd >= 0 && offset < end) {
		ssize_t wrote = pwrite(capture->copy_fd, bytes, end - offset, (off_t)offset);

		if (wrote <= 0)
			break;
		bytes += wrote;
		offset += wrote;
	}
	capture->copy_has_failed = offset < end;
	return offset < end ? -errno : 0;
}

static int remember(struct capture *capture, struct kspan_block_place place)
{
	struct kspan_block_place *places = kspan_array_grow(capture->places, capture->nr_places,
							    &capture->places_room, sizeof(*places));

	if (!places)
		return -ENOMEM;
	capture->places = places;
	places[capture->nr_places++] = place;
	return capture->is_pipe ? copy_block(capture, place.offset) : 0;
}

static int read_timeline(struct capture *capture, struct kspan_wire contents, bool backward)
{
	struct kspan_packed_reader *timeline = &capture->timeline;
	const uint32_t format = capture->blocks.format;

	return backward ? kspan_packed_get_backward(timeline, format, contents, &capture->sites) :
			  kspan_packed_get(timeline, format, contents, &capture->sites);
}

/* Returns how many events the next block gave at once, or a negative errno. */
static int read_block(struct capture *capture)
{
	struct kspan_block_place place = capture->blocks.next;
	struct kspan_wire contents;
	int len, type = kspan_block_read(&capture->blocks, &contents);

	capture->source.info.intact_bytes = place.offset;
	/* Two captures end to end are not one. */
	if (capture->is_whole && (type >= 0 || type == -EPIPE))
		return -EBADMSG;
	if (type == KSPAN_BLOCK_ENTRIES)
		capture->entries = contents;
	if (type != KSPAN_BLOCK_EVENTS)
		return type < 0 ? type : 0;

	len = read_timeline(capture, contents, false);
	return len > 0 ? remember(capture, place) ?: len : len;
}

static int read_first_time(struct kspan_source *source, const struct kspan_event **events)
{
	struct capture *capture = capture_of(source);
	int result = 0;

	*events = capture->timeline.events;
	while (!result && !capture->has_ended)
		result = capture->entries.next < capture->entries.end ?
			 read_entry(capture, capture->timeline.events) : read_block(capture);
	if (result != -EBADMSG && result != -EPIPE && result != -ENODATA)
		return result;

	capture->has_ended = true;
	if (result == -EBADMSG)
		source->info.damage = KSPAN_DAMAGE_CORRUPT;
	else if (!capture->is_whole)
		source->info.damage = KSPAN_DAMAGE_CUT_SHORT;
	return 0;
}

static int read_again(struct kspan_source *source, const struct kspan_event **given)
{
	struct capture *capture = capture_of(source);
	bool backward = capture->direction == KSPAN_REPLAY_BACKWARD;
	struct kspan_event *events = capture->timeline.events;
	size_t turn = capture->replayed;
	struct kspan_wire contents;
	int len;

	*given = events;
	if (turn == capture->nr_places)
		return 0;
	capture->replayed++;
	capture->blocks.next = capture->places[backward ? capture->nr_places - 1 - turn : turn];

	len = kspan_block_read(&capture->blocks, &contents);
	if (len >= 0)
		len = len == KSPAN_BLOCK_EVENTS ? read_timeline(capture, contents, backward) :
						  -EBADMSG;
	/* The block was sound the first time, so the file has changed under us. */
	if (!len || len == -EBADMSG || len == -EPIPE || len == -ENODATA)
		return -ESTALE;
	if (backward && len > 0)
		*given = events + KSPAN_BLOCK_ROWS - len;
	return len;
}

static void replay(struct kspan_source *source, enum kspan_replay how)
{
	struct capture *capture = capture_of(source);

	source->read = read_again;
	capture->direction = how;
	capture->replayed = how == KSPAN_REPLAY_RECENT ? capture->first_recent : 0;
	if (capture->is_pipe) {
		capture->blocks.fd = capture->copy_fd;
		capture->blocks.start = 0;
	}
}

int kspan_capture_open(struct kspan_source **source, int fd, uint32_t *format)
{
	struct capture *capture = calloc(1, sizeof(*capture));
	struct kspan_wire fields = { .bad = true };
	int result;

	*source = NULL;
	if (!capture)
		return -ENOMEM;
	capture->source.read = read_first_time;
	capture->source.replay = replay;
	capture->blocks.fd = fd;
	capture->copy_fd = -1;

	result = kspan_block_open(&capture->blocks);
	*format = capture->blocks.format;
	capture->is_pipe = capture->blocks.start < 0;
	if (!result) {
		result = kspan_block_read(&capture->blocks, &capture->entries);
		result = result == -ENODATA ? -EPIPE : result;
	}
	if (result == KSPAN_BLOCK_ENTRIES &&
	    kspan_get_number(&capture->entries) == KSPAN_ENTRY_INFO) {
		fields = kspan_get_fields(&capture->entries);
		kspan_entry_get_info(&fields, &capture->source.info);
	}
	if (fields.bad) {
		kspan_capture_close(&capture->source);
		return result < 0 ? result : -EBADMSG;
	}
	capture->source.info.intact_bytes = capture->blocks.next.offset;
	*source = &capture->source;
	return 0;
}

void kspan_capture_close(struct kspan_source *source)
{
	struct capture *capture = source ? capture_of(source) : NULL;

	if (!capture)
		return;
	if (capture->copy_fd >= 0)
		close(capture->copy_fd);
	kspan_block_reader_destroy(&capture->blocks);
	kspan_idmap_clear(&capture->sites, free);
	free(capture->places);
	free(capture);
}

bool kspan_capture_is_pipe(const struct kspan_source *source)
{
	return capture_of(source)->is_pipe;
}

const char *kspan_capture_failed_copy(const struct kspan_source *source)
{
	return capture_of(source)->copy_has_failed ? capture_of(source)->copy_place : NULL;
}
