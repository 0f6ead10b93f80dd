// SPDX-License-Identifier: GPL-2.0
/* One empty function, timed by kspan and in each of the other ways. See subject.h. */
#include <kspan.h>
#include <linux/sort.h>
#include <linux/timex.h>

#include "subject.h"

#define CREATE_TRACE_POINTS
#include "peers_event.h"

#ifdef CONFIG_X86
#define read_counter() rdtsc_ordered()
#else
#define read_counter() get_cycles()
#endif

/* Also the one that tracers and probes attach to. */
static noinline void bare_subject(void)
{
	barrier();
}

static noinline void scope_subject(void)
{
	KSPAN_SCOPE("subject");
	barrier();
}

static noinline void counter_subject(void)
{
	u64 begin = read_counter();

	barrier();
	WRITE_ONCE(reading, read_counter() - begin);
}

static noinline void ktime_subject(void)
{
	u64 begin = ktime_get_ns();

	barrier();
	WRITE_ONCE(reading, ktime_get_ns() - begin);
}

static noinline void event_subject(void)
{
	u64 begin = ktime_get_ns();

	barrier();
	trace_took(ktime_get_ns() - begin);
}

DEFINE_SUBJECT(bare);
DEFINE_SUBJECT(scope);
DEFINE_SUBJECT(counter);
DEFINE_SUBJECT(ktime);
DEFINE_SUBJECT(event);

static int compare_readings(const void *a, const void *b)
{
	const u64 *left = a, *right = b;

	return (*left > *right) - (*left < *right);
}

/* How many of the last subject's passes left a reading, and the median of those. */
static int get_readings(char *to, const struct kernel_param *param)
{
	unsigned int count = 0;

	sort(readings, passes_made, sizeof(*readings), compare_readings, NULL);
	while (count < passes_made && readings[count] != NO_READING)
		count++;
	return sysfs_emit(to, "%u %llu\n", count, readings[count / 2]);
}

static const struct kernel_param_ops readings_ops = { .get = get_readings };

module_param_cb(readings, &readings_ops, NULL, 0400);

MODULE_DESCRIPTION("Compares kspan with other ways of timing kernel code");
MODULE_LICENSE("GPL");
