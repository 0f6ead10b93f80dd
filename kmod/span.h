/* SPDX-License-Identifier: GPL-2.0 */
/* What the rest of the module shares with the hot path. */
#ifndef KSPAN_KMOD_SPAN_H
#define KSPAN_KMOD_SPAN_H

#include <kspan.h>

#include "bank.h"
#include "clock.h"
#include "local.h"
#include "tokens.h"

/* Which spans go to the stream, and with what. */
struct kspan_span_filter {
	u64 min_cycles;
	u32 sample;
	bool stacks;
};

/* For the holder of the stream, while no bank streams. */
void kspan_filter_set(const struct kspan_span_filter *wanted);

/* The plan for a bank that streams through that filter. */
unsigned int kspan_filter_plan(void);

/* Context: Preemption disabled, for as long as the bank is used. It may be the sink. */
static __always_inline struct kspan_bank __percpu *kspan_desc_bank(const struct kspan_desc *desc)
{
	if (!kspan_local_usable())
		return kspan_bank_sink;
	/* The address orders what we read through it. Pairs with kspan_series_publish(). */
	return READ_ONCE(desc->bank);
}

/* The same, with NULL for the sink. */
static __always_inline struct kspan_bank __percpu *
kspan_desc_counting(const struct kspan_desc *desc)
{
	struct kspan_bank __percpu *bank = kspan_desc_bank(desc);

	return bank == kspan_bank_sink ? NULL : bank;
}

/* The same for a series, which may be NULL. It is the sink if that has given its banks back. */
static __always_inline struct kspan_bank __percpu *
kspan_series_bank(const struct kspan_series *series)
{
	if (!series || !kspan_local_usable())
		return kspan_bank_sink;
	/* The address orders what we read through it. Pairs with kspan_series_switch_bank(). */
	return READ_ONCE(series->live) ?: kspan_bank_sink;
}

/* The origin of a pass that begins now in a bank with @plan, unless it has a frame. */
static __always_inline u64 kspan_origin_now(unsigned int plan)
{
	u64 origin = __KSPAN_ORIGIN_RUNNING | READ_ONCE(kspan_epoch) | (u32)smp_processor_id();

	if (plan & KSPAN_PLAN_STREAM)
		origin |= KSPAN_ORIGIN_OF_STREAMED | __kspan_switches(current);
	return origin;
}

/* The running task's pid, or 0 outside a task. The idle tasks all have that pid too. */
static __always_inline u32 kspan_this_thread(void)
{
	return in_task() ? current->pid : 0;
}

#endif /* KSPAN_KMOD_SPAN_H */
