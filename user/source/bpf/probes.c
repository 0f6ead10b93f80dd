// SPDX-License-Identifier: GPL-2.0
#include "source/probes.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/axis.h"
#include "core/duration.h"
#include "core/record.h"
#include "probe.skel.h"
#include "source/bpf/context.h"
#include "source/bpf/hook.h"
#include "source/bpf/probe_abi.h"

#define RING_BYTES	(4U << 20)

_Static_assert(PROBE_MOST == KSPAN_MAX_PROBES && PROBE_NUMBER == PROBE_MOST - 1,
	       "the programs count for each probe");

struct probe {
	struct kspan_symbol symbol;	/* the first of its function's */
	uint32_t first_hook;
	uint32_t end_hook;
	int64_t missed;			/* up to the last cut */
	int64_t skipped;		/* the part of that for which no return's program ran */
	int64_t early_hits;		/* of its kretprobes, before they had a program */
};

struct kspan_probes {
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
	struct probe_bank *banks;	/* one for each CPU */
	int inner_fd;			/* these two serve only wait_for_programs() */
	int outer_fd;

	struct ring_buffer *ring;
	struct kspan_clock clock;
	struct kspan_axis axis;
	uint32_t announced;		/* sites */
	struct kspan_event *next;	/* during a read */
	struct kspan_event *end;
};

