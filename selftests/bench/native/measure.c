// SPDX-License-Identifier: GPL-2.0
/*
 * Times the driver's functions on the real CPU. The rounds of all the cases take turns, so that a
 * change in the machine's speed meets them all, and of each case the least round counts.
 */
#define _GNU_SOURCE
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

#include "kernel.h"
#include "rig.h"
#include "subjects.h"

#define WARM_PASSES	1000
#define WARM_ROUNDS	2000
#define COLD_PASSES	16
#define COLD_ROUNDS	60
#define SWEEP_BYTES	(8 << 20)	/* as "kspan doctor" does */
#define READER_PAUSE	4096		/* cycles between its visits */
#define PATIENCE_NS	120e9		/* for the two threads to run at once */

#define SCOPE_TARGET	1.15
#define STAGE_TARGET	0.6

enum case_id {
	NOTHING, FLOOR, LONE_COUNT, LONE_STREAM, COUNT, STREAM, ONE_COUNT, MANY_COUNT, ONE_STREAM,
	MANY_STREAM, NR_CASES
};

static const struct subject {
	void (*call)(void);
	const char *name;
	unsigned int plan;
} subjects[NR_CASES] = {
	[NOTHING] = { nothing, "nothing" },
	[FLOOR] = { two_reads, "two_reads" },
	[LONE_COUNT] = { one_scope, "one_scope" },
	[LONE_STREAM] = { one_scope, "one_scope", RIG_STREAM },
	[COUNT] = { one_scope, "one_scope", RIG_NET },
	[STREAM] = { one_scope, "one_scope", RIG_NET | RIG_STREAM },
	[ONE_COUNT] = { one_stage, "one_stage", RIG_NET },
	[MANY_COUNT] = { many_stages, "many_stages", RIG_NET },
	[ONE_STREAM] = { one_stage, "one_stage", RIG_NET | RIG_STREAM },
	[MANY_STREAM] = { many_stages, "many_stages", RIG_NET | RIG_STREAM },
};

static struct setting {
	const char *name;
	bool is_cold;
	bool has_reader;
	double least[NR_CASES];		/* cycles for a call */
} settings[] = {
	{ "warm", false, false }, { "warm, reader", false, true },
	{ "cold", true, false }, { "cold, reader", true, true },
};

#define NR_SETTINGS (sizeof(settings) / sizeof(*settings))

static _Alignas(4096) char ring[RIG_RING_BYTES], sweep[SWEEP_BYTES];
static unsigned long streamed, passes_made;
static double ns_per_cycle;

/* In a cache line of its own, which the timed thread does not touch during a round. */
static struct {
	_Alignas(128) atomic_bool is_wanted;
	unsigned long delivered;
} reader;

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

static inline uint64_t now_cycles(void)
{
	uint64_t cycles;

	_mm_lfence();
	cycles = __rdtsc();
	_mm_lfence();
	return cycles;
}

static void pin_to(int cpu)
{
	cpu_set_t only;

	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	if (sched_setaffinity(0, sizeof(only), &only))
		err(1, "cannot move to CPU %d", cpu);
}

static void *keep_draining(void *cpu)
{
	pin_to(*(int *)cpu);
	while (reader.is_wanted) {
		reader.delivered += rig_drain();
		for (uint64_t from = __rdtsc(); __rdtsc() - from < READER_PAUSE;)
			;
	}
	return NULL;
}

static __attribute__((noinline)) uint64_t time_calls(void (*call)(void), int passes)
{
	const uint64_t begin = now_cycles();

	while (passes--)
		call();
	return now_cycles() - begin;
}

static void empty_caches(void)
{
	for (size_t at = 0; at < sizeof(sweep); at += 64)
		sweep[at]++;
	asm volatile("mfence" : : "r" (sweep) : "memory");
}

/* Returns the cycles for a call, or 0 if a reader should have been draining and was not. */
static double time_round(const struct subject *subject, const struct setting *setting)
{
	const int passes = setting->is_cold ? COLD_PASSES : WARM_PASSES;
	unsigned long written, read;
	const char *fault;
	uint64_t cycles = 0;

	if (!setting->has_reader)
		reader.delivered += rig_drain();
	while (rig_written() - rig_read() > RIG_RING_BYTES / 8)
		usleep(100);

	rig_begin(subject->plan);
	subject->call();
	written = rig_written();
	if (!setting->is_cold)
		cycles = time_calls(subject->call, passes);
	for (int i = 0; setting->is_cold && i < passes; i++) {
		empty_caches();
		cycles += time_calls(subject->call, 1);
	}
	read = rig_read();
	fault = rig_end(subject->name, passes + 1, &streamed);
	if (fault)
		errx(1, "%s, %s: %s, so the cost is not known", subject->name, setting->name,
		     fault);
	passes_made += passes + 1;

	/* It must have taken at least half of the round's records while the round went on. */
	if (setting->has_reader && subject->plan & RIG_STREAM &&
	    read < written + (rig_written() - written) / 2)
		return 0;
	return (double)cycles / passes;
}

