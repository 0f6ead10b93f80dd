/* SPDX-License-Identifier: GPL-2.0 */
/* A capture's header, and the compressed and checked blocks that follow it. */
#ifndef KSPAN_SOURCE_CAPTURE_BLOCK_H
#define KSPAN_SOURCE_CAPTURE_BLOCK_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include "source/capture/wire.h"

/* A block's contents as one Zstandard frame. zstd/ uses libzstd; nozstd/ serves a build without. */

/* From RFC 8878. The Content_Checksum_flag is in the byte after the magic number. */
#define KSPAN_CODEC_MAGIC		0xfd2fb528
#define KSPAN_CODEC_DESCRIPTOR_AT	4
#define KSPAN_CODEC_CHECKSUM_FLAG	0x04

/* The most that a frame takes, for @bytes from 128 KiB up. It equals ZSTD_COMPRESSBOUND(). */
#define KSPAN_CODEC_BOUND(bytes)	((bytes) * 257 / 256)

/* A zeroed codec is ready for use. */
struct kspan_codec {
	void *packer;
	void *unpacker;
};

/* Returns the size of the frame, which has a checksum, or -ENOMEM. */
ssize_t kspan_codec_pack(struct kspan_codec *codec, uint8_t *frame, size_t room,
			 const uint8_t *bytes, size_t len);

/*
 * @frame has the magic number and the checksum flag. Returns 0 if it holds exactly @len
 * bytes, -ENOPKG if it is compressed and there is no libzstd, -EBADMSG or -ENOMEM.
 */
int kspan_codec_unpack(struct kspan_codec *codec, uint8_t *bytes, size_t len,
		       const uint8_t *frame, size_t stored);
void kspan_codec_destroy(struct kspan_codec *codec);

#define KSPAN_CAPTURE_FORMAT	2
#define KSPAN_BLOCK_BYTES	((size_t)1 << 20)	/* the most, before compression */

enum kspan_block_type {
	KSPAN_BLOCK_ENTRIES = 1,
	KSPAN_BLOCK_EVENTS = 2,
};

struct kspan_block_place {
	uint64_t offset;
	uint32_t number;		/* counts blocks from 0 */
};

/*
 * The caller sets a writer's @out or a reader's @fd, and zeroes the rest. Functions return 0 or a
 * negative errno.
 */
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
	uint32_t format;		/* as the header gives it, even if it is refused */
	int64_t start;			/* where the capture begins in a file; -1 in a pipe */
	struct kspan_block_place next;	/* may be set to an earlier place, in a file */
	struct kspan_codec codec;
	uint8_t *stored;		/* the last block as it is in the file, with its header */
	uint8_t *bytes;
};

/* Whether the file begins as a capture of any format does. */
bool kspan_block_has_magic(int fd);

/* Reads the header. Its errors are those of kspan_capture_open(). */
int kspan_block_open(struct kspan_block_reader *reader);

/*
 * Returns a block's type; -ENODATA at the end of the file, -EPIPE inside a block, or an
 * error of kspan_codec_unpack().
 */
int kspan_block_read(struct kspan_block_reader *reader, struct kspan_wire *contents);
void kspan_block_reader_destroy(struct kspan_block_reader *reader);

#endif /* KSPAN_SOURCE_CAPTURE_BLOCK_H */
