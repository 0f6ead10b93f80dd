// SPDX-License-Identifier: GPL-2.0
/* Spans with tags and sizes. Each command's counts follow from its arguments. */
#include <kspan.h>
#include <linux/sched.h>

#include "kspan_test.h"

/* Pass @nth goes to one of @disks in turn, or has no tags if there are none. */
static noinline void transfer(unsigned int nth, unsigned int disks, u64 spin_us)
{
	char name[16];

	snprintf(name, sizeof(name), "disk%u", disks ? nth % disks : 0);
	{
		KSPAN_SCOPE_NAMED(t, "transfer");

		if (disks) {
			kspan_tag_text(&t, "dev", (atomic64_inc(&evaluations), name));
			kspan_tag_symbol(&t, "op", nth % 3, { 0, "read" }, { 1, "write" });
			kspan_set_bytes(&t, 512 << nth % 4);
		}
		if (spin_us)
			spin_for(spin_us);
	}
}

static int transfers(u64 count, u64 disks)
{
	unsigned int nth;

	for (nth = 0; nth < count; nth++) {
		transfer(nth, disks, 0);
		cond_resched();
	}
	return 0;
}

/* Of two disks, the second takes @us for each pass. */
static int slow_disk(u64 count, u64 us)
{
	unsigned int nth;

	for (nth = 0; nth < count; nth++)
		transfer(nth, 2, nth % 2 ? us : 0);
	return 0;
}

/* One pass for each rule that <kspan/tag.h> gives. */
static int tag_rules(u64 unused, u64 unused_too)
{
	static const char *const texts[] = {
		"", "1234567", "12345678", "a b\"\033,=<", "0123456789012345678901234567890-cut",
		NULL,
	};
	static const long results[] = { 0, 4096, -EIO, -4000 };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(texts); i++) {
		KSPAN_SCOPE_NAMED(t, "texts");

		kspan_tag_text(&t, "text", texts[i]);
	}
	for (i = 0; i < ARRAY_SIZE(results); i++) {
		KSPAN_SCOPE_NAMED(t, "results");

		kspan_tag_errno(&t, "result", results[i]);
	}
	for (i = 0; i < 2; i++) {
		KSPAN_SCOPE_NAMED(t, "many tags");

		kspan_tag_int(&t, "a", 1);
		kspan_tag_int(&t, "b", 2);
		kspan_tag_int(&t, "c", S64_MIN);
		kspan_tag_int(&t, "d", 4);
		kspan_tag_int(&t, "fifth", 5);
		kspan_tag_text(&t, "b", "later");
		if (i)
			kspan_cancel(&t);
	}
	return 0;
}

/* No two values of @n have even their first tag in common. */
static noinline void pass_combination(u64 n)
{
	KSPAN_SCOPE_NAMED(t, "combination");

	kspan_tag_int(&t, "n", n);
	kspan_tag_text(&t, "text", "a name of several words");
	kspan_tag_symbol(&t, "parity", n & 1, { 0, "even" }, { 1, "odd" });
	kspan_tag_errno(&t, "result", 0);
}

/* With interrupts off, @count passes: of a new combination each, from @first on. */
static int burst(u64 first, u64 count)
{
	local_irq_disable();
	while (count--)
		pass_combination(first++);
	local_irq_enable();
	return 0;
}

/* The same, all of combination @n. */
static int flood(u64 n, u64 count)
{
	local_irq_disable();
	while (count--)
		pass_combination(n);
	local_irq_enable();
	return 0;
}

static int between_ns(u64 begin, u64 end)
{
	KSPAN_BETWEEN_NS("stamps", begin, end);
	return 0;
}

const struct test_command tag_commands[] = {
	{ "transfers", transfers },
	{ "slow_disk", slow_disk },
	{ "tag_rules", tag_rules },
	{ "combinations", burst },
	{ "one_combination", flood },
	{ "between_ns", between_ns },
	{}
};
