// SPDX-License-Identifier: GPL-2.0
/*
 * Makes a capture from lines of text, for tests and benchmarks:
 *
 *	hz N				first, if not 1000000000
 *	stats-only			likewise
 *	why				likewise, for a capture with sched lines
 *	monotonic NS			likewise, for CLOCK_MONOTONIC at the start
 *	suspended			likewise, to flag the clock
 *	window|snapshot			likewise, for a capture of that kind
 *	site ID KIND MODULE LABEL FILE LINE [FUNCTION]
 *	stage ID SCOPE LABEL LINE	a stage of the site whose id is SCOPE
 *	net				the sites that follow know their nested costs
 *	source FILE			and were built from this
 *	tags [NAME=VALUE...]		those of the span, lost and pending lines that follow
 *	span SITE CPU TID CONTEXT BEGIN CYCLES [KEY=N...]
 *	pending SITE CPU TID CONTEXT BEGIN [KEY [FRAME]]
 *	log SITE CPU TID AT TEXT
 *	stack|sched-stack ID FRAME...
 *	sched WHAT CPU TID OTHER AT [NAME [N]]
 *					N is a sched-stack, or how long a wake-up took
 *	mark AT
 *	lost SITE CPU AT CYCLES		one span, which only the statistics have
 *	unended SITE CPU N N N		so many were cancelled, were abandoned and are in flight
 *	cut AT [NS]			the statistics so far; the last is at the latest end
 *					NS is CLOCK_MONOTONIC, which otherwise keeps to hz
 *	killed				ends the capture here, cut short
 *	nvme REQUESTS			seven sites and the spans of that many reads
 *
 * KIND is scope, timer, between, accum, log or error. CONTEXT is task, softirq, hardirq
 * or nmi. The keys are value, bytes, laps, extent, stack, from (a CPU), by (the tid
 * of a request's submitter), flags, cost (nested), cover (that and the spans inside),
 * and times, which repeats the span end to end.
 * WHAT is sleep, preempt or wake; or hardirq, softirq or spin, and then that with -end.
 * Each CPU's spans come in the order in which they end. Times count from the start
 * of the run. In a word, \xNN is that byte. "tags other" stands for the remainder.
 */
#include <stdlib.h>
#include <string.h>
#include <uapi/kspan_hist.h>

#include "core/macros.h"
#include "core/source_sum.h"
#include "core/stats.h"
#include "source/capture/recorder.h"

#define ORIGIN		UINT64_C(77760000000000000)	/* 300 days at 3 GHz */
#define MAX_SITES	20000
#define MAX_CPUS	8
#define MAX_WORDS	40
#define MAX_PENDING	100

static struct kspan_run_info info = {
	.host = "testbox", .kernel = "6.12.0", .machine = "x86_64", .tool = KSPAN_VERSION,
	.command = "fio job.fio", .unix_ns = UINT64_C(1700000000000000000), .nr_cpus = MAX_CPUS,
	.begin.cycles = ORIGIN,
	.clock = { KSPAN_CLOCK_SOURCE_CYCLES, 0, "tsc", 1000000000, 1, 1 },
};

/* What a site has counted with one set of tags since the last cut. */
struct tally {
	struct tally *next;
	const struct kspan_tags *tags;
	struct kspan_stats on[MAX_CPUS];
};

static struct kspan_recorder *recorder;
static struct tally *counted[MAX_SITES];
static const struct kspan_tags *tags;
static struct kspan_pending pending[MAX_PENDING];
static size_t nr_pending;
static struct kspan_site_info *sites[MAX_SITES];
static uint16_t site_flags = KSPAN_SITE_LOADED;
static uint32_t source_sum;
static uint64_t latest = ORIGIN;

static void require(bool ok, const char *what)
{
	if (ok)
		return;
	fprintf(stderr, "mkcapture: bad %s\n", what);
	exit(2);
}

static void add(struct kspan_event event)
{
	require(recorder || !kspan_recorder_open(&recorder, stdout, &info), "output");
	if (!info.stats_only || event.type == KSPAN_EVENT_SITE ||
	    event.type == KSPAN_EVENT_PENDING || event.type == KSPAN_EVENT_COUNTED ||
	    event.type == KSPAN_EVENT_CUT)
		require(!kspan_recorder_add(recorder, &event), "event");
}

static struct kspan_stats *stats_of(uint64_t site, uint64_t cpu)
{
	struct tally **link;

