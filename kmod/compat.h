/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that differs between the kernels that kspan and its test drivers are built for. The code
 * uses the newest interface, and this supplies it where it is missing. Each test is for the
 * feature itself, since stable and vendor kernels take backports.
 */
#ifndef KSPAN_KMOD_COMPAT_H
#define KSPAN_KMOD_COMPAT_H

/* cpuid() was in <asm/processor.h> before it had a header of its own. sparse cannot ask. */
#if defined(CONFIG_X86) && !defined(__CHECKER__)
#if __has_include("asm/cpuid/api.h")
#include <asm/cpuid/api.h>
#endif
#endif

/* The preprocessor cannot see a function, so the test drivers' Kbuild looks for this one. */
#ifdef KSPAN_LACKS_HRTIMER_SETUP
#include <linux/hrtimer.h>

static inline void hrtimer_setup_on_stack(struct hrtimer *timer,
					  enum hrtimer_restart (*function)(struct hrtimer *),
					  clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init_on_stack(timer, clock, mode);
	timer->function = function;
}
#endif

#endif /* KSPAN_KMOD_COMPAT_H */
