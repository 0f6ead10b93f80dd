// SPDX-License-Identifier: GPL-2.0
/* Zstandard frames, as in RFC 8878, whose blocks are not compressed. */
#include "source/capture/block.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

#define FOUR_BYTE_SIZE		0x80
#define SINGLE_SEGMENT		0x20
#define RESERVED_OR_DICTIONARY	0x0b

#define FRAME_HEADER_BYTES	9
#define BLOCK_HEADER_BYTES	3
#define CHECKSUM_BYTES		4
#define BLOCK_BYTES		((size_t)128 << 10)

enum block_type { BLOCK_RAW, BLOCK_RLE, BLOCK_COMPRESSED, BLOCK_RESERVED };

#define PRIME1	UINT64_C(0x9e3779b185ebca87)
#define PRIME2	UINT64_C(0xc2b2ae3d27d4eb4f)
#define PRIME3	UINT64_C(0x165667b19e3779f9)
#define PRIME4	UINT64_C(0x85ebca77c2b2ae63)
#define PRIME5	UINT64_C(0x27d4eb2f165667c5)

static uint64_t get(const uint8_t *from, size_t bytes)
{
	uint64_t number = 0;

	while (bytes--)
		number = number << 8 | from[bytes];
	return number;
}

static uint8_t *put(uint8_t *to, uint32_t number, size_t bytes)
{
	for (; bytes--; number >>= 8)
		*to++ = (uint8_t)number;
	return to;
}

static uint64_t rotate(uint64_t number, unsigned int bits)
{
	return number << bits | number >> (64 - bits);
}

static uint64_t mix(uint64_t lane, uint64_t input)
{
	return rotate(lane + input * PRIME2, 31) * PRIME1;
}

/* The low half of XXH64, with a seed of 0. */
static uint32_t checksum(const uint8_t *bytes, size_t len)
{
	uint64_t lanes[4] = { PRIME1 + PRIME2, PRIME2, 0, -PRIME1 };
	uint64_t hash = PRIME5;
	size_t at = 0;

	while (len - at >= sizeof(lanes))
		for (int i = 0; i < 4; i++, at += 8)
			lanes[i] = mix(lanes[i], get(bytes + at, 8));
	if (at) {
		hash = rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) +
		       rotate(lanes[3], 18);
		for (int i = 0; i < 4; i++)
			hash = (hash ^ mix(0, lanes[i])) * PRIME1 + PRIME4;
	}
	hash += len;
	for (; len - at >= 8; at += 8)
		hash = rotate(hash ^ mix(0, get(bytes + at, 8)), 27) * PRIME1 + PRIME4;
	for (; len - at >= 4; at += 4)
		hash = rotate(hash ^ get(bytes + at, 4) * PRIME1, 23) * PRIME2 + PRIME3;
	for (; at < len; at++)
		hash = rotate(hash ^ bytes[at] * PRIME5, 11) * PRIME1;
	hash = (hash ^ hash >> 33) * PRIME2;
	hash = (hash ^ hash >> 29) * PRIME3;
	return (uint32_t)(hash ^ hash >> 32);
}

ssize_t kspan_codec_pack(struct kspan_codec *codec, uint8_t *frame, size_t room,
			 const uint8_t *bytes, size_t len)
{
	size_t headers = FRAME_HEADER_BYTES + (len / BLOCK_BYTES + 1) * BLOCK_HEADER_BYTES;
	size_t done = 0;
	uint8_t *to;

	(void)codec;
	if (headers + len + CHECKSUM_BYTES > room)
		return -ENOMEM;
	to = put(frame, KSPAN_CODEC_MAGIC, 4);
	to = put(to, FOUR_BYTE_SIZE | SINGLE_SEGMENT | KSPAN_CODEC_CHECKSUM_FLAG, 1);
	to = put(to, len, 4);
	do {
		size_t size = len - done < BLOCK_BYTES ? len - done : BLOCK_BYTES;
		bool last = done + size == len;

		to = put(to, size << 3 | BLOCK_RAW << 1 | last, BLOCK_HEADER_BYTES);
		to = mempcpy(to, bytes + done, size);
		done += size;
	} while (done < len);
	return put(to, checksum(bytes, len), CHECKSUM_BYTES) - frame;
}

/* Returns the size of a frame's header, or 0 if that is not one for @len bytes. */
static size_t skip_header(const uint8_t *frame, size_t stored, size_t len)
{
	uint8_t descriptor = frame[KSPAN_CODEC_DESCRIPTOR_AT];
	bool single = descriptor & SINGLE_SEGMENT;
	size_t at = KSPAN_CODEC_DESCRIPTOR_AT + (single ? 1 : 2);
	size_t width = descriptor >> 6 ? 1U << (descriptor >> 6) : single;

	if (descriptor & RESERVED_OR_DICTIONARY || at + width > stored)
		return 0;
	if (width && get(frame + at, width) + (width == 2 ? 256 : 0) != len)
		return 0;
	return at + width;
}

int kspan_codec_unpack(struct kspan_codec *codec, uint8_t *bytes, size_t len,
		       const uint8_t *frame, size_t stored)
{
	size_t at = skip_header(frame, stored, len), done = 0;
	bool last = false;

	(void)codec;
	while (at && !last && stored - at >= BLOCK_HEADER_BYTES) {
		uint32_t header = get(frame + at, BLOCK_HEADER_BYTES);
		enum block_type type = header >> 1 & 3;
		size_t size = header >> 3, taken = type == BLOCK_RLE ? 1 : size;

		at += BLOCK_HEADER_BYTES;
		if (type == BLOCK_RESERVED || taken > stored - at || size > len - done)
			return -EBADMSG;
		if (type == BLOCK_COMPRESSED)
			return -ENOPKG;
		if (type == BLOCK_RLE)
			memset(bytes + done, frame[at], size);
		else
			memcpy(bytes + done, frame + at, size);
		at += taken;
		done += size;
		last = header & 1;
	}
	if (!last || done != len || stored - at != CHECKSUM_BYTES)
		return -EBADMSG;
	return get(frame + at, CHECKSUM_BYTES) == checksum(bytes, len) ? 0 : -EBADMSG;
}

void kspan_codec_destroy(struct kspan_codec *codec)
{
	(void)codec;
}
