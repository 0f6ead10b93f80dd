// SPDX-License-Identifier: GPL-2.0
#include "source/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

int kspan_tracefs_open(const char *name, int flags)
{
	bool is_mounted = !access("/sys/kernel/tracing/events", F_OK);
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "/sys/kernel/%stracing/%s", is_mounted ? "" : "debug/", name);
	fd = open(path, flags | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}
