// SPDX-License-Identifier: GPL-2.0
/*
 * Measures what a probe adds to its caller, for net time. kspan probes a small function of the
 * kernel, and times a system call that calls it, with the probe and without.
 */
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/duration.h"
#include "core/u128.h"
#include "source/bpf/probes.h"

#define YARDSTICK	"__task_pid_nr_ns"	/* gettid() calls it once */
#define ROUNDS		64
#define CALLS		(1 << KSPAN_COST_SHIFT)	/* in a round, which thus has a cost's units */

static uint64_t least_ns(void)
{
	uint64_t least = UINT64_MAX;

	for (int round = 0; round < ROUNDS; round++) {
		uint64_t ns = kspan_monotonic_ns(CLOCK_MONOTONIC);

		for (int call = 0; call < CALLS; call++)
			syscall(SYS_gettid);
		ns = kspan_monotonic_ns(CLOCK_MONOTONIC) - ns;
		least = ns < least ? ns : least;
	}
	return least;
}

/* Clears what the yardstick counted. Returns its shortest span, or UINT64_MAX if it had none. */
static uint64_t take_floor(struct kspan_probes *probes)
{
	uint64_t least = UINT64_MAX;
	struct kspan_counted counted;

	ring_buffer__consume(probes->ring);
	if (kspan_cells_take(&probes->cells, 0))
		return least;
	while (kspan_cells_give(&probes->cells, probes->len, &counted))
		if (counted.counts->count && counted.counts->min < least)
			least = counted.counts->min;
	return least;
}

static bool measure(struct kspan_probes *probes, const struct kspan_clock *clock,
		    struct kspan_hook *hook, enum probe_route route)
{
	struct probe_cost *cost = &probes->bpf->bss->costs[route];
	uint64_t bare = least_ns(), timed, floor;

	if (route == PROBE_BY_MULTI ? kspan_hook_attach_many(&probes->templates, hook, &hook, 1) :
				      kspan_hook_attach(&probes->templates, hook, route))
		return false;
	timed = least_ns();
	kspan_hook_detach(&probes->templates, hook);
	floor = take_floor(probes);
	if (floor == UINT64_MAX || timed <= bare)
		return false;

	cost->whole = kspan_u128_scale(timed - bare, clock->hz, KSPAN_NS_PER_S);
	if (floor > cost->whole >> KSPAN_COST_SHIFT)
		floor = cost->whole >> KSPAN_COST_SHIFT;
	cost->outside = cost->whole - (floor << KSPAN_COST_SHIFT);
	if (!probes->floor_cycles || floor < probes->floor_cycles)
		probes->floor_cycles = floor;
	return true;
}

void kspan_probes_measure(struct kspan_probes *probes, const struct kspan_probe_setup *setup,
			  struct kspan_types *types)
{
	struct kspan_symbol symbol = { .module = KSPAN_CORE_KERNEL, .name = YARDSTICK };
	struct kspan_hook hook = { &symbol, .number = probes->nr_hooks, .cookie = probes->len };
	unsigned int routes = 0;

	for (size_t i = 0; i < setup->list->len && !symbol.address; i++)
		if (!strcmp(setup->list->items[i].name, YARDSTICK))
			symbol.address = setup->list->items[i].address;
	hook.type = kspan_types_find(types, &symbol, false);
	for (uint32_t i = 0; i < probes->len; i++)
		if (probes->probes[i].is_attached)
			for (uint32_t at = probes->probes[i].first_hook;
			     at < probes->probes[i].end_hook; at++)
				routes |= 1U << probes->hooks[at].route;

	probes->has_net = true;
	for (enum probe_route route = 0; route < PROBE_ROUTES && probes->has_net; route++)
		if (routes & 1U << route)
			probes->has_net = measure(probes, setup->clock, &hook, route);
	if (!probes->has_net)
		memset(probes->bpf->bss->costs, 0, sizeof(probes->bpf->bss->costs));
}
