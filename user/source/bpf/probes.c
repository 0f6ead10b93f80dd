// SPDX-License-Identifier: GPL-2.0
/*
 * The probes, as the feed of a live run. programs/probe.c does the timing.
 *
 * As in the module, each probe has two banks on each CPU. A cut changes which of them counts, waits
 * for the programs that are running to end, and then reads and clears the other. Spans come through
 * one BPF ring buffer, on CLOCK_MONOTONIC, and are put on the run's clock as they are read.
 */
#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/duration.h"
#include "core/macros.h"
#include "probe.skel.h"
#include "source/axis.h"
#include "source/bpf.h"
#include "source/bpf/calls.h"
#include "source/bpf/context.h"
#include "source/bpf/hook.h"
#include "source/bpf/programs/probe.h"

#define RING_BYTES	(4U << 20)
#define POLL_NS		(10 * KSPAN_NS_PER_MS)

_Static_assert(PROBE_MOST == KSPAN_MAX_PROBES && PROBE_NUMBER == PROBE_MOST - 1,
	       "the programs count for each probe");

struct probe {
	struct kspan_symbol symbol;	/* the first of its function's */
	uint32_t first_hook;
	uint32_t end_hook;
	int64_t missed;			/* up to the last cut */
	uint64_t newly_missed;		/* the part of that since the cut before */
	int64_t skipped;		/* the part of that for which no return's program ran */
	int64_t early_hits;		/* of its kretprobes, before they had a program */
};

struct kspan_probes {
	struct kspan_feed feed;
	struct probe_bpf *bpf;
	struct kspan_hooks hooks;
	struct probe probes[KSPAN_MAX_PROBES];
	uint32_t len;
	struct kspan_hook attached[KSPAN_MAX_SYMBOLS];
	uint32_t nr_attached;
	uint32_t room;
	uint32_t first_id;
	uint32_t nr_cpus;
	uint32_t bank;			/* the one that counts */
	struct probe_bank *banks;	/* of the probe whose cut is being read, by CPU */
	uint32_t next_probe;		/* how far the reading of a cut has come */
	uint32_t next_cpu;
	struct kspan_counts counts;	/* of the COUNTED event that was given last */
	struct kspan_bucket buckets[KSPAN_HIST_LONG_BUCKETS];
	struct kspan_calls pending;
	size_t next_pending;
	int inner_fd;			/* these two serve only wait_for_programs() */
	int outer_fd;

	struct ring_buffer *ring;
	struct kspan_axis axis;
	uint32_t announced;		/* how many sites have been given */
	uint64_t latest_ns;		/* the end of the last span that was given */
	struct kspan_event *next;	/* during a read */
	struct kspan_event *end;
};

static struct kspan_probes *probes_of(struct kspan_feed *feed)
{
	return container_of(feed, struct kspan_probes, feed);
}

static int take_span(void *self, void *data, size_t bytes)
{
	struct kspan_probes *probes = self;
	const struct probe_span *span = data;
	struct kspan_event *event = probes->next++;

	(void)bytes;
	probes->latest_ns = span->end_ns;
	event->type = KSPAN_EVENT_SPAN;
	event->span = (struct kspan_span){
		.begin = kspan_axis_cycles(&probes->axis, span->end_ns) - span->cycles,
		.cycles = span->cycles,
		.extent = span->cycles,
		.writer = span->writer,
		.site = probes->first_id + span->probe,
		.begin_cpu = span->begin_cpu,
		.flags = span->flags | KSPAN_SPAN_PROBED,
	};
	return probes->next == probes->end ? -ENOSPC : 0;
}

