/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How each architecture reads the clocks. Include <kspan.h>, not this.
 *
 * __kspan_counter() reads the cycle counter, and __kspan_fence() before it makes
 * that wait for earlier instructions. __kspan_raw_clock() is the fallback, out of line.
 */
#ifndef _KSPAN_ARCH_H
#define _KSPAN_ARCH_H

#include <linux/ktime.h>
#include <linux/timex.h>
#include <asm/barrier.h>

/*
 * The compiler gives a value one register on both sides of a static key. If the timed side
 * clobbered the registers that arguments arrive in, or the one that the result leaves in, the other
 * side would pay to move them too. So on x86-64 and arm64 it keeps them.
 *
 * User-mode Linux sets CONFIG_X86_64, but not CONFIG_X86.
 * The tests define __KSPAN_ANY_ARCH, to run what an architecture that is not named here gets.
 */
#if defined(CONFIG_X86) && defined(CONFIG_64BIT) && !defined(__KSPAN_ANY_ARCH)

/* Linux makes LFENCE wait on every 64-bit CPU. Unlike RDTSCP, it clobbers no register. */
#define __kspan_fence() asm volatile("lfence")

#define __KSPAN_COUNTER_TO_RDX "rdtsc; shl $32, %%rdx; or %%rax, %%rdx;"

/* The OR sets the sign flag, so the top bit needs no test. */
#define __kspan_add_stamp(origin, stamp)						\
({											\
	bool __is_negative;								\
											\
	asm volatile("orl %2, %k0" : "+r" (origin), "=@ccs" (__is_negative) : "m" (stamp)); \
	__is_negative;									\
})

/* These have conventions of their own; see kmod/thunk_x86_64.S. */
#define __KSPAN_THUNKS
void __kspan_raw_read(void);
void __kspan_raw_end(void);
void __kspan_enter_thunk(void);

#define __kspan_counter()								\
({											\
	u64 __now;									\
											\
	asm_inline volatile("mov %%rdx, %0;" __KSPAN_COUNTER_TO_RDX "xchg %%rdx, %0"	\
			    : "=r" (__now) : : "rax");					\
	__now;										\
})

#define __kspan_raw_clock()								\
({											\
	u64 __now;									\
											\
	asm_inline volatile("call __kspan_raw_read" : "=a" (__now), ASM_CALL_CONSTRAINT); \
	__now;										\
})

#define __kspan_call_enter(site, origin)						\
({											\
	u64 __begin;									\
											\
	asm_inline volatile("mov %%rdx, %1; call __kspan_enter_thunk; xchg %%rdx, %1"	\
			    : "=a" (origin), "=&r" (__begin), ASM_CALL_CONSTRAINT	\
			    : "0" (site));						\
	__begin;									\
})

/* R9 to R11 are outputs and not clobbers, so that the inputs may be in them. */
#define __KSPAN_END(code, site, origin, begin)						\
do {											\
	const u64 __origin = (origin);							\
	register u64 __r8 asm("r8") = (begin);						\
	register u64 __r9 asm("r9"), __r10 asm("r10"), __r11 asm("r11");		\
											\
	asm_inline volatile("mov %[o], %%rsi;" code					\
			    : "+r" (__r8), "=r" (__r9), "=r" (__r10), "=r" (__r11),	\
			      ASM_CALL_CONSTRAINT					\
			    : [s] "re" (site), [o] "r" (__origin)			\
			    : "rsi", "rdx", "rcx", "memory");				\
} while (0)

/*
 * RAX goes through the call, which returns its fourth argument. RDI is kept too, since gcc 14
 * moves the arithmetic of a return value below this, and then still needs the first argument.
 */
#define __kspan_end_at_counter(...)							\
	__KSPAN_END("push %%rdi; mov %[s], %%rdi; mov %%rax, %%rcx;"			\
		    __KSPAN_COUNTER_TO_RDX "call __kspan_end_plain; pop %%rdi", __VA_ARGS__)
#define __kspan_end_at_raw_clock(...) \
	__KSPAN_END("mov %[s], %%rcx; call __kspan_raw_end", __VA_ARGS__)

#elif defined(CONFIG_ARM64) && !defined(__KSPAN_ANY_ARCH)

/* Where this register will not do, the thunks call the kernel's reader; see kmod/counter.c. */
#define __kspan_fence()		asm volatile("isb")
#define __kspan_counter()	read_sysreg(cntvct_el0)

