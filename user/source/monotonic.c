// SPDX-License-Identifier: GPL-2.0
#include "source/monotonic.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/duration.h"

/* The file's first line is "monotonic SECONDS NANOSECONDS". See time_namespaces(7). */
static int64_t read_offset_ns(void)
{
	FILE *file = fopen("/proc/self/timens_offsets", "re");
	char seconds[24] = "", nanoseconds[24] = "";

	if (!file)
		return 0;
	if (fscanf(file, "%*s %23s %23s", seconds, nanoseconds) != 2)
		*seconds = '\0';
	fclose(file);
	return strtoll(seconds, NULL, 10) * KSPAN_NS_PER_S + strtoll(nanoseconds, NULL, 10);
}

uint64_t kspan_monotonic_ns(clockid_t clock)
{
	static int64_t offset_ns;
	static bool has_offset;
	struct timespec now;

	if (!has_offset)
		offset_ns = read_offset_ns();
	has_offset = true;
	clock_gettime(clock, &now);
	return now.tv_sec * KSPAN_NS_PER_S + now.tv_nsec - offset_ns;
}
