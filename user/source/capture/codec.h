/* SPDX-License-Identifier: GPL-2.0 */
/* A block's contents as one Zstandard frame. zstd/ uses libzstd; nozstd/ serves a build without. */
#ifndef KSPAN_SOURCE_CAPTURE_CODEC_H
#define KSPAN_SOURCE_CAPTURE_CODEC_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* From RFC 8878. The Content_Checksum_flag is in the byte after the magic number. */
#define KSPAN_CODEC_MAGIC		0xfd2fb528
#define KSPAN_CODEC_DESCRIPTOR_AT	4
#define KSPAN_CODEC_CHECKSUM_FLAG	0x04

/* The most that a frame takes, for @bytes from 128 KiB up. It equals ZSTD_COMPRESSBOUND(). */
#define KSPAN_CODEC_BOUND(bytes)	((bytes) * 257 / 256)

/* Zeroed, it is ready. */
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

#endif /* KSPAN_SOURCE_CAPTURE_CODEC_H */