static int load(struct kspan_probes *probes, const struct kspan_probe_setup *setup)
{
	struct probe_bpf *bpf = probes->bpf;
	uint64_t hz = setup->clock->hz;

	bpf->rodata->setup.cycles_per_ns = hz / KSPAN_NS_PER_S;
	bpf->rodata->setup.fraction = ((hz % KSPAN_NS_PER_S) << 32) / KSPAN_NS_PER_S;
	bpf->rodata->setup.lists = setup->lists_pending;
	if (setup->filter) {
		bpf->rodata->setup.streams = true;
		bpf->rodata->setup.sample = setup->filter->sample;
		bpf->rodata->setup.min_cycles =
			kspan_filter_min_cycles(setup->filter, setup->clock);
	}
	bpf_map__set_max_entries(bpf->maps.banks, 2 * setup->room);
	bpf_map__set_max_entries(bpf->maps.ring,
				 setup->filter ? RING_BYTES : (uint32_t)getpagesize());
	probes->hooks = (struct kspan_hooks){
		.fentry = setup->only_kprobes ? NULL : bpf->progs.kspan_fentry,
		.fexit = bpf->progs.kspan_fexit,
		.spare = bpf->progs.kspan_spare,
		.kprobe = bpf->progs.kspan_kprobe,
		.kretprobe = bpf->progs.kspan_kretprobe,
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

static void detach_from(struct kspan_probes *probes, uint32_t first)
{
	while (probes->nr_attached > first)
		kspan_hook_detach(&probes->hooks, &probes->attached[--probes->nr_attached]);
}

static int attach(struct kspan_probes *probes, const struct kspan_symbol *symbol, uint64_t cookie)
{
	uint32_t number = probes->nr_attached;
	int err;

	if (symbol->copies > 1)
		return -ENOTUNIQ;
	if (number == KSPAN_MAX_SYMBOLS)
		return -E2BIG;
	err = kspan_hook_attach(&probes->hooks, &probes->attached[number], symbol, number,
				cookie | (symbol->is_part ? PROBE_IS_PART : 0));
	probes->nr_attached += !err;
	return err;
}

static bool is_probed(const struct kspan_symbol *symbol, const struct kspan_symbol *probed)
{
	if (strcmp(symbol->module, probed->module) != 0)
		return false;
	/* Each of two functions that share their code names the other after itself. */
	return !strcmp(symbol->function, probed->function) ||
	       (symbol->address && symbol->address == probed->address &&
		strchr(symbol->function, '|'));
}

int kspan_probes_add(struct kspan_feed *feed, const struct kspan_symbol *symbols, size_t len,
		     const struct kspan_symbol **refused)
{
	struct kspan_probes *probes = probes_of(feed);
	struct probe *probe = probes->probes;
	uint64_t cookie = probes->len;
	int err = 0;

	*refused = symbols;
	for (; probe < probes->probes + probes->len; probe++)
		if (is_probed(symbols, &probe->symbol))
			return 0;
	if (probes->len == probes->room)
		return -E2BIG;

	for (size_t i = 0; i < len; i++)
		cookie |= symbols[i].is_part ? PROBE_HAS_PARTS : 0;
	*probe = (struct probe){ .symbol = *symbols, .first_hook = probes->nr_attached };
	for (size_t i = 0; i < len && !err; i++) {
		*refused = &symbols[i];
		err = attach(probes, &symbols[i], cookie);
	}
	if (err)
		detach_from(probes, probe->first_hook);
	probe->end_hook = probes->nr_attached;
	probes->len += !err;
	return err;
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

/*
 * The calls that returned untimed since this was last asked. The counts cannot be read at one
 * instant, so a total can waver while calls are returning, and only its growth is taken.
 * @kernel must be older than every program that is running, or a hit could pass for a skip.
 */
static uint64_t take_missed(struct kspan_probes *probes, uint32_t i,
			    const struct kspan_kretprobe_counts *kernel)
{
	const struct probe_bpf__bss *shared = probes->bpf->bss;
	struct probe *probe = &probes->probes[i];
	int64_t unanswered = -probe->early_hits - read_count(&shared->kretprobe_runs[i]);
	int64_t before = probe->missed, skipped = 0, misses = 0;

	for (uint32_t hook = probe->first_hook; hook < probe->end_hook; hook++) {
		unanswered += kernel[hook].hits;
		misses += kernel[hook].misses;
		skipped += (int64_t)kspan_hook_skipped(&probes->attached[hook]);
	}
	raise_to(&probe->skipped, unanswered);
	raise_to(&probe->skipped, skipped);
	raise_to(&probe->missed, probe->skipped + misses + read_count(&shared->unmatched[i]));
	return probe->missed - before;
}

static int start(struct kspan_feed *feed, struct kspan_run_info *info)
{
	struct kspan_probes *probes = probes_of(feed);
	struct kspan_kretprobe_counts kernel[KSPAN_MAX_SYMBOLS] = { 0 };

	kspan_axis_init(&probes->axis, &info->clock, &info->begin);
	for (uint32_t i = 0; i < probes->len; i++)
		probes->probes[i].early_hits = -read_count(&probes->bpf->bss->kretprobe_runs[i]);
	kspan_kprobes_count(&probes->hooks.kprobes, kernel);
	for (uint32_t i = 0; i < probes->len; i++) {
		struct probe *probe = &probes->probes[i];

		for (uint32_t hook = probe->first_hook; hook < probe->end_hook; hook++)
			probe->early_hits += kernel[hook].hits;
		take_missed(probes, i, kernel);
	}
	__atomic_store_n(&probes->bpf->bss->turn, 1, __ATOMIC_SEQ_CST);
	return 0;
}

static struct kspan_site_info site_of(const struct kspan_probes *probes, uint32_t probe)
{
	const struct kspan_symbol *symbol = &probes->probes[probe].symbol;

	return (struct kspan_site_info){
		.module = symbol->module,
		.label = symbol->function,
		.file = "",
		.function = symbol->function,
		.id = probes->first_id + probe,
		.flags = KSPAN_SITE_LOADED | KSPAN_SITE_ON,
		.kind = KSPAN_KIND_PROBE,
	};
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
	struct kspan_kretprobe_counts kernel[KSPAN_MAX_SYMBOLS] = { 0 };
	struct kspan_probes *probes = probes_of(feed);
	int err;

	kspan_kprobes_count(&probes->hooks.kprobes, kernel);
	err = wait_for_programs(probes);
	for (uint32_t i = 0; i < probes->len; i++)
		probes->probes[i].newly_missed = take_missed(probes, i, kernel);
	kspan_calls_clear(&probes->pending);
	probes->next_pending = 0;
	if (!err && flags & KSPAN_SNAPSHOT_PENDING && probes->bpf->rodata->setup.lists)
		err = kspan_calls_read(&probes->pending, bpf_map__fd(probes->bpf->maps.sets), at,
				       clock);
	probes->next_probe = 0;
	probes->next_cpu = probes->nr_cpus;
	return err;
}

/* Describes what @cpu counted for the probe in hand, and returns false if that is nothing. */
static bool count_cpu(struct kspan_probes *probes, uint32_t cpu, struct kspan_event *event)
{
	const struct probe_bank *bank = &probes->banks[cpu];
	struct kspan_counts *counts = &probes->counts;
	uint32_t probe = probes->next_probe - 1;

	*counts = (struct kspan_counts){
		.sum_low = bank->sum,
		.min = ~bank->not_min,
		.max = bank->max,
		.invalid = bank->invalid,
		.lost = bank->lost,
		.filtered = bank->filtered,
		/* The kernel does not say on which CPU it skipped a program. */
		.missed = cpu ? 0 : probes->probes[probe].newly_missed,
	};
	event->type = KSPAN_EVENT_COUNTED;
	event->counted = (struct kspan_counted){
		.counts = counts,
		.buckets = probes->buckets,
		.site = probes->first_id + probe,
		.cpu = cpu,
	};
	for (uint32_t i = 0; i < KSPAN_HIST_LONG_BUCKETS; i++) {
		if (!bank->buckets[i])
			continue;
		probes->buckets[event->counted.nr_buckets++] =
			(struct kspan_bucket){ .index = i, .count = bank->buckets[i] };
		counts->count += bank->buckets[i];
	}
	return counts->count || counts->invalid || counts->missed;
}

/* Copies out a probe's bank that no program is using, and clears it. */
static int take_bank(struct kspan_probes *probes, uint32_t probe)
{
	int fd = bpf_map__fd(probes->bpf->maps.banks);
	uint32_t key = 2 * probe + (probes->bank ^ 1);

	/* The second half of the array is never written, and so stays zeroed. */
	return bpf_map_lookup_elem(fd, &key, probes->banks) ?:
	       bpf_map_update_elem(fd, &key, probes->banks + probes->nr_cpus, BPF_ANY);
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

	while (probes->next_cpu < probes->nr_cpus)
		if (count_cpu(probes, probes->next_cpu++, event))
			return 1;
	if (probes->next_probe == probes->len)
		return read_pending(probes, event);

	event->type = KSPAN_EVENT_SITE;
	event->site = site_of(probes, probes->next_probe);
	probes->next_cpu = 0;
	return take_bank(probes, probes->next_probe++) ?: 1;
}

static int read_spans(struct kspan_feed *feed, const struct kspan_anchor *now,
		      struct kspan_event *events, int room)
{
	struct kspan_probes *probes = probes_of(feed);
	int result;

	if (probes->announced < probes->len) {
		events->type = KSPAN_EVENT_SITE;
		events->site = site_of(probes, probes->announced++);
		return 1;
	}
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

	detach_from(probes, 0);
	kspan_hooks_destroy(&probes->hooks);
	if (probes->outer_fd >= 0)
		close(probes->outer_fd);
	if (probes->inner_fd >= 0)
		close(probes->inner_fd);
	ring_buffer__free(probes->ring);
	probe_bpf__destroy(probes->bpf);
	kspan_calls_clear(&probes->pending);
	free(probes->banks);
	free(probes);
}

static int prepare(struct kspan_probes *probes, const struct kspan_probe_setup *setup)
{
	int err, nr_cpus = libbpf_num_possible_cpus();

	if (nr_cpus < 0)
		return nr_cpus;
	probes->nr_cpus = nr_cpus;
	probes->banks = calloc(2 * (size_t)nr_cpus, sizeof(*probes->banks));
	probes->bpf = probe_bpf__open();
	if (!probes->banks || !probes->bpf)
		return -ENOMEM;

	err = load(probes, setup) ?: learn_own_pid(probes->bpf) ?: learn_contexts(probes->bpf);
	if (err)
		return err;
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
	probes->room = setup->room;
	probes->first_id = setup->first_id;

	err = prepare(probes, setup);
	if (err)
		close_probes(&probes->feed);
	else
		*feed = &probes->feed;
	return err;
}
