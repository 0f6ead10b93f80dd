/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Operations on this CPU's counters that no interrupt, NMI included, can split.
 * Preemption must be off. Most architectures' this_cpu operations only mask
 * interrupts, or tear at 64 bits, so there atomics stand in.
 */
#ifndef KSPAN_KMOD_LOCAL_H
#define KSPAN_KMOD_LOCAL_H

#include <linux/atomic.h>
#include <linux/percpu.h>
#include <linux/preempt.h>

/* kspan_own() finds this CPU's copy once, for kspan_own_*() on several of its fields. */
#if defined(CONFIG_X86) && defined(CONFIG_64BIT) && !defined(__KSPAN_ANY_ARCH)

#define kspan_own(pointer)			(pointer)
#define kspan_own_read(counter)			raw_cpu_read(counter)
#define kspan_own_add(counter, n)		this_cpu_add(counter, n)
#define kspan_own_inc32(counter)		this_cpu_inc(counter)
#define kspan_local_cmpxchg(counter, old, new)	this_cpu_cmpxchg(counter, old, new)

#elif defined(CONFIG_ARM64) && !defined(__KSPAN_ANY_ARCH)

/* What the this_cpu operations are made of. Each of those would disable preemption again. */
#define kspan_own(pointer)			raw_cpu_ptr(pointer)
#define kspan_own_read(counter)			READ_ONCE(counter)
#define kspan_own_add(counter, n)		__percpu_add_case_64(&(counter), n)
#define kspan_own_inc32(counter)		__percpu_add_case_32(&(counter), 1)
#define kspan_local_cmpxchg(counter, old, new)	cmpxchg_relaxed(kspan_own(&(counter)), old, new)

#else

#define kspan_own(pointer)			raw_cpu_ptr(pointer)
#define kspan_own_read(counter)			((u64)atomic64_read((atomic64_t *)&(counter)))
#define kspan_own_add(counter, n)		atomic64_add(n, (atomic64_t *)&(counter))
#define kspan_own_inc32(counter)		atomic_inc((atomic_t *)&(counter))
#define kspan_local_cmpxchg(counter, old, new) \
	((u64)atomic64_cmpxchg_relaxed((atomic64_t *)kspan_own(&(counter)), old, new))

#endif

#define kspan_local_read(counter)	kspan_own_read(*kspan_own(&(counter)))
#define kspan_local_add(counter, n)	kspan_own_add(*kspan_own(&(counter)), n)
#define kspan_local_inc32(counter)	kspan_own_inc32(*kspan_own(&(counter)))

/* An NMI counts nothing where 64-bit atomics take a lock, on which it could wait for ever. */
static __always_inline bool kspan_local_usable(void)
{
	return !IS_ENABLED(CONFIG_GENERIC_ATOMIC64) || !in_nmi();
}

/* Reads a 64-bit counter whole while another CPU may be writing it. */
static inline u64 kspan_remote_read(const u64 *counter)
{
	return atomic64_read((const atomic64_t *)counter);
}

#endif /* KSPAN_KMOD_LOCAL_H */
