// SPDX-License-Identifier: GPL-2.0
/*
 * Sets kspan's hot path up as a run would, with one CPU. The banks, plans, stamps and nested costs
 * come from the module's own functions, so a pass takes the path that it takes in a kernel.
 */
#include <linux/sizes.h>

#include "nest.h"
#include "rig.h"
#include "ring.h"
#include "series.h"
#include "site.h"
#include "span.h"

#define MAX_SITES	16
#define STACK_BYTES	SZ_64K

/* The driver's table of parameters, which the script has renamed. */
extern const struct kernel_param __start_driver_params[], __stop_driver_params[];

static struct subject_site {
	struct kspan_series series;
	struct kspan_site site;
	struct kspan_bank __percpu *bank;
	u64 counted;
} sites[MAX_SITES];
static unsigned int nr_sites, plan_now;

static struct task_struct task = { .pid = 1, .comm = "native" };
static char frames[2 * STACK_BYTES];

void *rig_task(void)
{
	return &task;
}

static int add_site(struct kspan_desc *desc)
{
	struct subject_site *it = &sites[nr_sites];

	if (nr_sites == MAX_SITES)
		return -E2BIG;
	nr_sites++;
	it->bank = kspan_bank_alloc(nr_sites, 0, 0, 0, true);
	if (!it->bank)
		return -ENOMEM;
	desc->twin = NULL;
	it->site.descs = desc;
	it->series.site = &it->site;
	it->series.kind = desc->kind;
	kspan_series_switch_bank(&it->series, it->bank, KSPAN_PLAN_COUNT);
	if (desc->kind == KSPAN_KIND_SCOPE)
		static_branch_enable(&desc->key);
	return 0;
}

int rig_start(void *slots)
{
	struct kspan_ring *ring = per_cpu_ptr(&kspan_rings, 0);
	const struct kernel_param *param;
	int err;

	/* This says that no other task wants the CPU. */
	clear_preempt_need_resched();
	raw_cpu_write(__kspan_nest.top, (void *)PTR_ALIGN(&frames[0], STACK_BYTES));
	ring->slots = slots;
	ring->bytes = RIG_RING_BYTES;
	ring->mask = RIG_RING_BYTES - 1;

	err = kspan_nest_measure();
	for (param = __start_driver_params; param < __stop_driver_params && !err; param++)
		err = add_site(param->arg);
	return err;
}

void rig_begin(unsigned int plan)
{
	unsigned int i;

	plan_now = plan;
	for (i = 0; i < nr_sites; i++)
		kspan_series_switch_bank(&sites[i].series, sites[i].bank,
					 (plan & RIG_NET ? KSPAN_PLAN_NESTED : 0) |
					 (plan & RIG_STREAM ? kspan_filter_plan() : 0));
	if (plan & RIG_NET)
		this_cpu_add(__kspan_nest_offset, __KSPAN_FRAME_BYTES);
}

const char *rig_end(const char *function, unsigned long passes, unsigned long *streamed)
{
	unsigned long scopes = 0, inside;
	unsigned int i;

	for (i = 0; i < nr_sites; i++) {
		const struct kspan_bank *bank = per_cpu_ptr(sites[i].bank, 0);
		const struct kspan_desc *desc = sites[i].site.descs;
		const unsigned long made = strcmp(desc->function, function) ? 0 : passes;

		sites[i].counted += made;
		if (bank->count != sites[i].counted)
			return "a site's count is not the number of its passes";
		if (bank->lost)
			return "the ring lost spans";
		scopes += desc->kind == KSPAN_KIND_SCOPE ? made : 0;
		*streamed += plan_now & RIG_STREAM ? made : 0;
	}
	if (!(plan_now & RIG_NET))
		return NULL;
	inside = kspan_nest_top()->passes;
	kspan_nest_pop(kspan_nest_top());
	return inside == scopes ? NULL : "net time missed some of the passes";
}

/* It copies each record out once, and decodes none. */
unsigned long rig_drain(void)
{
	static struct kspan_stacked_extra extra;
	static struct kspan_slot copy;
	struct kspan_ring_cursor cursor;
	unsigned long spans = 0;
	struct kspan_slot *slot;

	kspan_ring_visit(&cursor, 0);
	while ((slot = kspan_ring_peek(&cursor))) {
		copy = *slot;
		barrier_data(&copy);
		kspan_ring_copy_extra(&cursor, &extra, KSPAN_TAG_EXTRA_BYTES(copy.tag));
		spans += KSPAN_TAG_TYPE(copy.tag) == KSPAN_SLOT_SPAN;
		kspan_ring_consume(&cursor, slot);
	}
	kspan_ring_release(&cursor);
	return spans;
}

unsigned long rig_written(void)
{
	return kspan_remote_read(&per_cpu_ptr(&kspan_rings, 0)->head);
}

unsigned long rig_read(void)
{
	return atomic64_read(&per_cpu_ptr(&kspan_rings, 0)->tail);
}
