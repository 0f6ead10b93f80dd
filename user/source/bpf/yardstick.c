// SPDX-License-Identifier: GPL-2.0
#include "source/bpf/yardstick.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/duration.h"
#include "core/u128.h"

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

void kspan_yardstick_init(struct kspan_yardstick *yardstick, const struct kspan_probes *probes,
			  const struct kspan_symbol_list *list, struct kspan_types *types)
{
	*yardstick = (struct kspan_yardstick){
		.symbol = { .module = KSPAN_CORE_KERNEL, .name = YARDSTICK },
		.hook = { &yardstick->symbol, .number = probes->nr_hooks, .cookie = probes->len },
	};
	for (size_t i = 0; i < list->len && !yardstick->symbol.address; i++)
		if (!strcmp(list->items[i].name, YARDSTICK))
			yardstick->symbol.address = list->items[i].address;
	yardstick->hook.type = kspan_types_find(types, &yardstick->symbol, false);
}

/* Times the yardstick, which is attached, and detaches it. */
static void time_route(struct kspan_yardstick *yardstick, struct kspan_probes *probes)
{
	const enum probe_route route = yardstick->hook.route;

	yardstick->timed_ns[route] = least_ns();
	kspan_hook_detach(&probes->templates, &yardstick->hook);
	yardstick->floors[route] = take_floor(probes);
}

/* A call costs more in a link of many, in which the kernel has to look for its function. */
void kspan_yardstick_try_link(struct kspan_yardstick *yardstick, struct kspan_probes *probes,
			      struct kspan_hook **members, size_t len)
{
	members[len] = &yardstick->hook;
	if (!kspan_hook_attach_many(&probes->templates, &yardstick->hook, members, len + 1))
		time_route(yardstick, probes);
}

static bool measure(struct kspan_yardstick *yardstick, struct kspan_probes *probes,
		    const struct kspan_clock *clock, enum probe_route route)
{
	struct probe_cost *cost = &probes->bpf->bss->costs[route];
	uint64_t bare_ns = least_ns(), floor;

	if (route != PROBE_BY_MULTI &&
	    !kspan_hook_attach(&probes->templates, &yardstick->hook, route))
		time_route(yardstick, probes);
	floor = yardstick->floors[route];
	if (floor == UINT64_MAX || yardstick->timed_ns[route] <= bare_ns)
		return false;

	cost->whole =
		kspan_u128_scale(yardstick->timed_ns[route] - bare_ns, clock->hz, KSPAN_NS_PER_S);
	if (floor > cost->whole >> KSPAN_COST_SHIFT)
		floor = cost->whole >> KSPAN_COST_SHIFT;
	cost->outside = cost->whole - (floor << KSPAN_COST_SHIFT);
	if (!probes->floor_cycles || floor < probes->floor_cycles)
		probes->floor_cycles = floor;
	return true;
}

void kspan_yardstick_finish(struct kspan_yardstick *yardstick, struct kspan_probes *probes,
			    const struct kspan_clock *clock)
{
	unsigned int routes = 0;

	for (uint32_t i = 0; i < probes->nr_hooks; i++)
		if (probes->probes[probes->hooks[i].symbol->number].is_attached)
			routes |= 1U << probes->hooks[i].route;

	probes->has_net = true;
	for (enum probe_route route = 0; route < PROBE_ROUTES && probes->has_net; route++)
		if (routes & 1U << route)
			probes->has_net = measure(yardstick, probes, clock, route);
	if (!probes->has_net)
		memset(probes->bpf->bss->costs, 0, sizeof(probes->bpf->bss->costs));
}
