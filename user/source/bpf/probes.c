// SPDX-License-Identifier: GPL-2.0
/*
 * The probes, as the feed of a live run. programs/probe.c does the timing.
 *
 * As in the module, each CPU has two banks. A cut changes which of them counts, waits for the
 * programs that are running to end, and then reads and clears the other. Spans come through one BPF
 * ring buffer, on CLOCK_MONOTONIC, and are put on the run's clock as they are read.
 */
#include "source/bpf/probes.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/duration.h"
#include "core/macros.h"
#include "source/bpf/context.h"
#include "source/bpf/shared.h"
#include "source/bpf/tasks.h"

#define RING_BYTES	(4U << 20)
#define POLL_NS		(10 * KSPAN_NS_PER_MS)
#define TALLIES_APART	4		/* so many keep two CPUs' tallies out of one cache line */

_Static_assert(KSPAN_MAX_PROBES < PROBE_NUMBER, "the yardstick and the tracks have numbers too");

static struct kspan_probes *probes_of(struct kspan_feed *feed)
{
	return container_of(feed, struct kspan_probes, feed);
}

static int take_span(void *self, void *data, size_t bytes)
{
	struct kspan_probes *probes = self;
	const struct probe_span *span = data;
	struct kspan_event *event = probes->next;

	(void)bytes;
	if (span->probe == probes->len)
		return 0;
	probes->latest_ns = span->end_ns;
	event->type = KSPAN_EVENT_SPAN;
	event->span = (struct kspan_span){
		.begin = kspan_axis_cycles(&probes->axis, span->end_ns) - span->cycles,
		.cycles = span->cycles,
		.extent = span->cycles,
		.nested_cost = span->nested_cost,
		.writer = span->writer,
		.site = probes->first_id + span->probe,
		.begin_cpu = span->begin_cpu,
		.flags = span->flags | KSPAN_SPAN_PROBED,
	};
	kspan_span_set_tags(&event->span, kspan_result_tags(span->result));
	return ++probes->next == probes->end ? -ENOSPC : 0;
}

static int load(struct kspan_probes *probes, const struct kspan_probe_setup *setup)
{
	const uint32_t nr_cpus = probes->cells.nr_cpus;
	struct probe_bpf *bpf = probes->bpf;
	uint64_t hz = setup->clock->hz;

	bpf->rodata->setup.cycles_per_ns = hz / KSPAN_NS_PER_S;
	bpf->rodata->setup.fraction = ((hz % KSPAN_NS_PER_S) << 32) / KSPAN_NS_PER_S;
	bpf->rodata->setup.lists = setup->lists_pending;
	bpf->rodata->setup.nests = probes->len > 1;
	bpf->rodata->setup.yardstick = probes->len;
	bpf->rodata->setup.tallies_per_cpu = probes->len + 1 + TALLIES_APART;
	bpf->rodata->setup.bank_bits = probes->cells.bank_bits;
	if (setup->filter) {
		bpf->rodata->setup.streams = true;
		bpf->rodata->setup.sample = setup->filter->sample;
		bpf->rodata->setup.min_cycles =
			kspan_filter_min_cycles(setup->filter, setup->clock);
	}
	kspan_tasks_compile(&bpf->rodata->tasks, setup->tasks);
	bpf_map__set_max_entries(bpf->maps.cells, 2 * nr_cpus << probes->cells.bank_bits);
	bpf_map__set_max_entries(bpf->maps.tallies, nr_cpus * bpf->rodata->setup.tallies_per_cpu);
	bpf_map__set_max_entries(bpf->maps.ring,
				 setup->filter ? RING_BYTES : (uint32_t)getpagesize());
	probes->templates = (struct kspan_hooks){
		.fsession = bpf->progs.kspan_fsession,
		.fentry = bpf->progs.kspan_fentry,
		.fexit = bpf->progs.kspan_fexit,
		.spare = bpf->progs.kspan_spare,
		.kprobe = bpf->progs.kspan_kprobe,
		.kretprobe = bpf->progs.kspan_kretprobe,
		.multi = bpf->progs.kspan_multi,
		.kprobes.nr_hooks = probes->nr_hooks + 1,
		.log = getenv("KSPAN_BPF_DEBUG") ? calloc(1, KSPAN_HOOK_LOG_BYTES) : NULL,
	};
	return probe_bpf__load(bpf);
}

