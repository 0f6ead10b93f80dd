// SPDX-License-Identifier: GPL-2.0
#include "source/node.h"

#include <errno.h>
#include <linux/major.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define QUOTE(text)		#text
#define STRING_OF(macro)	QUOTE(macro)

/* Looks for a line that is @before, the minor number and @after. */
static dev_t find_number(const char *path, const char *before, const char *after)
{
	FILE *file = fopen(path, "re");
	dev_t number = 0;
	char line[128];

	if (!file)
		return 0;
	while (!number && fgets(line, sizeof(line), file)) {
		unsigned long found;
		char *rest;

		if (strncmp(line, before, strlen(before)) != 0)
			continue;
		found = strtoul(line + strlen(before), &rest, 10);
		if (!strcmp(rest, after))
			number = makedev(MISC_MAJOR, found);
	}
	fclose(file);
	return number;
}

dev_t kspan_node_number(void)
{
	dev_t number = find_number("/sys/class/misc/kspan/dev", STRING_OF(MISC_MAJOR) ":", "\n");

	return number ? number : find_number("/proc/misc", "", " kspan\n");
}

int kspan_node_mend(const char *path, dev_t number)
{
	struct stat node;

	if (!lstat(path, &node)) {
		if (!S_ISCHR(node.st_mode) || major(node.st_rdev) != MISC_MAJOR ||
		    node.st_rdev == number)
			return 0;
		if (unlink(path) && errno != ENOENT)
			return -errno;
	}
	/* Another kspan may have got there first. */
	return mknod(path, S_IFCHR | 0600, number) && errno != EEXIST ? -errno : 0;
}
