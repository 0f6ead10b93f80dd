// SPDX-License-Identifier: GPL-2.0
/*
 * The slow paths of the ring, and its memory. ring.h describes the protocol.
 *
 * A writer comes here when its record does not fit below the ring's limit. It then checks the tail,
 * and either moves the limit on or counts the record as lost. The first record after a loss is
 * preceded by a slot that says how many were lost.
 */
#include <kspan.h>
#include <linux/cpu.h>
#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/log2.h>
#include <linux/pfn.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "memory.h"
#include "ring.h"

#define MIN_RING_KB	4
#define MAX_RING_KB	SZ_1M

static_assert(sizeof(struct kspan_slot) == KSPAN_SLOT_BYTES);

DEFINE_PER_CPU_ALIGNED(struct kspan_ring, kspan_rings);
DEFINE_PER_CPU_ALIGNED(struct kspan_ring, kspan_dummy_rings);
DECLARE_WAIT_QUEUE_HEAD(kspan_ring_readers);

static unsigned int ring_kb = SZ_4K;
static unsigned int open_bytes;
static int hotplug_state;

static int set_ring_kb(const char *value, const struct kernel_param *param)
{
	int err = param_set_uint_minmax(value, param, MIN_RING_KB, MAX_RING_KB);

	if (err)
		pr_err("ring_kb must be a number from %d to %d\n", MIN_RING_KB, MAX_RING_KB);
	return err;
}

static const struct kernel_param_ops ring_kb_ops = {
	.set = set_ring_kb,
	.get = param_get_uint,
};
module_param_cb(ring_kb, &ring_kb_ops, &ring_kb, 0600);
MODULE_PARM_DESC(ring_kb,
		 "KiB of ring per CPU for the next stream, rounded up to a power of 2 (4096)");

unsigned int kspan_ring_bytes(void)
{
	return roundup_pow_of_two(READ_ONCE(ring_kb)) * SZ_1K;
}

static void wake_readers(struct irq_work *work)
{
	wake_up_interruptible(&kspan_ring_readers);
}

/*
 * This is not IRQ_WORK_HARD_IRQ, since on PREEMPT_RT a wake-up takes a sleeping lock. Plain work
 * runs in a thread there.
 */
static DEFINE_IRQ_WORK(wake_work, wake_readers);

static void lose_record(struct kspan_ring *ring)
{
	if (!atomic64_read(&ring->lost))
		atomic64_set(&ring->lost_at, kspan_cycles());
	atomic64_inc(&ring->lost);
}
NOKPROBE_SYMBOL(lose_record);

static u64 take_lost(struct kspan_ring *ring, u64 *at)
{
	*at = atomic64_read(&ring->lost_at);
	return atomic64_xchg(&ring->lost, 0);
}
NOKPROBE_SYMBOL(take_lost);

/*
 * Moves the limit on to @limit, unless a nested writer is moving it too. Any
 * limit that was ever safe stays safe, since tail only grows.
 */
static void set_limit(u64 limit)
{
	kspan_local_cmpxchg(kspan_rings.limit, kspan_local_read(kspan_rings.limit), limit);
}
NOKPROBE_SYMBOL(set_limit);

bool kspan_ring_reserve_past_limit(unsigned int bytes, u64 *position)
{
	struct kspan_ring *ring = this_cpu_ptr(&kspan_rings);
	u64 head, next, end;
	bool gap;

	do {
		gap = atomic64_read(&ring->lost);
		head = kspan_local_read(kspan_rings.head);
		next = head + (gap ? KSPAN_SLOT_BYTES : 0) + bytes;
		/* Tail before our stores. Pairs with the release in kspan_ring_release(). */
		end = atomic64_read_acquire(&ring->tail) + ring->bytes;
		if (next > end) {
			/*
			 * The next writer must come here too, to mark the gap. Count
			 * first, or a nested writer could see no gap and raise the limit.
			 */
			lose_record(ring);
			barrier();
			set_limit(0);
			return false;
		}
	} while (kspan_local_cmpxchg(kspan_rings.head, head, next) != head);

	if (gap) {
		struct kspan_slot *slot = kspan_ring_local_slot(&kspan_rings, head);

		slot->cycles = take_lost(ring, &slot->begin);
		kspan_ring_commit(slot, KSPAN_SLOT_LOST);
	}
	set_limit(min(end, next + ring->bytes / 4));
	if (atomic64_read(&ring->lost))
		set_limit(0);	/* A nested writer lost a record meanwhile. */
	/*
	 * Work that is queued on a CPU that is going down may never run, and closing
	 * would wait for it. The stream's tick wakes the reader then, as it does one
	 * that is just going to sleep.
	 */
	if (waitqueue_active(&kspan_ring_readers) && cpu_active(smp_processor_id()))
		irq_work_queue(&wake_work);
	*position = next - bytes;
	return true;
}
NOKPROBE_SYMBOL(kspan_ring_reserve_past_limit);

