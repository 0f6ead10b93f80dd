// SPDX-License-Identifier: GPL-2.0
#include "source/capture/block.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define HEADER_BYTES	16
#define STORED_BYTES	KSPAN_CODEC_BOUND(KSPAN_BLOCK_BYTES)

static const uint8_t magic[8] = { 0x89, 'K', 'S', 'P', 'A', 'N', '\r', '\n' };

static void put_u32(uint8_t *to, uint32_t number)
{
	number = htole32(number);
	memcpy(to, &number, sizeof(number));
}

static uint32_t get_u32(const uint8_t *from)
{
	uint32_t number;

	memcpy(&number, from, sizeof(number));
	return le32toh(number);
}

/* FNV-1a. The block's number is in it, so one that is missing or out of place shows. */
static uint32_t check_of(const uint8_t header[HEADER_BYTES], uint32_t number)
{
	uint32_t hash = 2166136261U;
	uint8_t bytes[HEADER_BYTES];

	memcpy(bytes, header, 12);
	put_u32(bytes + 12, number);
	for (size_t i = 0; i < sizeof(bytes); i++)
		hash = (hash ^ bytes[i]) * 16777619U;
	return hash;
}

int kspan_block_begin(struct kspan_block_writer *writer)
{
	uint8_t header[HEADER_BYTES];

	writer->stored = malloc(HEADER_BYTES + STORED_BYTES);
	if (!writer->stored)
		return -ENOMEM;

	memcpy(header, magic, sizeof(magic));
	put_u32(header + 8, KSPAN_CAPTURE_FORMAT);
	put_u32(header + 12, ~(uint32_t)KSPAN_CAPTURE_FORMAT);
	fwrite(header, sizeof(header), 1, writer->out);
	writer->next.offset = sizeof(header);
	return 0;
}

int kspan_block_write(struct kspan_block_writer *writer, enum kspan_block_type type,
		      const uint8_t *bytes, size_t len)
{
	uint8_t *header = writer->stored;
	ssize_t stored =
		kspan_codec_pack(&writer->codec, header + HEADER_BYTES, STORED_BYTES, bytes, len);

	if (stored < 0)
		return (int)stored;
	put_u32(header, type);
	put_u32(header + 4, stored);
	put_u32(header + 8, len);
	put_u32(header + 12, check_of(header, writer->next.number++));
	fwrite(header, HEADER_BYTES + stored, 1, writer->out);
	writer->next.offset += HEADER_BYTES + stored;
	return 0;
}

void kspan_block_writer_destroy(struct kspan_block_writer *writer)
{
	kspan_codec_destroy(&writer->codec);
	free(writer->stored);
}

/* Returns how much there was, up to @len, or a negative errno. */
static ssize_t read_at(const struct kspan_block_reader *reader, uint64_t offset, uint8_t *to,
		       size_t len)
{
	size_t done = 0;

	while (done < len) {
		ssize_t got = reader->start < 0 ? read(reader->fd, to + done, len - done) :
			pread(reader->fd, to + done, len - done, reader->start + offset + done);

		if (!got)
			break;
		if (got < 0 && errno != EINTR)
			return -errno;
		done += got > 0 ? got : 0;
	}
	return (ssize_t)done;
}

bool kspan_block_has_magic(int fd)
{
	uint8_t head[sizeof(magic)];

	return pread(fd, head, sizeof(head), 0) == sizeof(head) &&
	       !memcmp(head, magic, sizeof(head));
}

int kspan_block_open(struct kspan_block_reader *reader)
{
	uint8_t header[HEADER_BYTES];
	ssize_t got;

	reader->start = lseek(reader->fd, 0, SEEK_CUR);
	got = read_at(reader, 0, header, sizeof(header));
	if (got <= 0)
		return got ? (int)got : -ENODATA;
	if (memcmp(header, magic, (size_t)got < sizeof(magic) ? (size_t)got : sizeof(magic)) != 0)
		return -EMEDIUMTYPE;
	if (got < HEADER_BYTES)
		return -EPIPE;
	reader->format = get_u32(header + 8);
	if (!reader->format || reader->format != ~get_u32(header + 12))
		return -EBADMSG;
	if (reader->format > KSPAN_CAPTURE_FORMAT)
		return -EPROTO;

	reader->next.offset = sizeof(header);
	reader->stored = malloc(HEADER_BYTES + STORED_BYTES);
	reader->bytes = calloc(1, KSPAN_BLOCK_BYTES + KSPAN_WIRE_SLACK);
	return reader->stored && reader->bytes ? 0 : -ENOMEM;
}

int kspan_block_read(struct kspan_block_reader *reader, struct kspan_wire *contents)
{
	uint8_t *header = reader->stored, *frame = header + HEADER_BYTES;
	ssize_t got = read_at(reader, reader->next.offset, header, HEADER_BYTES);
	uint32_t type, stored, len;
	int err;

	if (got < HEADER_BYTES)
		return got < 0 ? (int)got : got ? -EPIPE : -ENODATA;
	type = get_u32(header);
	stored = get_u32(header + 4);
	len = get_u32(header + 8);
	if (get_u32(header + 12) != check_of(header, reader->next.number) || !type ||
	    type > UINT8_MAX || stored <= KSPAN_CODEC_DESCRIPTOR_AT || stored > STORED_BYTES ||
	    len > KSPAN_BLOCK_BYTES)
		return -EBADMSG;

	got = read_at(reader, reader->next.offset + HEADER_BYTES, frame, stored);
	if (got < (ssize_t)stored)
		return got < 0 ? (int)got : -EPIPE;
	if (get_u32(frame) != KSPAN_CODEC_MAGIC ||
	    !(frame[KSPAN_CODEC_DESCRIPTOR_AT] & KSPAN_CODEC_CHECKSUM_FLAG))
		return -EBADMSG;
	err = kspan_codec_unpack(&reader->codec, reader->bytes, len, frame, stored);
	if (err)
		return err;

	reader->next.offset += HEADER_BYTES + stored;
	reader->next.number++;
	*contents = (struct kspan_wire){ reader->bytes, reader->bytes + len, false };
	return (int)type;
}

void kspan_block_reader_destroy(struct kspan_block_reader *reader)
{
	kspan_codec_destroy(&reader->codec);
	free(reader->stored);
	free(reader->bytes);
}
