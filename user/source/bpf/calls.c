// SPDX-License-Identifier: GPL-2.0
#include "source/bpf/calls.h"

#include <bpf/bpf.h>
#include <errno.h>

#include "core/duration.h"
#include "core/macros.h"
#include "core/u128.h"
#include "source/bpf/programs/probe.h"
#include "source/task_stack.h"

static int add_call(struct kspan_calls *calls, const struct probe_call *call, uint64_t begin)
{
	struct kspan_pending *items, pending = {
		.begin = begin,
		.submitter = { .tid = call->tid, .cpu = call->cpu, .context = call->context },
		.site = call->listed_as - 1,
	};

	/* A call that never returns, as do_exit() does not, leaves its slot behind. */
	if (call->context == KSPAN_CONTEXT_TASK && !kspan_task_is_here(&pending.submitter))
		return 0;
	items = kspan_array_grow(calls->items, calls->len, &calls->room, sizeof(*items));
	if (!items)
		return -ENOMEM;
	if (call->context == KSPAN_CONTEXT_TASK && calls->len < KSPAN_MAX_TASK_STACKS)
		pending.stack = kspan_task_stack(call->tid);
	calls->items = items;
	items[calls->len++] = pending;
	return 0;
}

int kspan_calls_read(struct kspan_calls *calls, int fd, const struct kspan_anchor *at,
		     const struct kspan_clock *clock)
{
	int err = 0;

	for (uint32_t index = 0; index < 1U << PROBE_SET_BITS && !err; index++) {
		struct probe_set set = { 0 };

		err = bpf_map_lookup_elem(fd, &index, &set);
		for (const struct probe_call *call = set.calls;
		     call < set.calls + PROBE_WAYS && !err; call++) {
			if (!call->key || !call->listed_as || !call->begin_ns ||
			    call->begin_ns > at->monotonic_ns)
				continue;
			err = add_call(calls, call,
				       at->cycles -
					       kspan_u128_scale(at->monotonic_ns - call->begin_ns,
								clock->hz, KSPAN_NS_PER_S));
		}
	}
	return err;
}

void kspan_calls_clear(struct kspan_calls *calls)
{
	for (size_t i = 0; i < calls->len; i++)
		free((void *)calls->items[i].stack);
	free(calls->items);
	*calls = (struct kspan_calls){ 0 };
}