void kspan_ring_visit(struct kspan_ring_cursor *cursor, unsigned int cpu)
{
	cursor->ring = per_cpu_ptr(&kspan_rings, cpu);
	cursor->position = atomic64_read(&cursor->ring->tail);
	cursor->end = kspan_remote_read(&cursor->ring->head);
	/* Head before slots, which were set before the CPU came up and moved it. */
	smp_rmb();
}

void kspan_ring_copy_extra(const struct kspan_ring_cursor *cursor, void *to, unsigned int bytes)
{
	unsigned int done;

	for (done = 0; done < bytes; done += KSPAN_SLOT_BYTES)
		memcpy(to + done, kspan_ring_ahead(cursor, KSPAN_SLOT_BYTES + done),
		       min_t(unsigned int, bytes - done, KSPAN_SLOT_BYTES));
}

void kspan_ring_release(const struct kspan_ring_cursor *cursor)
{
	/* Reads and cleared tags before tail. Pairs with kspan_ring_reserve_past_limit(). */
	atomic64_set_release(&cursor->ring->tail, cursor->position);
}

u64 kspan_ring_take_lost(const struct kspan_ring_cursor *cursor, u64 *at)
{
	struct kspan_ring *ring = cursor->ring;

	if (!atomic64_read(&ring->lost) || kspan_remote_read(&ring->head) != cursor->position)
		return 0;
	return take_lost(ring, at);
}

bool kspan_ring_pending(unsigned int cpu)
{
	struct kspan_ring *ring = per_cpu_ptr(&kspan_rings, cpu);

	return kspan_remote_read(&ring->head) != atomic64_read(&ring->tail) ||
	       atomic64_read(&ring->lost);
}

static void free_slots(struct kspan_ring *ring)
{
	unsigned int i;

	vunmap(ring->slots);
	for (i = 0; ring->pages && i < PFN_UP(open_bytes) && ring->pages[i]; i++)
		__free_page(ring->pages[i]);
	kvfree(ring->pages);
	ring->pages = NULL;
	ring->slots = NULL;
}

/* The ring is made of single pages, so that no memory is compacted just before it is measured. */
static void *map_slots(struct page **pages, int node)
{
	const gfp_t flags = GFP_KERNEL | __GFP_HIGHMEM | __GFP_ZERO | __GFP_NOWARN |
			    __GFP_RETRY_MAYFAIL;
	unsigned int i;

	for (i = 0; i < PFN_UP(open_bytes); i++) {
		pages[i] = alloc_pages_node(node, flags, 0);
		if (!pages[i])
			return NULL;
		cond_resched();
	}
	return vmap(pages, i, VM_MAP, PAGE_KERNEL);
}

/* A CPU that gets no slots still comes up, and counts its records as lost. */
static int provide_slots(unsigned int cpu)
{
	struct kspan_ring *ring = per_cpu_ptr(&kspan_rings, cpu);

	if (ring->slots)
		return 0;
	ring->pages = kspan_zalloc_gently(PFN_UP(open_bytes) * sizeof(*ring->pages));
	if (ring->pages)
		ring->slots = map_slots(ring->pages, cpu_to_node(cpu));
	if (!ring->slots) {
		free_slots(ring);
		return 0;
	}
	ring->mask = open_bytes - 1;
	ring->bytes = open_bytes;
	return 0;
}

int kspan_rings_open(void)
{
	bool provided = true;
	unsigned int cpu;

	/*
	 * Possible CPUs can far outnumber real ones, so each gets its slots as it
	 * comes up. For those that are up, early 6.1.y would not make the calls.
	 */
	open_bytes = kspan_ring_bytes();
	cpus_read_lock();
	hotplug_state = cpuhp_setup_state_nocalls_cpuslocked(CPUHP_BP_PREPARE_DYN, "kspan:ring",
							     provide_slots, NULL);
	for_each_online_cpu(cpu) {
		if (hotplug_state < 0 || !provided)
			break;
		provide_slots(cpu);
		provided = per_cpu(kspan_rings, cpu).slots;
	}
	cpus_read_unlock();

	if (hotplug_state < 0)
		return hotplug_state;
	if (provided)
		return 0;
	kspan_rings_close();
	return -ENOMEM;
}

void kspan_rings_close(void)
{
	unsigned int cpu;

	cpuhp_remove_state_nocalls(hotplug_state);
	irq_work_sync(&wake_work);
	for_each_possible_cpu(cpu) {
		struct kspan_ring *ring = per_cpu_ptr(&kspan_rings, cpu);

		free_slots(ring);
		memset(ring, 0, sizeof(*ring));
	}
}