	require(site < MAX_SITES && counted[site] && cpu < MAX_CPUS, "site or CPU");
	for (link = &counted[site]; *link && (*link)->tags != tags; link = &(*link)->next)
		;
	if (!*link)
		*link = calloc(1, sizeof(**link));
	(*link)->tags = tags;
	return &(*link)->on[cpu];
}

static void cut_one(uint32_t site, uint32_t cpu, struct tally *tally)
{
	struct kspan_stats *stats = &tally->on[cpu];
	static struct kspan_bucket buckets[KSPAN_HIST_LONG_BUCKETS];
	const struct kspan_counts counts = {
		.count = stats->count, .sum_low = stats->sum.low, .sum_high = stats->sum.high,
		.min = stats->min, .max = stats->max, .lost = stats->lost, .laps = stats->laps,
		.started = sites[site]->kind == KSPAN_KIND_TIMER ? stats->count : 0,
		.bytes = stats->bytes, .nested_cost = stats->nested_cost, .covered = stats->covered,
		.cancelled = stats->cancelled, .abandoned = stats->abandoned,
	};
	struct kspan_event event = { KSPAN_EVENT_COUNTED,
				     .counted = { &counts, buckets, 0, site, cpu } };

	event.counted.tags = tally->tags;
	for (uint32_t i = 0; stats->buckets && i < KSPAN_HIST_LONG_BUCKETS; i++)
		if (stats->buckets[i])
			buckets[event.counted.nr_buckets++] =
				(struct kspan_bucket){ .index = i, .count = stats->buckets[i] };
	add(event);
	kspan_stats_clear(stats);
}

static void mark(uint64_t at)
{
	add((struct kspan_event){ KSPAN_EVENT_MARK, .mark = at });
}

/* The last one whose CLOCK_MONOTONIC was given. */
static struct kspan_anchor given = { .cycles = ORIGIN };

static void cut(uint64_t at, bool is_last)
{
	const struct kspan_anchor anchor = {
		at, given.monotonic_ns + kspan_u128_scale(at - given.cycles, 1000000000,
							  info.clock.hz)
	};

	mark(at);
	for (uint32_t site = 0; site < MAX_SITES; site++)
		for (struct tally *tally = counted[site]; tally; tally = tally->next)
			for (uint32_t cpu = 0; cpu < MAX_CPUS; cpu++)
				if (tally->on[cpu].count || tally->on[cpu].cancelled)
					cut_one(site, cpu, tally);
	for (size_t i = 0; is_last && i < nr_pending; i++)
		add((struct kspan_event){ KSPAN_EVENT_PENDING, .pending = pending[i] });
	add((struct kspan_event){ KSPAN_EVENT_CUT, .cut = { anchor, &info.clock } });
}

static void add_site(struct kspan_site_info site)
{
	require(site.id < MAX_SITES && !counted[site.id], "site");
	site.flags = site_flags;
	if (site.kind == KSPAN_KIND_LOG && !site.log_type)
		site.log_type = KSPAN_LOG_INFO;
	site.source_sum = source_sum;
	sites[site.id] = kspan_site_copy(&site);
	counted[site.id] = calloc(1, sizeof(struct tally));
	add((struct kspan_event){ KSPAN_EVENT_SITE, .site = site });
}

static struct kspan_writer writer_of(uint16_t cpu, uint32_t tid, uint8_t context)
{
	struct kspan_writer writer = { .tid = tid, .cpu = cpu, .context = context };

	strcpy(writer.comm, tid ? "fio" : "swapper");
	return writer;
}

static struct kspan_span span_of(uint32_t site, struct kspan_writer writer, uint64_t begin,
				 uint64_t cycles)
{
	stats_of(site, writer.cpu);
	return (struct kspan_span){
		.begin = ORIGIN + begin, .cycles = cycles, .extent = cycles, .writer = writer,
		.site = site, .begin_cpu = writer.cpu,
		.flags = sites[site]->kind == KSPAN_KIND_BETWEEN ? 0 :
			 KSPAN_SPAN_BEGIN_CPU | (sites[site]->kind == KSPAN_KIND_TIMER ?
						 KSPAN_SPAN_CROSSED : KSPAN_SPAN_ONE_THREAD),
	};
}

static void add_span(struct kspan_span span)
{
	if (kspan_span_end(&span) > latest)
		latest = kspan_span_end(&span);
	kspan_span_set_tags(&span, tags);
	require(!kspan_stats_add_span(stats_of(span.site, span.writer.cpu), &span), "span");
	add((struct kspan_event){ KSPAN_EVENT_SPAN, .span = span });
}

