// SPDX-License-Identifier: GPL-2.0
#include "source/capture/block.h"

#include <errno.h>
#include <zstd.h>

#define LEVEL 1

/* A shorter match is mostly a chance one among times. It saves little, and is slow to code. */
#define LEAST_MATCH 7

ssize_t kspan_codec_pack(struct kspan_codec *codec, uint8_t *frame, size_t room,
			 const uint8_t *bytes, size_t len)
{
	size_t stored;

	if (!codec->packer) {
		codec->packer = ZSTD_createCCtx();
		if (!codec->packer)
			return -ENOMEM;
		ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_compressionLevel, LEVEL);
		ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_minMatch, LEAST_MATCH);
		ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_checksumFlag, 1);
	}
	stored = ZSTD_compress2(codec->packer, frame, room, bytes, len);
	return ZSTD_isError(stored) ? -ENOMEM : (ssize_t)stored;
}

int kspan_codec_unpack(struct kspan_codec *codec, uint8_t *bytes, size_t len,
		       const uint8_t *frame, size_t stored)
{
	if (!codec->unpacker)
		codec->unpacker = ZSTD_createDCtx();
	if (!codec->unpacker)
		return -ENOMEM;
	return ZSTD_decompressDCtx(codec->unpacker, bytes, len, frame, stored) == len ? 0 :
											-EBADMSG;
}

void kspan_codec_destroy(struct kspan_codec *codec)
{
	ZSTD_freeCCtx(codec->packer);
	ZSTD_freeDCtx(codec->unpacker);
}
