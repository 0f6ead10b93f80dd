/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How each architecture reads the clocks. Include <kspan.h>, not this.
 *
 * __kspan_counter() reads the cycle counter, and __kspan_fence() before it makes
 * that wait for earlier instructions. __kspan_raw_clock() is the fallback.
 */
#ifndef _KSPAN_ARCH_H
#define _KSPAN_ARCH_H

#include <linux/ktime.h>
#include <linux/timex.h>

#if defined(CONFIG_X86_64)

/*
 * The compiler gives a value one register on both sides of a static key. If the
 * timed side spoiled the registers that arguments arrive in, or RAX, which the
 * result leaves in, the other side would pay to move them too. So it keeps them.
 */

/* Linux makes LFENCE wait on every 64-bit CPU. Unlike RDTSCP, it spoils no register. */
#define __kspan_fence() asm volatile("lfence")

#define __KSPAN_COUNTER_TO_RDX "rdtsc; shl $32, %%rdx; or %%rax, %%rdx;"

/* These have conventions of their own; see kmod/thunk_x86_64.S. */
void __kspan_raw_to_rdx(void);
void __kspan_raw_end(void);

#define __KSPAN_READ(to_rdx)								\
({											\
	u64 __now;									\
											\
	asm_inline volatile("mov %%rdx, %0;" to_rdx "xchg %%rdx, %0"			\
			    : "=r" (__now), ASM_CALL_CONSTRAINT : : "rax");		\
	__now;										\
})

#define __kspan_counter()	__KSPAN_READ(__KSPAN_COUNTER_TO_RDX)
#define __kspan_raw_clock()	__KSPAN_READ("call __kspan_raw_to_rdx;")

/* R8 to R11 are outputs and not clobbers, so that the inputs may be in them. */
#define __KSPAN_END(code, site, origin, begin)						\
do {											\
	register u64 __r8 asm("r8"), __r9 asm("r9"), __r10 asm("r10"), __r11 asm("r11"); \
											\
	asm_inline volatile("mov %[s], %%rdi; mov %[o], %%rsi; mov %[b], %%rcx;" code	\
			    : "=r" (__r8), "=r" (__r9), "=r" (__r10), "=r" (__r11),	\
			      ASM_CALL_CONSTRAINT					\
			    : [s] "re" (site), [o] "r" (origin), [b] "r" (begin)	\
			    : "rdi", "rsi", "rdx", "rcx", "memory");			\
} while (0)

#define __kspan_end_at_counter(...)							\
	__KSPAN_END("push %%rax;" __KSPAN_COUNTER_TO_RDX "call __kspan_end_plain; pop %%rax", \
		    __VA_ARGS__)
#define __kspan_end_at_raw_clock(...) __KSPAN_END("call __kspan_raw_end", __VA_ARGS__)

#else

#ifdef CONFIG_X86
#define __kspan_fence()		barrier_nospec()
#define __kspan_counter()	rdtsc()
#else
#define __kspan_fence()		barrier()
#define __kspan_counter()	ktime_get_raw_fast_ns()
#endif

#define __kspan_raw_clock()	ktime_get_raw_fast_ns()

#define __kspan_end_at_counter(site, origin, begin) \
	__kspan_end_plain(site, origin, __kspan_counter(), begin)
#define __kspan_end_at_raw_clock(site, origin, begin) \
	__kspan_end_plain(site, origin, __kspan_raw_clock(), begin)

#endif
#endif /* _KSPAN_ARCH_H */
