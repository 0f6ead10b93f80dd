// SPDX-License-Identifier: GPL-2.0
#include "source/stream.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/record.h"

#define BUFFER_BYTES ((size_t)256 * 1024)

_Static_assert(BUFFER_BYTES > KSPAN_RECORD_MAX_BYTES, "any record fits");

struct kspan_stream {
	int fd;
	size_t next;			/* the first byte that is not yet decoded */
	size_t end;
	char bytes[BUFFER_BYTES] __attribute__((aligned(KSPAN_RECORD_ALIGN)));
};

static int decode(struct kspan_stream *stream, struct kspan_event *events, int room)
{
	int len = 0;

	while (len < room) {
		size_t spans = kspan_records_decode_spans(stream->bytes + stream->next,
							  stream->end - stream->next, &events[len],
							  room - len);
		int size;

		stream->next += spans * sizeof(struct kspan_span_rec);
		len += (int)spans;
		if (spans)
			continue;
		size = kspan_record_decode(stream->bytes + stream->next, stream->end - stream->next,
					   &events[len]);
		if (size <= 0)
			return len ? len : size;
		stream->next += size;
		len += events[len].type != KSPAN_EVENT_UNKNOWN;
	}
	return len;
}

int kspan_stream_read(struct kspan_stream *stream, struct kspan_event *events, int room)
{
	for (;;) {
		int len = decode(stream, events, room);
		ssize_t got;

		if (len)
			return len;

		stream->end -= stream->next;
		memmove(stream->bytes, stream->bytes + stream->next, stream->end);
		stream->next = 0;

		got = read(stream->fd, stream->bytes + stream->end, BUFFER_BYTES - stream->end);
		if (got > 0)
			stream->end += got;
		else if (!got)
			return stream->end ? -EBADMSG : 0;
		else if (errno != EINTR)
			return -errno;
	}
}

struct kspan_stream *kspan_stream_open(int fd)
{
	struct kspan_stream *stream = calloc(1, sizeof(*stream));

	if (stream)
		stream->fd = fd;
	return stream;
}

void kspan_stream_close(struct kspan_stream *stream)
{
	free(stream);
}
