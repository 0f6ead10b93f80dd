/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KSPAN_CORE_HASH_H
#define KSPAN_CORE_HASH_H

#include <stdint.h>

/* A slot in a table of 2^@bits. */
static inline uint32_t kspan_key_hash(uint64_t key, unsigned int bits)
{
	return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

#endif /* KSPAN_CORE_HASH_H */
