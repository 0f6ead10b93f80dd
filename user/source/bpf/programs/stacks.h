/* SPDX-License-Identifier: GPL-2.0 */
/* Gives the current stack an id, and sends its frames the first time. */
#ifndef KSPAN_SOURCE_BPF_PROGRAMS_STACKS_H
#define KSPAN_SOURCE_BPF_PROGRAMS_STACKS_H

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "source/bpf/programs/sched.h"

#define KNOWN_STACK_BITS 9

/* Each CPU remembers some stacks, so that it seldom looks in the map that all of them share. */
struct known_stack {
	__u64 hash;
	__u64 id;
};

struct cpu_stacks {
	__u64 addresses[SCHED_FRAMES];	/* too big for BPF's stack */
	struct known_stack known[1 << KNOWN_STACK_BITS];
	__u32 is_busy;			/* the rest is in use, and so may be a lock of BPF's */
};

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 8 << 20);
} stack_ring SEC(".maps");

/* The ids of the stacks that have been sent, by hash. One that drops out is sent anew. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 8192);
	__type(key, __u64);
	__type(value, __u32);
} stacks SEC(".maps");

__u64 modules_loaded;
__u32 stacks_sent;

/*
 * The kernel names the frames, once for each stack and while the task is still
 * in them, so they are right however modules come and go.
 */
static __always_inline __u32 send_stack(struct cpu_stacks *cpu, __u64 hash, __u64 nr_frames)
{
	static const char format[] = "%pB";
	struct sched_stack_record *record = bpf_ringbuf_reserve(&stack_ring, sizeof(*record), 0);
	__u32 id;

	if (!record)
		return 0;
	id = __sync_fetch_and_add(&stacks_sent, 1) + 1;
	record->id = id;
	record->nr_frames = nr_frames;
	for (__u64 i = 0; i < SCHED_FRAMES && i < nr_frames; i++)
		if (bpf_snprintf(record->frames[i], SCHED_FRAME_BYTES, format, &cpu->addresses[i],
				 sizeof(__u64)) < 0)
			record->frames[i][0] = '\0';
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
	/* Only now may another CPU name it. */
	bpf_map_update_elem(&stacks, &hash, &id, BPF_NOEXIST);
	return id;
}

static __always_inline __u32 identify(struct cpu_stacks *cpu, __u64 nr_frames)
{
	/* A new module may lie where an old one did. */
	__u64 hash = modules_loaded;
	struct known_stack *known;
	__u32 *id;

	for (__u64 i = 0; i < SCHED_FRAMES && i < nr_frames; i++) {
		hash = (hash ^ cpu->addresses[i]) * 0x9e3779b97f4a7c15ULL;
		hash ^= hash >> 29;
	}
	known = &cpu->known[hash & ((1 << KNOWN_STACK_BITS) - 1)];
	if (known->hash != hash || !known->id) {
		id = bpf_map_lookup_elem(&stacks, &hash);
		known->id = id ? *id : send_stack(cpu, hash, nr_frames);
		known->hash = hash;
	}
	return known->id;
}

/* Returns 0 if it cannot tell. */
static __always_inline __u32 current_stack(void *ctx, struct cpu_stacks *cpu, __u32 most_frames)
{
	__u32 id = 0;
	long bytes;

	if (cpu->is_busy)
		return 0;
	*(volatile __u32 *)&cpu->is_busy = 1;
	bytes = bpf_get_stack(ctx, cpu->addresses, most_frames * sizeof(__u64), 0);
	if (bytes > 0)
		id = identify(cpu, bytes / sizeof(__u64));
	barrier();
	*(volatile __u32 *)&cpu->is_busy = 0;
	return id;
}

SEC("raw_tp/module_load")
int kspan_module(void *ctx)
{
	__sync_fetch_and_add(&modules_loaded, 1);
	return 0;
}

#endif /* KSPAN_SOURCE_BPF_PROGRAMS_STACKS_H */
