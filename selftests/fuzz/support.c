// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"

void fuzz_fail(const char *file, int line, const char *property)
{
	char text[512];

	/* libFuzzer closes stderr, to silence the tool, and keeps a copy for the sanitizers. */
	snprintf(text, sizeof(text), "%s:%d: not true: %s", file, line, property);
	__sanitizer_report_error_summary(text);
	abort();
}

int fuzz_as_file(const void *data, size_t len)
{
	int fd = memfd_create("fuzz", 0);

	REQUIRE(fd >= 0 && pwrite(fd, data, len, 0) == (ssize_t)len);
	return fd;
}

int fuzz_as_pipe(const void *data, size_t len)
{
	int ends[2];

	REQUIRE(!pipe2(ends, O_NONBLOCK));
	if (len > (size_t)fcntl(ends[1], F_GETPIPE_SZ))
		fcntl(ends[1], F_SETPIPE_SZ, (int)len);
	REQUIRE(write(ends[1], data, len) == (ssize_t)len);
	close(ends[1]);
	return ends[0];
}