static void time_rounds(struct setting *setting)
{
	const int wanted = setting->is_cold ? COLD_ROUNDS : WARM_ROUNDS;
	const double give_up_ns = now_ns() + PATIENCE_NS;
	int rounds[NR_CASES] = { 0 }, finished = 0;

	while (finished < NR_CASES) {
		if (setting->has_reader && now_ns() > give_up_ns)
			errx(1, "the reader seldom ran beside the writer; use a quieter machine");
		for (int i = 0; i < NR_CASES; i++) {
			const double cycles =
				rounds[i] < wanted ? time_round(&subjects[i], setting) : 0;

			if (!cycles)
				continue;
			if (!rounds[i] || cycles < setting->least[i])
				setting->least[i] = cycles;
			finished += ++rounds[i] == wanted;
		}
	}
}

static void measure(struct setting *setting, int other_cpu)
{
	pthread_t thread;

	if (!setting->has_reader)
		return time_rounds(setting);
	if (other_cpu < 0)
		return;
	reader.is_wanted = true;
	if (pthread_create(&thread, NULL, keep_draining, &other_cpu))
		errx(1, "cannot start the reader");
	time_rounds(setting);
	reader.is_wanted = false;
	pthread_join(thread, NULL);
}

/* What @of adds to @less, in @parts, and its ratio to what @over adds to nothing. */
static void print_row(const char *name, enum case_id of, enum case_id less, int parts,
		      enum case_id over, double target)
{
	double worst_warm = 0;

	printf("  %-26s", name);
	for (const struct setting *it = settings; it < settings + NR_SETTINGS; it++) {
		const double cycles = (it->least[of] - it->least[less]) / parts;
		const double ratio = cycles / (it->least[over] - it->least[NOTHING]);

		if (!it->least[of]) {
			printf(" %13s", "-");
			continue;
		}
		printf(" %7.1f %5.2f", cycles * ns_per_cycle, ratio);
		if (!it->is_cold && ratio > worst_warm)
			worst_warm = ratio;
	}
	if (target)
		printf("  %.2f %s", target, worst_warm <= target ? "met" : "MISSED");
	putchar('\n');
}

static void print_table(void)
{
	printf("  %-26s", "");
	for (size_t i = 0; i < NR_SETTINGS; i++)
		printf(" %13s", settings[i].name);
	puts("  target, warm");
	print_row("two ordered reads", FLOOR, NOTHING, 1, FLOOR, 0);
	print_row("the only scope, counting", LONE_COUNT, NOTHING, 1, FLOOR, 0);
	print_row("the only scope, streaming", LONE_STREAM, NOTHING, 1, FLOOR, 0);
	print_row("with net time, counting", COUNT, NOTHING, 1, FLOOR, SCOPE_TARGET);
	print_row("with net time, streaming", STREAM, NOTHING, 1, FLOOR, SCOPE_TARGET);
	print_row("a boundary, counting", MANY_COUNT, ONE_COUNT, MORE_STAGES, COUNT, STAGE_TARGET);
	print_row("a boundary, streaming", MANY_STREAM, ONE_STREAM, MORE_STAGES, STREAM,
		  STAGE_TARGET);
	puts("\n  A scope's ratio is to the two reads, and a boundary's to a scope with net time.");
	printf("  All %lu calls were counted, and all %lu streamed spans were read.\n",
	       passes_made, streamed);
	printf("  Such a span took %.0f bytes of the ring, on average.\n",
	       (double)rig_written() / streamed);
}

/* Returns the first CPU after @cpu that this process may use, or -1. */
static int next_cpu(const cpu_set_t *allowed, int cpu)
{
	while (++cpu < CPU_SETSIZE)
		if (CPU_ISSET(cpu, allowed))
			return cpu;
	return -1;
}

int main(void)
{
	const double begin_ns = now_ns();
	const uint64_t begin = now_cycles();
	cpu_set_t allowed;
	int cpu, error;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		err(1, "cannot list the CPUs");
	cpu = next_cpu(&allowed, -1);
	pin_to(cpu);
	memset(ring, 0, sizeof(ring));
	patch_as_loader();
	become_cpu(rig_task());
	error = rig_start(ring);
	if (error)
		errx(1, "cannot switch the sites on: %s", strerror(-error));

	for (size_t i = 0; i < NR_SETTINGS; i++)
		measure(&settings[i], next_cpu(&allowed, cpu));
	reader.delivered += rig_drain();
	if (reader.delivered != streamed)
		errx(1, "the ring gave %lu of %lu spans, so the cost is not known",
		     reader.delivered, streamed);
	ns_per_cycle = (now_ns() - begin_ns) / (now_cycles() - begin);
	print_table();
	return 0;
}
