// SPDX-License-Identifier: GPL-2.0
/*
 * Fails the allocations that are made by kspan or on its behalf, and no others.
 * /proc/self/fail-nth cannot tell whose they are, never reaches the per-CPU
 * allocator, and only sends a large allocation to its fallback.
 *
 * Load this before kspan. A task writes "FIRST LAST" to the parameter "fail" to
 * lose those of its allocations, counted from 1, and reads how many it has made.
 * While "waits" is set, its killable waits for a mutex are counted and lost instead,
 * as they are when a task is killed while the mutex is busy.
 * It needs x86-64, CONFIG_FAILSLAB, lockdep and the names that Linux 6.12 uses.
 */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/stacktrace.h>

static struct module *kspan;
static struct task_struct *victim;
static unsigned int first, last, made;
static bool waits;
module_param(waits, bool, 0600);

static int set_fail(const char *text, const struct kernel_param *param)
{
	if (sscanf(text, "%u %u", &first, &last) != 2)
		return -EINVAL;
	made = 0;
	WRITE_ONCE(victim, first ? current : NULL);
	return 0;
}

static const struct kernel_param_ops fail_ops = { .set = set_fail, .get = param_get_uint };
module_param_cb(fail, &fail_ops, &made, 0600);

#if defined(CONFIG_X86_64) && defined(CONFIG_FAILSLAB)

static bool is_for_kspan(struct pt_regs *regs)
{
	const struct module *mod = READ_ONCE(kspan);
	unsigned long frames[48];
	unsigned int nr;

	if (!mod || current != READ_ONCE(victim) || !in_task())
		return false;
	frames[0] = regs_get_kernel_stack_nth(regs, 0);
	nr = 1 + stack_trace_save(frames + 1, ARRAY_SIZE(frames) - 1, 0);
	while (nr--)
		if (within_module(frames[nr], mod))
			return true;
	return false;
}

/* The probed function has not begun, so @stand_in can return in its place. */
static int divert(struct pt_regs *regs, void *stand_in)
{
	if (!is_for_kspan(regs) || ++made < first || made > last)
		return 0;
	instruction_pointer_set(regs, (unsigned long)stand_in);
	return 1;
}

static void *no_memory(void)
{
	return NULL;
}

static int slab_must_fail(void)
{
	return -ENOMEM;
}

static int killed(void)
{
	return -EINTR;
}

static int before_wait(struct kprobe *probe, struct pt_regs *regs)
{
	return waits && divert(regs, killed);
}

static int before_allocator(struct kprobe *probe, struct pt_regs *regs)
{
	return !waits && divert(regs, no_memory);
}

static int before_slab(struct kprobe *probe, struct pt_regs *regs)
{
	unsigned long flags = regs_get_kernel_argument(regs, 1);

	/* The second is how kmemleak allocates, and it turns itself off if it cannot. */
	if (flags & (__force unsigned long)(__GFP_NOFAIL | __GFP_NOMEMALLOC))
		return 0;
	return !waits && divert(regs, slab_must_fail);
}

/* A probe with no such handler may be optimised, and then cannot divert. */
static void after(struct kprobe *probe, struct pt_regs *regs, unsigned long flags)
{
}

#define PROBE(name, before) \
	(&(struct kprobe){ .symbol_name = name, .pre_handler = before, .post_handler = after })

static struct kprobe *probes[] = {
	PROBE("should_failslab", before_slab),
	PROBE("pcpu_alloc_noprof", before_allocator),
	PROBE("__vmalloc_noprof", before_allocator),
	PROBE("vmap", before_allocator),
	PROBE("mutex_lock_killable_nested", before_wait),
};

#else
static struct kprobe *probes[0];
#endif

static int module_event(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *mod = data;

	if (!strcmp(mod->name, "kspan"))
		WRITE_ONCE(kspan, state == MODULE_STATE_GOING ? NULL : mod);
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = { .notifier_call = module_event };

static int __init starve_init(void)
{
	int err = register_module_notifier(&module_notifier);

	if (err)
		return err;
	err = register_kprobes(probes, ARRAY_SIZE(probes));
	if (err)
		unregister_module_notifier(&module_notifier);
	return err;
}

static void __exit starve_exit(void)
{
	unregister_kprobes(probes, ARRAY_SIZE(probes));
	unregister_module_notifier(&module_notifier);
}

module_init(starve_init);
module_exit(starve_exit);

MODULE_DESCRIPTION("Fails kspan's allocations, for its tests");
MODULE_LICENSE("GPL");
