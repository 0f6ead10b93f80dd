/* SPDX-License-Identifier: GPL-2.0 */
/* The module's records, as read() gives them, turned into events. */
#ifndef KSPAN_SOURCE_STREAM_H
#define KSPAN_SOURCE_STREAM_H

#include "core/event.h"

struct kspan_stream;

/* @fd stays the caller's. Returns NULL for want of memory. */
struct kspan_stream *kspan_stream_open(int fd);

/**
 * kspan_stream_read() - Take the next events, many at a time so that a span costs no call.
 * @stream: where from
 * @events: filled in; what they point to lasts until the next call
 * @room: how many fit, at least 1
 *
 * Return: how many were taken, 0 at the end, -EAGAIN if there are none yet,
 * -EBADMSG for what is malformed or cut short, or another negative errno. All
 * that came before an error is given first.
 */
int kspan_stream_read(struct kspan_stream *stream, struct kspan_event *events, int room);

/* @stream may be NULL. */
void kspan_stream_close(struct kspan_stream *stream);

#endif /* KSPAN_SOURCE_STREAM_H */
