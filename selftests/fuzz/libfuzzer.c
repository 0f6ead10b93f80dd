// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's entry points, for the target that FUZZ_TARGET names. */
#include <stdlib.h>

#include "fuzz.h"
#include "source/capture/wire.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
	FUZZ_TARGET(data, len);
	return 0;
}

/* Changes to single bytes seldom make a small LEB128 number huge, so half swap in a whole one. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t len, size_t room, unsigned int seed)
{
	uint8_t number[KSPAN_WIRE_NUMBER_BYTES];
	size_t from, to, bytes;
	uint64_t power;

	if (fuzz_capture != FUZZ_TARGET || !len || len + sizeof(number) > room || rand_r(&seed) % 2)
		return LLVMFuzzerMutate(data, len, room);

	from = rand_r(&seed) % len;
	while (from && data[from - 1] > 0x7f)
		from--;
	for (to = from + 1; to < len && data[to - 1] > 0x7f;)
		to++;
	/* 2^64 is 0, which gives the largest and the smallest. */
	power = UINT64_C(2) << (rand_r(&seed) % 2 ? rand_r(&seed) % 64 : 62 + rand_r(&seed) % 2);
	bytes = kspan_put_number(number, power + rand_r(&seed) % 4 - 2) - number;
	memmove(data + from + bytes, data + to, len - to);
	memcpy(data + from, number, bytes);
	return len - (to - from) + bytes;
}
