/* SPDX-License-Identifier: GPL-2.0 */
/* The one stream: who holds it, and read() and poll() on it. */
#ifndef KSPAN_KMOD_STREAM_H
#define KSPAN_KMOD_STREAM_H

#include <linux/poll.h>

#include "site.h"
#include "span.h"

struct kspan_stream;

/* Returns ERR_PTR(-EBUSY) if another reader has the stream. */
struct kspan_stream *kspan_stream_open(const struct kspan_span_filter *filter);

/* No bank may be streaming, and nobody reading. */
void kspan_stream_close(struct kspan_stream *stream);

/* Fills in who holds the stream, and the size of the rings. */
void kspan_stream_describe(struct kspan_info *info);

/* Some module text is about to go: name the frames of the unread stacks while it is there. */
void kspan_stream_name_stacks(void);

/* Calls @visit with the tags of each unread span that was written before the last grace period. */
void kspan_stream_visit_tags(void (*visit)(u32 id));

/* These two need kspan_lock. A site is announced, once, before its bank streams. */
int kspan_stream_announce(struct kspan_stream *stream, struct kspan_site *site);
void kspan_stream_finish(struct kspan_stream *stream);

/**
 * typedef kspan_render_fn - Turn one record into what a reader is to get.
 * @context: the reader's
 * @record: the record
 * @to: has room for KSPAN_RENDER_BYTES
 *
 * Return: The number of bytes written.
 */
typedef size_t kspan_render_fn(void *context, const struct kspan_rec *record, char *to);

#define KSPAN_RENDER_BYTES 8192

/**
 * kspan_stream_read() - Serve a read() of the stream.
 * @stream: the stream
 * @file: says whether to block
 * @to: the caller's buffer, of any size
 * @bytes: its size
 * @render: or NULL for the records as they are
 * @context: for @render
 *
 * Return: As read(). What a fault kept from the caller stays for the next call.
 */
ssize_t kspan_stream_read(struct kspan_stream *stream, const struct file *file, char __user *to,
			  size_t bytes, kspan_render_fn *render, void *context);

__poll_t kspan_stream_poll(struct kspan_stream *stream, struct file *file, poll_table *wait);

#endif /* KSPAN_KMOD_STREAM_H */