/* Only BPF can tell our pid outside any namespace. */
static int learn_own_pid(const struct probe_bpf *bpf)
{
	LIBBPF_OPTS(bpf_test_run_opts, run);

	return bpf_prog_test_run_opts(bpf_program__fd(bpf->progs.kspan_own), &run);
}

static int learn_contexts(const struct probe_bpf *bpf)
{
	return kspan_context_learn(&(struct kspan_context_samplers){
		.softirq = bpf->progs.kspan_softirq,
		.hardirq = bpf->progs.kspan_hardirq,
		.softirq_offset = &bpf->bss->softirq_offset,
		.hardirq_offset = &bpf->bss->hardirq_offset,
	});
}

static int prepare_waiting(struct kspan_probes *probes)
{
	LIBBPF_OPTS(bpf_map_create_opts, options);

	probes->inner_fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, "kspan_inner", 4, 4, 1, NULL);
	if (probes->inner_fd < 0)
		return probes->inner_fd;
	options.inner_map_fd = probes->inner_fd;
	probes->outer_fd =
		bpf_map_create(BPF_MAP_TYPE_ARRAY_OF_MAPS, "kspan_outer", 4, 4, 1, &options);
	return probes->outer_fd < 0 ? probes->outer_fd : 0;
}

/* An update to a map of maps returns only when every program that was running has ended. */
static int wait_for_programs(const struct kspan_probes *probes)
{
	uint32_t key = 0;

	return bpf_map_update_elem(probes->outer_fd, &key, &probes->inner_fd, BPF_ANY);
}

static void raise_to(int64_t *most, int64_t value)
{
	if (value > *most)
		*most = value;
}

static int64_t read_count(const __s64 *count)
{
	return __atomic_load_n(count, __ATOMIC_RELAXED);
}

static struct probe_tally read_tally(const struct kspan_probes *probes, uint32_t probe)
{
	struct probe_tally sum = { 0 };

	for (size_t cpu = 0; cpu < probes->cells.nr_cpus; cpu++) {
		const struct probe_tally *tally =
			&probes->tallies[cpu * probes->bpf->rodata->setup.tallies_per_cpu + probe];

		sum.untimed += read_count(&tally->untimed);
		sum.kretprobe_runs += read_count(&tally->kretprobe_runs);
		sum.sessions += read_count(&tally->sessions);
		sum.bare_returns += read_count(&tally->bare_returns);
	}
	return sum;
}

/*
 * An fsession is one program, which may be skipped at either end of a call or at both. A call that
 * lost only its return looks like one that is under way, so those can raise the result a little.
 */
static int64_t calls_of_skips(int64_t skips, const struct probe_tally *tally)
{
	int64_t rest = skips > tally->bare_returns ? skips - tally->bare_returns : 0;
	int64_t open = tally->sessions > 0 ? tally->sessions : 0;

	return tally->bare_returns + (rest + (open < rest ? open : rest)) / 2;
}

/*
 * Finds the calls that returned untimed since this was last done. The counts cannot be read at one
 * instant, so a total can waver while calls are returning, and only its growth is taken. The
 * kretprobes' counts must be older than every program that is running, or a hit could pass for a
 * skip.
 */
static void take_missed(struct kspan_probes *probes, uint32_t i)
{
	struct kspan_probe *probe = &probes->probes[i];
	int64_t hits = -probe->early_hits, before = probe->missed;
	int64_t skipped = 0, in_sessions = 0, misses = 0;
	struct probe_tally tally;

	for (uint32_t at = probe->first_hook; at < probe->end_hook; at++) {
		const struct kspan_hook *hook = &probes->hooks[at];

		hits += probes->kretprobes[at].hits;
		misses += probes->kretprobes[at].misses;
		*(hook->route == PROBE_BY_FSESSION ? &in_sessions : &skipped) +=
			(int64_t)kspan_hook_skipped(hook);
	}
	tally = read_tally(probes, i);
	if (i == probes->len)
		misses = (int64_t)kspan_hook_skipped(&probes->link);
	raise_to(&probe->skipped, hits - tally.kretprobe_runs);
	raise_to(&probe->skipped, skipped);
	raise_to(&probe->missed,
		 probe->skipped + misses + calls_of_skips(in_sessions, &tally) + tally.untimed);
	probe->newly_missed = probe->missed - before;
}

