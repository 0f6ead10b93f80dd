/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stacks from which requests were submitted. A request has room only for a number, and few
 * stacks submit most requests, so each is kept once, in a table that exists while a site wants it.
 */
#ifndef KSPAN_KMOD_DEPOT_H
#define KSPAN_KMOD_DEPOT_H

#include <linux/preempt.h>
#include <linux/stacktrace.h>
#include <uapi/kspan.h>

struct module;

/*
 * Context: Any. Returns the number of frames. The frame-pointer unwinder warns if an NMI lands in
 * the middle of a task switch, and 32-bit Arm's takes a lock, so with those an NMI has none.
 */
static __always_inline unsigned int kspan_save_stack(unsigned long frames[KSPAN_MAX_FRAMES])
{
#ifdef CONFIG_STACKTRACE
	if (!in_nmi() ||
	    (!IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) && !IS_ENABLED(CONFIG_ARM_UNWIND)))
		return stack_trace_save(frames, KSPAN_MAX_FRAMES, 0);
#endif
	return 0;
}

/* Context: Any, with preemption disabled. Returns the number of the caller's stack, or 0. */
u32 __kspan_depot_save(void);

/* Context: The same, or kspan_lock held. Returns how many frames, or 0 if it has gone. */
unsigned int kspan_depot_fetch(u32 number, unsigned long frames[KSPAN_MAX_FRAMES]);

/* Context: kspan_lock held. Allocates or frees the table. Without it, requests have no stacks. */
void kspan_depot_set_wanted(bool wanted);

/* Blanks the frames that lie in a module's init text, or in @all of it, as that goes. */
void kspan_depot_forget_module(const struct module *mod, bool all);

#endif /* KSPAN_KMOD_DEPOT_H */
