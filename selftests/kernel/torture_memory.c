// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guest.h"
#include "torture.h"

/*
 * The kernel's own use wanders: it keeps spare per-CPU pages, and the stacks of
 * dead tasks. The slack is below what a leak at each load or each run comes to.
 */
#define PERCPU_SLACK_KIB	(getpagesize() > 4096 ? 16 * getpagesize() / 1024 : 256)
#define VMALLOC_SLACK_KIB	512
#define KMALLOC_SLACK_KIB	256

#define SETTLING_TRIES		30

static long long meminfo_kib(const char *key)
{
	FILE *file = fopen("/proc/meminfo", "r");
	long long kib = -1;
	char line[128];

	check(file, "/proc/meminfo");
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, key, strlen(key)))
			kib = strtoll(line + strlen(key), NULL, 10);
	fclose(file);
	check(kib >= 0, key);
	return kib;
}

/* Free objects count as active while a CPU, or KASAN's quarantine, holds on to them. */
static void shrink_cache(const char *name)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/kernel/slab/%s/shrink", name);
	write_file(path, "1");
}

/* Of the caches that kspan uses. The others hold the guest's files and tasks. */
static long long kmalloc_kib(bool shrink)
{
	FILE *file = fopen("/proc/slabinfo", "r");
	long long bytes = 0, active, size;
	char line[256], name[64];

	check(file, "/proc/slabinfo");
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, "%63s %lld %*d %lld", name, &active, &size) != 3 || !active ||
		    strncmp(name, "kmalloc-", strlen("kmalloc-")) || strstr(name, "-cg-") ||
		    strstr(name, "-rcl-"))
			continue;
		if (shrink)
			shrink_cache(name);
		bytes += active * size;
	}
	fclose(file);
	return bytes / 1024;
}

struct torture_memory torture_measure_memory(void)
{
	struct torture_memory memory;
	int fd = open_kspan();

	memory.kspan_bytes = get_info(fd).memory_bytes;
	close(fd);
	check(!torture_load("torture_pad", ""), "load torture_pad");
	kmalloc_kib(true);
	memory.kmalloc_kib = kmalloc_kib(false);
	memory.percpu_kib = meminfo_kib("Percpu:");
	memory.vmalloc_kib = meminfo_kib("VmallocUsed:");
	check(!unload_module("torture_pad"), "unload torture_pad");
	return memory;
}

static bool has_returned(const struct torture_memory *now, const struct torture_memory *before)
{
	return now->percpu_kib <= before->percpu_kib + PERCPU_SLACK_KIB &&
	       now->vmalloc_kib <= before->vmalloc_kib + VMALLOC_SLACK_KIB &&
	       now->kmalloc_kib <= before->kmalloc_kib + KMALLOC_SLACK_KIB;
}

void torture_expect_memory(const struct torture_memory *before)
{
	struct torture_memory now = torture_measure_memory();

	if (now.kspan_bytes != before->kspan_bytes)
		torture_fail("kspan holds %lld bytes, not %lld", now.kspan_bytes,
			     before->kspan_bytes);
	/* The kernel frees some things from RCU callbacks and workers. */
	for (int i = 0; i < SETTLING_TRIES && !has_returned(&now, before); i++) {
		sleep(1);
		now = torture_measure_memory();
	}
	fprintf(stderr, "# memory: kspan %lld bytes; per-CPU %+lld KiB, vmalloc %+lld KiB, kmalloc %+lld KiB\n",
		now.kspan_bytes, now.percpu_kib - before->percpu_kib,
		now.vmalloc_kib - before->vmalloc_kib, now.kmalloc_kib - before->kmalloc_kib);
	if (!has_returned(&now, before))
		torture_fail("the kernel's memory did not return to where it began");
}
