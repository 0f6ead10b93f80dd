/* SPDX-License-Identifier: GPL-2.0 */
/* A capture's header, and the compressed and checked blocks that follow it. */
#ifndef KSPAN_SOURCE_CAPTURE_BLOCK_H
#define KSPAN_SOURCE_CAPTURE_BLOCK_H

#include <stdio.h>

#include "source/capture/codec.h"
#include "source/capture/wire.h"

#define KSPAN_CAPTURE_FORMAT	1
#define KSPAN_BLOCK_BYTES	((size_t)1 << 20)	/* the most, before compression */

enum kspan_block_type {
	KSPAN_BLOCK_ENTRIES = 1,
	KSPAN_BLOCK_EVENTS = 2,
};

struct kspan_block_place {
	uint64_t offset;
	uint32_t number;		/* counts blocks from 0 */
};

/* Zeroed but for @out or @fd, each is ready. All return 0 or a negative errno. */
struct kspan_block_writer {
	FILE *out;
	struct kspan_block_place next;
	struct kspan_codec codec;
	uint8_t *stored;
};

int kspan_block_begin(struct kspan_block_writer *writer);
int kspan_block_write(struct kspan_block_writer *writer, enum kspan_block_type type,
		      const uint8_t *bytes, size_t len);
void kspan_block_writer_destroy(struct kspan_block_writer *writer);

struct kspan_block_reader {
	int fd;
	int64_t start;			/* where the capture begins in a file; -1 in a pipe */
	struct kspan_block_place next;	/* may be set to an earlier place, in a file */
	struct kspan_codec codec;
	uint8_t *stored;
	uint8_t *bytes;
};

/* Whether the file begins as a capture of any format does. */
bool kspan_block_has_magic(int fd);

/* Reads the header. Its errors are those of kspan_capture_open(). */
int kspan_block_open(struct kspan_block_reader *reader, uint32_t *format);

/*
 * Returns a block's type; -ENODATA at the end of the file, -EPIPE inside a block, or an
 * error of kspan_codec_unpack().
 */
int kspan_block_read(struct kspan_block_reader *reader, struct kspan_wire *contents);
void kspan_block_reader_destroy(struct kspan_block_reader *reader);

#endif /* KSPAN_SOURCE_CAPTURE_BLOCK_H */
