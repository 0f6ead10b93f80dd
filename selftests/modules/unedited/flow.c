// SPDX-License-Identifier: GPL-2.0
/* Every way in which C can branch. A stage in the wrong place would change the result. */
#include <linux/bitops.h>
#include <linux/jump_label.h>
#include <linux/list.h>
#include <linux/minmax.h>

#include "plain.h"

#define STEP(n)		(sum = plain_mix(sum, n))
#define TWICE(n)	do { STEP(n); STEP(n); } while (0)
#define UNLESS(test)	if (test) {} else
#define NAMED(n)	case n: return sizeof(#n)

static DEFINE_STATIC_KEY_FALSE(never);
static u32 sum;

static noinline void branches(u32 n)
{
	if (n & 1)
		if (n & 2)
			STEP(1);
		else
			STEP(2);
	else if (n & 4)
		TWICE(3);
	else
		STEP(4);
	UNLESS(n & 8)
		STEP(5);
}

static noinline void jumps(u32 n)
{
again:
	STEP(6);
	if (n % 3 == 1)
		goto inside;
	if (n-- % 3)
		goto again;
	if (n & 1) {
		STEP(7);
inside:
		STEP(8);
	}
}

static noinline void cases(u32 n)
{
	switch (n % 6) {
	case 0:
	case 1:
		STEP(9);
		fallthrough;
	case 2: {
		u32 twice = 2 * n;

		if (n & 8)
			break;
		STEP(twice);
	}
		fallthrough;
	case 3 ... 4:
		STEP(10);
		break;
	default:
		return;
	}
	STEP(11);
}

static noinline u32 named(u32 n)
{
	switch (n) {
	NAMED(1);
	NAMED(10);
	}
	return 0;
}

static noinline void loops(u32 n)
{
	unsigned long bits = n, bit;
	u32 i = n % 4;

	do
		STEP(12);
	while (i--);
	for (i = 0; i < 5; i++) {
		if (i == 1)
			continue;
		if (i == n % 7)
			break;
		STEP(i);
	}
	while (i-- > 2)
		STEP(13);
	for (;;)
		if (STEP(14) & 1 || i++ > 6)
			break;
	for_each_set_bit(bit, &bits, 8)
		STEP(bit);
}

static noinline void lists(u32 n)
{
	struct item {
		struct list_head link;
		u32 value;
	} items[3], *item;
	LIST_HEAD(list);

	for (item = items; item < items + 3; item++) {
		item->value = n++;
		list_add(&item->link, &list);
	}
	list_for_each_entry(item, &list, link)
		if (item->value & 1)
			STEP(item->value);
}

static noinline u32 expressions(u32 n)
{
	u32 value = ({
		u32 half = n / 2;

		if (half == 3)
			return 77;
		max(half, 4U);
	});

	if (static_branch_unlikely(&never))
		value++;
	asm goto("" : : : : out);
	value += named(n);
out:
	return value;
}

static __always_inline u32 plain_helper(u32 n)
{
	return n + 1;
}

u32 plain_entry(u32 n);
noinstr u32 plain_entry(u32 n);

u32 plain_entry(u32 n)
{
	return plain_helper(n);
}

u32 plain_flow(u32 passes)
{
	u32 n;

	sum = 0;
	for (n = 0; n < passes; n++) {
		branches(n);
		jumps(n);
		cases(n);
		loops(n);
		lists(n);
		STEP(expressions(n) + plain_entry(n));
	}
	return sum;
}