static int start(struct kspan_feed *feed, struct kspan_run_info *info)
{
	struct kspan_probes *probes = probes_of(feed);

	if (!info->clock.floor_cycles)
		info->clock.floor_cycles = probes->floor_cycles;
	kspan_axis_init(&probes->axis, &info->clock, &info->begin);
	for (uint32_t i = 0; i <= probes->len; i++)
		probes->probes[i].early_hits = -read_tally(probes, i).kretprobe_runs;
	kspan_kprobes_count(&probes->templates.kprobes, probes->kretprobes);
	for (uint32_t i = 0; i <= probes->len; i++) {
		struct kspan_probe *probe = &probes->probes[i];

		for (uint32_t hook = probe->first_hook; hook < probe->end_hook; hook++)
			probe->early_hits += probes->kretprobes[hook].hits;
		take_missed(probes, i);
	}
	__atomic_store_n(&probes->bpf->bss->turn, 1, __ATOMIC_SEQ_CST);
	return 0;
}

/* Gives the site of the first probe from @next on that has one. */
static bool give_site(const struct kspan_probes *probes, uint32_t *next, struct kspan_event *event)
{
	while (*next <= probes->len) {
		const struct kspan_probe *probe = &probes->probes[(*next)++];

		if (!probe->is_attached)
			continue;
		event->type = KSPAN_EVENT_SITE;
		event->site = (struct kspan_site_info){
			.module = probe->module,
			.label = probe->function,
			.file = "",
			.function = probe->function,
			.id = probes->first_id + *next - 1,
			.flags = KSPAN_SITE_LOADED | KSPAN_SITE_ON |
				 (probes->has_net ? KSPAN_SITE_NET : 0),
			.kind = KSPAN_KIND_PROBE,
		};
		return true;
	}
	return false;
}

static int read_lost(struct kspan_probes *probes, struct kspan_event *event)
{
	struct probe_bpf__bss *shared = probes->bpf->bss;

	if (!__atomic_load_n(&shared->lost, __ATOMIC_ACQUIRE))
		return 0;
	event->type = KSPAN_EVENT_LOST;
	event->lost = (struct kspan_lost){
		.at = kspan_axis_cycles(&probes->axis, shared->lost_ns),
		.cpu = shared->lost_cpu,
	};
	event->lost.count = __atomic_exchange_n(&shared->lost, 0, __ATOMIC_SEQ_CST);
	return 1;
}

static void turn(struct kspan_feed *feed, bool is_last)
{
	struct kspan_probes *probes = probes_of(feed);

	probes->bank ^= 1;
	__atomic_store_n(&probes->bpf->bss->turn, is_last ? 0 : 1 + probes->bank, __ATOMIC_SEQ_CST);
}

static int cut(struct kspan_feed *feed, uint32_t flags, struct kspan_anchor *at,
	       struct kspan_clock *clock)
{
	struct kspan_probes *probes = probes_of(feed);
	int err;

	kspan_kprobes_count(&probes->templates.kprobes, probes->kretprobes);
	err = wait_for_programs(probes) ?: kspan_cells_take(&probes->cells, probes->bank ^ 1);
	for (uint32_t i = 0; i <= probes->len; i++)
		take_missed(probes, i);
	kspan_calls_clear(&probes->pending);
	probes->next_pending = 0;
	if (!err && flags & KSPAN_SNAPSHOT_PENDING && probes->bpf->rodata->setup.lists)
		err = kspan_calls_read(&probes->pending, bpf_map__fd(probes->bpf->maps.sets), at,
				       clock);
	probes->next_probe = 0;
	return err;
}

static bool give_counted(struct kspan_probes *probes, uint32_t i, struct kspan_event *event)
{
	struct kspan_probe *probe = &probes->probes[i];

	if (!kspan_cells_give(&probes->cells, i, &event->counted)) {
		if (!probe->newly_missed || !probe->is_attached)
			return false;
		/* The kernel does not say on which CPU it skipped a program. */
		probes->cells.counts = (struct kspan_counts){ .missed = probe->newly_missed };
		event->counted = (struct kspan_counted){ .counts = &probes->cells.counts };
		probe->newly_missed = 0;
	}
	event->type = KSPAN_EVENT_COUNTED;
	event->counted.site = probes->first_id + i;
	return true;
}

static int read_pending(struct kspan_probes *probes, struct kspan_event *event)
{
	if (probes->next_pending == probes->pending.len)
		return 0;
	event->type = KSPAN_EVENT_PENDING;
	event->pending = probes->pending.items[probes->next_pending++];
	event->pending.site += probes->first_id;
	return 1;
}