static int take_span(void *self, void *data, size_t bytes)
{
	struct kspan_probes *probes = self;
	const struct probe_span *span = data;
	struct kspan_event *event = probes->next++;

	(void)bytes;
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

int kspan_probes_open(struct kspan_probes **opened, const struct kspan_probe_setup *setup)
{
	struct kspan_probes *probes = calloc(1, sizeof(*probes));
	int err, nr_cpus = libbpf_num_possible_cpus();

	*opened = probes;
	if (!probes)
		return -ENOMEM;
	probes->inner_fd = -1;
	probes->outer_fd = -1;
	if (nr_cpus < 0)
		return nr_cpus;
	probes->nr_cpus = nr_cpus;
	probes->room = setup->room;
	probes->first_id = setup->first_id;
	probes->clock = *setup->clock;
	probes->banks = calloc(nr_cpus, sizeof(*probes->banks));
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

static void detach_from(struct kspan_probes *probes, uint32_t first)
{
	while (probes->nr_attached > first)
		kspan_hook_detach(&probes->hooks, &probes->attached[--probes->nr_attached]);
}

void kspan_probes_close(struct kspan_probes *probes)
{
	if (!probes)
		return;
	detach_from(probes, 0);
	kspan_hooks_destroy(&probes->hooks);
	if (probes->outer_fd >= 0)
		close(probes->outer_fd);
	if (probes->inner_fd >= 0)
		close(probes->inner_fd);
	ring_buffer__free(probes->ring);
	probe_bpf__destroy(probes->bpf);
	free(probes->banks);
	free(probes);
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

int kspan_probes_add(struct kspan_probes *probes, const struct kspan_symbol *symbols, size_t len,
		     const struct kspan_symbol **refused)
{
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

void kspan_probes_start(struct kspan_probes *probes, const struct kspan_anchor *now)
{
	struct kspan_kretprobe_counts kernel[KSPAN_MAX_SYMBOLS] = { 0 };

	kspan_axis_init(&probes->axis, &probes->clock, now);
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
}

static struct kspan_site site_of(const struct kspan_probes *probes, uint32_t probe)
{
	const struct kspan_symbol *symbol = &probes->probes[probe].symbol;

	return (struct kspan_site){
		.module = symbol->module,
		.label = symbol->function,
		.file = "",
		.function = symbol->function,
		.id = probes->first_id + probe,
		.flags = KSPAN_SITE_LOADED | KSPAN_SITE_ON,
		.kind = KSPAN_KIND_PROBE,
	};
}

static void put_site(FILE *out, struct kspan_site site)
{
	struct {
		struct kspan_site_rec head;
		char module[KSPAN_MODULE_BYTES];
		char name[KSPAN_NAME_BYTES];
		char file[KSPAN_RECORD_ALIGN];
	} record = { .head = {
		.rec = { KSPAN_REC_SITE, sizeof(record) },
		.id = site.id,
		.flags = site.flags,
		.kind = site.kind,
		.module_at = offsetof(typeof(record), module),
		.label_at = offsetof(typeof(record), name),
		.file_at = offsetof(typeof(record), file),
		.function_at = offsetof(typeof(record), name),
	} };

	memcpy(record.module, site.module, sizeof(record.module));
	memcpy(record.name, site.label, sizeof(record.name));
	fwrite(&record, sizeof(record), 1, out);
}

static void put_stats(FILE *out, uint32_t site, uint32_t cpu, const struct probe_bank *bank,
		      uint64_t missed)
{
	struct kspan_bucket buckets[KSPAN_HIST_BUCKETS];
	struct kspan_stats_rec head = {
		.rec.type = KSPAN_REC_STATS,
		.site = site,
		.cpu = cpu,
		.buckets_at = sizeof(head),
		.counts = {
			.sum_low = bank->sum,
			.min = ~bank->not_min,
			.max = bank->max,
			.invalid = bank->invalid,
			.abandoned = missed,
			.lost = bank->lost,
			.filtered = bank->filtered,
		},
	};

	for (uint32_t i = 0; i < KSPAN_HIST_BUCKETS; i++) {
		if (!bank->buckets[i])
			continue;
		buckets[head.nr_buckets++] =
			(struct kspan_bucket){ .index = i, .count = bank->buckets[i] };
		head.counts.count += bank->buckets[i];
	}
	if (!head.counts.count && !bank->invalid && !missed)
		return;
	head.rec.size = sizeof(head) + head.nr_buckets * sizeof(*buckets);
	fwrite(&head, sizeof(head), 1, out);
	fwrite(buckets, sizeof(*buckets), head.nr_buckets, out);
}

/* Writes out a bank that no program is using, and clears it. */
static int put_probe(FILE *out, struct kspan_probes *probes, uint32_t probe, uint32_t bank,
		     uint64_t missed)
{
	int fd = bpf_map__fd(probes->bpf->maps.banks);
	uint32_t key = 2 * probe + bank;
	int err = bpf_map_lookup_elem(fd, &key, probes->banks);

	if (err)
		return err;
	put_site(out, site_of(probes, probe));
	/* The kernel does not say on which CPU it skipped a program. */
	for (uint32_t cpu = 0; cpu < probes->nr_cpus; cpu++)
		put_stats(out, probes->first_id + probe, cpu, &probes->banks[cpu],
			  cpu ? 0 : missed);
	memset(probes->banks, 0, probes->nr_cpus * sizeof(*probes->banks));
	return bpf_map_update_elem(fd, &key, probes->banks, BPF_ANY);
}

void kspan_probes_turn(struct kspan_probes *probes, bool stop)
{
	probes->bank ^= 1;
	__atomic_store_n(&probes->bpf->bss->turn, stop ? 0 : 1 + probes->bank, __ATOMIC_SEQ_CST);
}

int kspan_probes_cut(struct kspan_probes *probes, struct kspan_snapshot *cut)
{
	struct kspan_kretprobe_counts kernel[KSPAN_MAX_SYMBOLS] = { 0 };
	char *records = NULL;
	size_t bytes = 0;
	FILE *out;
	int err;

	out = open_memstream(&records, &bytes);
	if (!out)
		return -ENOMEM;
	kspan_kprobes_count(&probes->hooks.kprobes, kernel);
	err = wait_for_programs(probes);

	if (cut->bytes)
		fwrite(cut->records, cut->bytes, 1, out);
	for (uint32_t i = 0; i < probes->len && !err; i++)
		err = put_probe(out, probes, i, probes->bank ^ 1, take_missed(probes, i, kernel));
	if (ferror(out))
		err = -ENOMEM;
	if (fclose(out))
		err = -ENOMEM;
	free(cut->records);
	cut->records = records;
	cut->bytes = bytes;
	return err;
}

void kspan_probes_anchor(struct kspan_probes *probes, const struct kspan_anchor *now)
{
	kspan_axis_add(&probes->axis, now);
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

int kspan_probes_read(struct kspan_probes *probes, struct kspan_event *events, int room)
{
	int result;

	if (probes->announced < probes->len) {
		events->type = KSPAN_EVENT_SITE;
		events->site = site_of(probes, probes->announced++);
		return 1;
	}
	if (read_lost(probes, events))
		return 1;
	probes->next = events;
	probes->end = events + room;
	result = ring_buffer__consume(probes->ring);
	return result < 0 && result != -ENOSPC ? result : (int)(probes->next - events);
}
