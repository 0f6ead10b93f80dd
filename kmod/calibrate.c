// SPDX-License-Identifier: GPL-2.0
/* Measures the step of the clock, and how well the CPUs agree on it, for "kspan doctor". */
#include <kspan.h>
#include <linux/bitmap.h>
#include <linux/cpu.h>
#include <linux/hash.h>
#include <linux/mutex.h>

#include "clock.h"
#include "internal.h"

#define FLOOR_PASSES	2000
#define STEP_SAMPLES	2000
#define STEP_RANGE	2048
#define STEP_PATIENCE	BIT(24)
#define SKEW_TRIES	32

static DEFINE_MUTEX(calibrate_lock);
static u64 step_cycles, floor_cycles;

/* Times work of irregular length, so that the readings can differ by any amount. */
static u64 time_jitter(u32 seed)
{
	u32 bits = hash_32(seed, 32), turns = seed % 256;
	u64 begin = kspan_cycles();

	for (; turns; turns--) {
		bits = ror32(bits, 1);
		if (bits & 1) {
			bits += 2;
			OPTIMIZER_HIDE_VAR(bits);
		}
	}
	return kspan_cycles() - begin;
}

static u64 wait_for_a_step(void)
{
	u64 begin = kspan_cycles(), now = begin;
	unsigned int tries;

	for (tries = 0; now == begin && tries < STEP_PATIENCE; tries++)
		now = kspan_cycles();
	return now > begin ? now - begin : 1;
}

/*
 * Two readings in a row show how long a reading takes, not the step. So collect many lengths and
 * find their spacing. A step that is not a whole number of cycles gives pairs of neighbours, and
 * only three in a row mean a step of 1.
 */
static u64 measure_step(void)
{
	DECLARE_BITMAP(seen, STEP_RANGE) = {};
	unsigned int i, start, end, previous = STEP_RANGE;
	u64 step = wait_for_a_step();

	for (i = 0; i < STEP_SAMPLES; i++) {
		u64 cycles = time_jitter(i);

		if (cycles < STEP_RANGE)
			__set_bit(cycles, seen);
	}
	for_each_set_bitrange(start, end, seen, STEP_RANGE) {
		if (end - start >= 3)
			return 1;
		if (previous < start)
			step = min_t(u64, step, start - previous);
		previous = start;
	}
	return step;
}

static void read_clock(void *reading)
{
	*(u64 *)reading = kspan_clock_read_ordered();
}

/* A reading on another CPU must fall between two on this one. */
static void compare_with(unsigned int cpu, struct kspan_calibrate_req *req)
{
	u64 window = U64_MAX;
	unsigned int try;

	for (try = 0; try < SKEW_TRIES; try++) {
		u64 before, there, after;
		s64 outside;

		preempt_disable();
		before = kspan_clock_read_ordered();
		smp_call_function_single(cpu, read_clock, &there, true);
		after = kspan_clock_read_ordered();
		preempt_enable();

		outside = max_t(s64, before - there, there - after);
		if (outside > 0)
			req->skew_cycles = max_t(u64, req->skew_cycles, outside);
		window = min(window, after - before);
	}
	req->window_cycles = max(req->window_cycles, window);
	req->cpus++;
}

int kspan_calibrate(struct kspan_calibrate_req *req)
{
	unsigned int cpu;
	int err;

	if (!req->passes || req->passes > KSPAN_CALIBRATE_MAX_PASSES)
		return -EINVAL;
	if (mutex_lock_killable(&calibrate_lock))
		return -EINTR;
	err = kspan_overhead_warm(req) ?: kspan_overhead_cold(req);
	mutex_unlock(&calibrate_lock);
	if (err)
		return err;

	req->step_cycles = measure_step();
	req->skew_cycles = 0;
	req->window_cycles = 0;
	req->cpus = 0;
	cpus_read_lock();
	migrate_disable();
	for_each_online_cpu(cpu)
		compare_with(cpu, req);
	migrate_enable();
	cpus_read_unlock();
	return 0;
}

int kspan_calibrate_init(void)
{
	struct kspan_calibrate_req req = { .passes = FLOOR_PASSES };
	int err = kspan_overhead_warm(&req);

	floor_cycles = req.median_cycles;
	step_cycles = measure_step();
	return err;
}

void kspan_calibrate_describe(struct kspan_info *info)
{
	info->step_cycles = step_cycles;
	info->floor_cycles = floor_cycles;
}