/* From @least to twice that, and one time in 64 up to 64 times as long. */
static uint64_t noisy(uint64_t least)
{
	static uint64_t state = 1;

	state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return least + (state >> 33) % (state >> 58 ? least : 64 * least);
}

static void add_nvme(uint64_t requests)
{
	static const char *const labels[] = { "queue_rqs", "prep_rq",	 "map_data", "write_sq_db",
					      "irq",	   "handle_cqe", "request" };
	uint64_t now[2] = {}, next_cut = 0;

	for (uint32_t i = 0; i < ARRAY_SIZE(labels); i++) {
		const struct kspan_site_info site = {
			.module = "nvme", .label = labels[i], .file = "pci.c",
			.function = labels[i], .id = i + 1, .line = 100 * (i + 1),
			.kind = i == 6 ? KSPAN_KIND_TIMER : KSPAN_KIND_SCOPE,
		};

		add_site(site);
	}
	for (uint64_t i = 0; i < requests; i++) {
		int cpu = now[1] < now[0];
		struct kspan_writer task = writer_of(cpu, 400 + cpu, KSPAN_CONTEXT_TASK);
		struct kspan_writer irq = writer_of(cpu, 0, KSPAN_CONTEXT_HARDIRQ);
		uint64_t at = now[cpu] + noisy(9000), map = noisy(500),
			 prep = map + 700 + noisy(900);
		uint64_t bell = noisy(300), queue = prep + bell + 200 + noisy(800);
		uint64_t done = at + queue + noisy(20000), cqe = noisy(300);
		struct kspan_span request =
			span_of(7, irq, at + prep, done + 100 + cqe - at - prep);

		add_span(span_of(3, task, at + 600, map));
		add_span(span_of(2, task, at + 100, prep));
		add_span(span_of(4, task, at + prep + 150, bell));
		add_span(span_of(1, task, at, queue));
		request.flags |= KSPAN_SPAN_VALUE;
		request.value = 1 + (cqe & 1);
		add_span(request);
		add_span(span_of(6, irq, done + 100, cqe + 50));
		now[cpu] = done + cqe + 150 + noisy(4000);
		add_span(span_of(5, irq, done, now[cpu] - done));
		if (i % 512 == 0)
			mark(ORIGIN + now[!cpu]);
		if (now[cpu] > next_cut && now[!cpu] > next_cut) {
			cut(ORIGIN + next_cut, false);
			next_cut += info.clock.hz * 3 / 4;
		}
	}
}

static uint64_t number(const char *word)
{
	require(word, "line: a word is missing");
	return strtoull(word, NULL, 0);
}

static uint8_t choose(const char *word, const char *const *names, size_t len)
{
	for (size_t i = 0; i < len; i++)
		if (word && !strcmp(word, names[i]))
			return i;
	require(false, "kind or context");
	return 0;
}

static struct kspan_writer read_writer(char **words)
{
	static const char *const contexts[] = { "task", "softirq", "hardirq", "nmi" };

	return writer_of(number(words[0]), number(words[1]),
			 choose(words[2], contexts, ARRAY_SIZE(contexts)));
}

static void read_span(char **words)
{
	static const char *const keys[] = {
		"value", "bytes", "laps", "extent", "stack", "from", "flags", "times", "by", "cost",
		"cover",
	};
	struct kspan_span span = span_of(number(words[1]), read_writer(words + 2), number(words[5]),
					 number(words[6]));
	uint64_t from = span.begin_cpu, flags = 0, times = 1, by = 0, cost = 0, cover = 0;
	uint64_t *const fields[] = {
		&span.value, &span.value, &span.laps, &span.extent, &span.stack, &from, &flags,
		&times, &by, &cost, &cover,
	};

	for (words += 7; *words; words++) {
		uint8_t key = choose(strsep(words, "="), keys, ARRAY_SIZE(keys));

		*fields[key] = number(*words);
		span.flags |= (key <= 1 ? KSPAN_SPAN_VALUE : 0) | (key == 1 ? KSPAN_SPAN_BYTES : 0);
	}
	span.begin_cpu = from;
	span.flags |= flags | (by ? KSPAN_SPAN_SUBMITTED : 0);
	if (by)
		span.submitter = writer_of(from, by, KSPAN_CONTEXT_TASK);
	span.nested_cost = cost << KSPAN_COST_SHIFT;
	stats_of(span.site, span.writer.cpu)->covered += times * (cover ?: cost)
							 << KSPAN_COST_SHIFT;
	for (; times--; span.begin += span.extent + 1)
		add_span(span);
}