static int read_cut(struct kspan_feed *feed, struct kspan_event *event)
{
	struct kspan_probes *probes = probes_of(feed);

	/* The link has a row only once it has missed a call. */
	probes->probes[probes->len].is_attached |= !!probes->probes[probes->len].newly_missed;
	return (probes->next_probe && give_counted(probes, probes->next_probe - 1, event)) ||
	       give_site(probes, &probes->next_probe, event) || read_pending(probes, event);
}

static int read_spans(struct kspan_feed *feed, const struct kspan_anchor *now,
		      struct kspan_event *events, int room)
{
	struct kspan_probes *probes = probes_of(feed);
	int result;

	if (give_site(probes, &probes->announced, events))
		return 1;
	if (probes->latest_ns > now->monotonic_ns)
		return 0;

	kspan_axis_add(&probes->axis, now);
	if (read_lost(probes, events))
		return 1;
	probes->next = events;
	probes->end = events + room;
	result = ring_buffer__consume(probes->ring);
	return result < 0 && result != -ENOSPC ? result : (int)(probes->next - events);
}

static void close_probes(struct kspan_feed *feed)
{
	struct kspan_probes *probes = probes_of(feed);

	kspan_probes_detach(probes);
	if (probes->outer_fd >= 0)
		close(probes->outer_fd);
	if (probes->inner_fd >= 0)
		close(probes->inner_fd);
	if (probes->cells.all)
		kspan_array_unshare(probes->bpf->maps.cells, probes->cells.all);
	if (probes->tallies)
		kspan_array_unshare(probes->bpf->maps.tallies, probes->tallies);
	ring_buffer__free(probes->ring);
	probe_bpf__destroy(probes->bpf);
	kspan_calls_clear(&probes->pending);
	free(probes->cells.taken);
	free(probes->kretprobes);
	free(probes->hooks);
	free(probes->probes);
	free(probes);
}

static int prepare(struct kspan_probes *probes, const struct kspan_probe_setup *setup)
{
	int err, nr_cpus = libbpf_num_possible_cpus();

	if (nr_cpus < 0)
		return nr_cpus;
	probes->cells.nr_cpus = nr_cpus;
	probes->cells.bank_bits = kspan_cells_bank_bits(probes->len, nr_cpus);
	probes->probes = calloc(probes->len + 1, sizeof(*probes->probes));
	probes->hooks = calloc(probes->nr_hooks, sizeof(*probes->hooks));
	probes->kretprobes = calloc(probes->nr_hooks + 1, sizeof(*probes->kretprobes));
	probes->bpf = probe_bpf__open();
	if (!probes->probes || !probes->hooks || !probes->kretprobes || !probes->bpf)
		return -ENOMEM;
	probes->probes[probes->len] = (struct kspan_probe){ "*", "(any probe)" };

	err = load(probes, setup) ?: learn_own_pid(probes->bpf) ?: learn_contexts(probes->bpf);
	if (err)
		return err;
	probes->cells.all = kspan_array_share(probes->bpf->maps.cells);
	probes->tallies = kspan_array_share(probes->bpf->maps.tallies);
	if (!probes->cells.all || !probes->tallies)
		return -ENOMEM;
	probes->ring =
		ring_buffer__new(bpf_map__fd(probes->bpf->maps.ring), take_span, probes, NULL);
	return probes->ring ? prepare_waiting(probes) : -errno;
}

int kspan_probes_open(struct kspan_feed **feed, const struct kspan_probe_setup *setup)
{
	static const struct kspan_feed_ops ops = {
		.start = start,
		.turn = turn,
		.cut = cut,
		.read = read_spans,
		.read_cut = read_cut,
		.close = close_probes,
	};
	struct kspan_probes *probes = calloc(1, sizeof(*probes));
	int err;

	if (!probes)
		return -ENOMEM;
	probes->feed = (struct kspan_feed){ .ops = &ops, .fd = -1, .poll_ns = POLL_NS };
	probes->inner_fd = -1;
	probes->outer_fd = -1;
	probes->len = setup->functions->len;
	probes->nr_hooks = setup->functions->nr_symbols;
	probes->first_id = setup->first_id;

	err = prepare(probes, setup);
	if (err) {
		close_probes(&probes->feed);
		return err;
	}
	kspan_probes_attach(probes, setup);
	*feed = &probes->feed;
	return 0;
}
