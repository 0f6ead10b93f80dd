/* SPDX-License-Identifier: GPL-2.0 */
/* The checksum by which a source file is known to be the one that was built. */
#ifndef KSPAN_CORE_SOURCE_SUM_H
#define KSPAN_CORE_SOURCE_SUM_H

#include <stdint.h>
#include <string.h>

static inline size_t kspan_bom_bytes(const char *text)
{
	return strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
}

/* FNV-1a of a string, less its byte order mark and carriage returns. It is never 0. */
static inline uint32_t kspan_source_sum(const char *text)
{
	uint32_t sum = 2166136261;

	for (text += kspan_bom_bytes(text); *text; text++)
		if (*text != '\r')
			sum = (sum ^ (uint8_t)*text) * 16777619;
	return sum ?: 1;
}

#endif /* KSPAN_CORE_SOURCE_SUM_H */