static void read_tags(char **words)
{
	struct kspan_tag items[KSPAN_MAX_TAGS];
	size_t len = 0;

	for (words++; *words && strchr(*words, '=') && len < KSPAN_MAX_TAGS; words++) {
		items[len].name = strsep(words, "=");
		items[len++].value = *words;
	}
	require(!*words || !strcmp(*words, "other"), "tags");
	tags = *words ? &kspan_other_tags : kspan_tags_make(items, len);
}

static void read_pending(char **words)
{
	struct kspan_pending *next = &pending[nr_pending++];

	require(nr_pending <= MAX_PENDING, "number of pending lines");
	*next = (struct kspan_pending){
		.begin = ORIGIN + number(words[5]), .submitter = read_writer(words + 2),
		.tags = tags, .site = number(words[1]),
	};
	snprintf(next->key, sizeof(next->key), "%s", words[6] ?: "");
	if (words[7])
		next->stack = kspan_stack_copy(&(struct kspan_stack){
			.id = 1, .frames = words[7], .bytes = strlen(words[7]) + 1, .nr_frames = 1,
		});
}

static void read_site(char **words)
{
	static const char *const names[] = { "", "scope", "timer", "between", "accum", "log" };
	const bool is_error = words[2] && !strcmp(words[2], "error");
	const struct kspan_site_info site = {
		.line = number(words[6]), .id = number(words[1]),
		.kind = is_error ? KSPAN_KIND_LOG : choose(words[2], names, ARRAY_SIZE(names)),
		.log_type = is_error ? KSPAN_LOG_ERROR : KSPAN_LOG_NONE,
		.module = words[3], .label = words[4], .file = words[5],
		.function = words[7] ? words[7] : words[4],
	};

	add_site(site);
}

static void read_stage(char **words)
{
	struct kspan_site_info site;

	stats_of(number(words[2]), 0);
	site = *sites[number(words[2])];
	site.parent = site.id;
	site.scope_label = site.label;
	site.scope_line = site.line;
	site.kind = KSPAN_KIND_STAGE;
	site.line = number(words[4]);
	site.label = words[3];
	site.id = number(words[1]);
	add_site(site);
}

static void read_source(const char *path)
{
	static char text[65536];
	FILE *file = path ? fopen(path, "r") : NULL;

	require(file, "source");
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	source_sum = kspan_source_sum(text);
}

static void read_log(char **words)
{
	struct kspan_line line = { .at = ORIGIN + number(words[4]), .text = words[5], .name = "",
				   .writer = writer_of(number(words[2]), number(words[3]), 0),
				   .site = number(words[1]) };

	require(line.text, "log");
	stats_of(line.site, line.writer.cpu)->count++;
	add((struct kspan_event){ KSPAN_EVENT_LOG, .line = line });
}

static void read_stack(char **words)
{
	char frames[4096];
	struct kspan_stack stack = { .id = number(words[1]), .frames = frames };
	const int type = strcmp(words[0], "stack") ? KSPAN_EVENT_SLEEP_STACK : KSPAN_EVENT_STACK;

	for (words += 2; *words; words++, stack.nr_frames++)
		stack.bytes += sprintf(frames + stack.bytes, "%s", *words) + 1;
	add((struct kspan_event){ type, .stack = stack });
}

static void read_sched(char **words)
{
	static const char *const names[] = {
		"sleep", "preempt", "wake", "hardirq", "hardirq-end", "softirq", "softirq-end",
		"gap", "cpu-gap", "spin", "spin-end",
	};
	struct kspan_sched sched = {
		.at = ORIGIN + number(words[5]), .kind = choose(words[1], names, ARRAY_SIZE(names)),
		.cpu = number(words[2]), .tid = number(words[3]), .other = number(words[4]),
	};

	snprintf(sched.name, sizeof(sched.name), "%s", words[6] ? words[6] : "");
	if (words[7] && sched.kind == KSPAN_SCHED_WAKE)
		sched.cycles = number(words[7]);
	else if (words[7])
		sched.stack = number(words[7]);
	add((struct kspan_event){ KSPAN_EVENT_SCHED, .sched = sched });
}