/* These have conventions of their own; see kmod/thunk_arm64.S. */
#define __KSPAN_THUNKS
void __kspan_raw_read(void);
void __kspan_raw_end(void);
void __kspan_enter_thunk(void);

#define __kspan_raw_clock()								\
({											\
	register u64 __x17 asm("x17");							\
											\
	asm volatile("bl __kspan_raw_read" : "=r" (__x17) : : "x16", "x30", "cc");	\
	__x17;										\
})

#define __kspan_call_enter(site, origin)						\
({											\
	register u64 __x15 asm("x15") = (u64)(site), __x17 asm("x17");			\
											\
	asm volatile("bl __kspan_enter_thunk"						\
		     : "+r" (__x15), "=r" (__x17) : : "x16", "x30", "cc");		\
	(origin) = __x15;								\
	__x17;										\
})

#ifdef CONFIG_SHADOW_CALL_STACK
#define __KSPAN_X18
#else
#define __KSPAN_X18 "x18",
#endif

/* X5 is kept at no cost, for an argument that is still needed once the result is in X0. */
#define __KSPAN_END(code, site, origin, begin)						\
do {											\
	const u64 __origin = (origin), __begin = (begin);				\
	register u64 __x1 asm("x1") = __origin, __x4 asm("x4") = __begin;		\
	register void *__x3 asm("x3") = (site);						\
											\
	asm_inline volatile("stp x0, x5, [sp, #-16]!; mov x0, x3;" code			\
			    "; ldp x0, x5, [sp], #16"					\
			    : "+r" (__x1), "+r" (__x3), "+r" (__x4) :			\
			    : "x2", "x6", "x7", "x8", "x9", "x10", "x11", "x12",	\
			      "x13", "x14", "x15", "x16", "x17", __KSPAN_X18 "x30",	\
			      "cc", "memory");						\
} while (0)

#define __kspan_end_at_counter(...) \
	__KSPAN_END("mrs x2, cntvct_el0; bl __kspan_end_plain", __VA_ARGS__)
#define __kspan_end_at_raw_clock(...) __KSPAN_END("bl __kspan_raw_end", __VA_ARGS__)

#else

#if defined(__KSPAN_ANY_ARCH)
/* No counter. */
#elif defined(CONFIG_X86)
#define __kspan_fence()		barrier_nospec()
#define __kspan_counter()	rdtsc()
#elif defined(CONFIG_ARM) && defined(CONFIG_ARM_ARCH_TIMER)
#include <clocksource/arm_arch_timer.h>
/* get_cycles() has only 32 bits. This has a barrier, and knows which counter is set up. */
#define __kspan_fence()		barrier()
#define __kspan_counter()	arch_timer_read_counter()
#elif defined(CONFIG_PPC64)
#define __kspan_fence()		asm volatile("isync")
#define __kspan_counter()	mftb()
#elif defined(CONFIG_S390)
/* STORE CLOCK serialises by itself. */
#define __kspan_fence()		barrier()
#define __kspan_counter()	get_cycles()
#endif

#ifndef __kspan_fence
#define __KSPAN_NO_COUNTER
#define __kspan_fence()		barrier()
#define __kspan_counter()	ktime_get_raw_fast_ns()
#endif

#define __kspan_raw_clock()	ktime_get_raw_fast_ns()

/* The caller's variable must not have its address taken. */
#define __kspan_call_enter(site, origin)			\
({								\
	u64 __origin, __begin = __kspan_enter(site, &__origin);	\
								\
	(origin) = __origin;					\
	__begin;						\
})

#define __kspan_end_at_counter(site, origin, begin) \
	__kspan_end_plain(site, origin, __kspan_counter(), 0, begin)
#define __kspan_end_at_raw_clock(site, origin, begin) \
	__kspan_end_plain(site, origin, __kspan_raw_clock(), 0, begin)

#endif

/* Merges a site's stamp into an origin, and says whether its top bit is set. */
#ifndef __kspan_add_stamp
#define __kspan_add_stamp(origin, stamp)	\
({						\
	(origin) |= READ_ONCE(stamp);		\
	OPTIMIZER_HIDE_VAR(origin);		\
	(s32)(origin) < 0;			\
})
#endif

#endif /* _KSPAN_ARCH_H */
