/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a capture. Documentation/capture.rst is the format. */
#ifndef KSPAN_SOURCE_CAPTURE_READER_H
#define KSPAN_SOURCE_CAPTURE_READER_H

#include "core/event.h"
#include "core/facts.h"

struct kspan_capture;

/**
 * kspan_capture_open() - Read as far as a capture's facts.
 * @opened: receives it
 * @fd: a file or a pipe, which stays the caller's
 * @format: receives the file's format, if it has one
 *
 * Return: 0; -ENODATA if it is empty, -EMEDIUMTYPE if it is no capture, -EPROTO
 * if its format is newer, -EPIPE if it ends and -EBADMSG if it is corrupt before
 * its facts; or another negative errno.
 */
int kspan_capture_open(struct kspan_capture **opened, int fd, uint32_t *format);
void kspan_capture_close(struct kspan_capture *capture);

const struct kspan_facts *kspan_capture_facts(const struct kspan_capture *capture);

/* How much of the file has been found intact. */
uint64_t kspan_capture_intact_bytes(const struct kspan_capture *capture);

/**
 * kspan_capture_read() - Take the next events.
 * @capture: the capture
 * @events: receives them; they last until the next call
 *
 * Each thread's spans come in the order in which they ended, on whichever CPUs,
 * and the whole is nearly so. A span or line always names a SITE that has come.
 * Damage is an early end, which the facts then tell of.
 *
 * Return: how many, 0 at the end, or a negative errno.
 */
int kspan_capture_read(struct kspan_capture *capture, const struct kspan_event **events);

bool kspan_capture_can_rewind(const struct kspan_capture *capture);

/*
 * Once all has been read: gives the SPAN, LOG, LOST, SCHED and MARK events
 * again, and no others. @backward, they come in exactly the reverse order.
 */
void kspan_capture_rewind(struct kspan_capture *capture, bool backward);

#endif /* KSPAN_SOURCE_CAPTURE_READER_H */