static void read_lost(char **words)
{
	struct kspan_stats *stats = stats_of(number(words[1]), number(words[2]));
	const struct kspan_lost lost = {
		.at = ORIGIN + number(words[3]), .count = 1, .cpu = number(words[2]),
	};

	kspan_stats_add_span(stats, &(struct kspan_span){ .cycles = number(words[4]) });
	stats->lost++;
	add((struct kspan_event){ KSPAN_EVENT_LOST, .lost = lost });
}

static void read_unended(char **words)
{
	struct kspan_stats *stats = stats_of(number(words[1]), number(words[2]));
	struct kspan_site_info *site = sites[number(words[1])];

	stats->cancelled += number(words[3]);
	stats->abandoned += number(words[4]);
	site->in_flight = number(words[5]);
	add((struct kspan_event){ KSPAN_EVENT_SITE, .site = *site });
}

static char *unescape(char *word)
{
	for (char *at = word; at && (at = strstr(at, "\\x")) && strlen(at) >= 4; at++) {
		*at = strtoul((char[]){ at[2], at[3], 0 }, NULL, 16);
		memmove(at + 1, at + 4, strlen(at + 4) + 1);
	}
	return word;
}

static void read_cut(char **words)
{
	if (words[2])
		given = (struct kspan_anchor){ ORIGIN + number(words[1]), number(words[2]) };
	cut(ORIGIN + number(words[1]), false);
}

static void begin_at(uint64_t monotonic_ns)
{
	info.begin.monotonic_ns = monotonic_ns;
	given = info.begin;
}

static void set_trigger(enum kspan_trigger_cause cause)
{
	info.trigger = (struct kspan_trigger){
		cause, .at = ORIGIN, .from = ORIGIN, .to = ORIGIN, .span.begin = ORIGIN
	};
}

static int stop_short(void)
{
	mark(latest);
	require(!kspan_recorder_flush(recorder) && !fflush(stdout), "output");
	kspan_recorder_close(recorder);
	return 0;
}

int main(void)
{
	char line[4096];

	while (fgets(line, sizeof(line), stdin)) {
		char *words[MAX_WORDS + 1] = {};

		for (int i = 0; i < MAX_WORDS; i++)
			words[i] = unescape(strtok(i ? NULL : line, " \t\n"));
		if (!words[0] || *words[0] == '#')
			continue;
		if (!strcmp(words[0], "hz"))
			info.clock.hz = number(words[1]);
		else if (!strcmp(words[0], "stats-only"))
			info.stats_only = true;
		else if (!strcmp(words[0], "why"))
			info.has_sched = true;
		else if (!strcmp(words[0], "monotonic"))
			begin_at(number(words[1]));
		else if (!strcmp(words[0], "suspended"))
			info.clock.flags |= KSPAN_CLOCK_SUSPENDED;
		else if (!strcmp(words[0], "window"))
			set_trigger(KSPAN_TRIGGER_NONE);
		else if (!strcmp(words[0], "snapshot"))
			set_trigger(KSPAN_TRIGGER_SNAPSHOT);
		else if (!strcmp(words[0], "killed"))
			return stop_short();
		else if (!strcmp(words[0], "sched"))
			read_sched(words);
		else if (!strcmp(words[0], "site"))
			read_site(words);
		else if (!strcmp(words[0], "stage"))
			read_stage(words);
		else if (!strcmp(words[0], "net"))
			site_flags |= KSPAN_SITE_NET;
		else if (!strcmp(words[0], "source"))
			read_source(words[1]);
		else if (!strcmp(words[0], "span"))
			read_span(words);
		else if (!strcmp(words[0], "tags"))
			read_tags(words);
		else if (!strcmp(words[0], "pending"))
			read_pending(words);
		else if (!strcmp(words[0], "log"))
			read_log(words);
		else if (!strcmp(words[0], "stack") || !strcmp(words[0], "sched-stack"))
			read_stack(words);
		else if (!strcmp(words[0], "lost"))
			read_lost(words);
		else if (!strcmp(words[0], "unended"))
			read_unended(words);
		else if (!strcmp(words[0], "cut"))
			read_cut(words);
		else if (!strcmp(words[0], "mark"))
			mark(ORIGIN + number(words[1]));
		else if (!strcmp(words[0], "nvme"))
			add_nvme(number(words[1]));
		else
			require(false, "command");
	}
	cut(kspan_later_of(latest, given.cycles), true);
	require(!kspan_recorder_finish(recorder) && !fflush(stdout), "output");
	kspan_recorder_close(recorder);
	return 0;
}
