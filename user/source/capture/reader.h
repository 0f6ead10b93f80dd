/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A capture, as a source. Documentation/capture.rst has the format.
 *
 * Each thread's spans come in the order in which they ended, on whichever CPUs, and the whole is
 * nearly in that order. Damage is an early end, which the source's info then tells of.
 */
#ifndef KSPAN_SOURCE_CAPTURE_READER_H
#define KSPAN_SOURCE_CAPTURE_READER_H

#include "source/source.h"

/**
 * kspan_capture_open() - Read as far as a capture's description of its run.
 * @source: receives the capture
 * @fd: a file or a pipe, which stays the caller's
 * @format: receives the file's format, if it has one
 *
 * Return: 0; -ENODATA if it is empty, -EMEDIUMTYPE if it is no capture, -EPROTO
 * if its format is newer, -EPIPE if it ends and -EBADMSG if it is corrupt before
 * that description; or another negative errno.
 */
int kspan_capture_open(struct kspan_source **source, int fd, uint32_t *format);
void kspan_capture_close(struct kspan_source *source);

bool kspan_capture_is_pipe(const struct kspan_source *source);

/* If reading failed because a pipe could not be copied, returns where the copy was. Else NULL. */
const char *kspan_capture_failed_copy(const struct kspan_source *source);

#endif /* KSPAN_SOURCE_CAPTURE_READER_H */
