// SPDX-License-Identifier: GPL-2.0
/* Calls the torture's drivers from task, softirq, hardirq and NMI context, one within another. */
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/miscdevice.h>
#include <linux/slab.h>
#include <linux/srcu.h>
#include <linux/uaccess.h>

#include "kmod/compat.h"
#include "storm.h"

#define PASSES_PER_CALL	64
#define LEAST_DELAY_NS	50000

/* Tasks, which may sleep in a driver, read these under SRCU, and the other contexts under RCU. */
static void (*drivers[TORTURE_DRIVERS])(struct torture_pass *pass);
DEFINE_STATIC_SRCU(sleepers);

void torture_set_driver(enum torture_driver driver, void (*fire)(struct torture_pass *pass))
{
	WRITE_ONCE(drivers[driver], fire);
	if (fire)
		return;
	synchronize_srcu(&sleepers);
	synchronize_rcu();
}
EXPORT_SYMBOL_GPL(torture_set_driver);

bool torture_reads_keys;
EXPORT_SYMBOL_GPL(torture_reads_keys);
module_param_named(reads_keys, torture_reads_keys, bool, 0);
MODULE_PARM_DESC(reads_keys, "Have the drivers run no code that a static key patches");

static void fire_drivers(enum kspan_context context, u64 seed)
{
	struct torture_pass pass = {
		.random_state = seed,
		.writer = torture_writer(current->pid, context, raw_smp_processor_id()),
		.may_sleep = context == KSPAN_CONTEXT_TASK,
	};
	unsigned int i;

	for (i = 0; i < TORTURE_DRIVERS; i++) {
		void (*fire)(struct torture_pass *pass) = READ_ONCE(drivers[i]);

		if (fire)
			fire(&pass);
	}
	torture_end_timer(&pass);
	torture_count_pass(context);
}

static void fire_in_interrupt(enum kspan_context context)
{
	static atomic64_t serial;

	rcu_read_lock();
	fire_drivers(context, torture_mix(atomic64_inc_return(&serial)));
	rcu_read_unlock();
}

#ifdef CONFIG_X86_LOCAL_APIC

#include <asm/apic.h>
#include <asm/nmi.h>

#define CONTEXTS TORTURE_CONTEXTS

/* NMIs merge, so ours cannot be told from others. The guest has no others. */
static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	fire_in_interrupt(KSPAN_CONTEXT_NMI);
	return NMI_HANDLED;
}

/* Context: Preemption disabled, which keeps @cpu from going down. */
static void send_nmi(unsigned int cpu)
{
	if (cpu_active(cpu))
		apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
}

static int nmis_init(void)
{
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);
}

static void nmis_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

#else

#define CONTEXTS KSPAN_CONTEXT_NMI

static void send_nmi(unsigned int cpu)
{
}

static int nmis_init(void)
{
	return 0;
}

static void nmis_exit(void)
{
}

#endif

struct interrupts {
	struct hrtimer timer;
	struct tasklet_struct tasklet;
	unsigned int nmi_cpu;
};

static void on_softirq(struct tasklet_struct *tasklet)
{
	fire_in_interrupt(KSPAN_CONTEXT_SOFTIRQ);
}

static enum hrtimer_restart on_hardirq(struct hrtimer *timer)
{
	struct interrupts *interrupts = container_of(timer, struct interrupts, timer);

	send_nmi(READ_ONCE(interrupts->nmi_cpu));
	fire_in_interrupt(KSPAN_CONTEXT_HARDIRQ);
	tasklet_schedule(&interrupts->tasklet);
	return HRTIMER_NORESTART;
}

/* The task asks for each interrupt, so however slow the CPU is, they cannot starve it. */
static void ask_for_interrupt(struct interrupts *interrupts, u64 random_state)
{
	if (hrtimer_active(&interrupts->timer))
		return;
	WRITE_ONCE(interrupts->nmi_cpu, upper_32_bits(random_state) % nr_cpu_ids);
	hrtimer_start(&interrupts->timer,
		      LEAST_DELAY_NS << (random_state & 3) << (random_state >> 2 & 3),
		      HRTIMER_MODE_REL_PINNED_HARD);
}

static void fire_in_task(u64 seed)
{
	struct torture_pass random_state = { .random_state = seed };
	struct interrupts interrupts;
	unsigned int i;

	tasklet_setup(&interrupts.tasklet, on_softirq);
	hrtimer_setup_on_stack(&interrupts.timer, on_hardirq, CLOCK_MONOTONIC,
			       HRTIMER_MODE_REL_PINNED_HARD);
	for (i = 0; i < PASSES_PER_CALL; i++) {
		int index = srcu_read_lock(&sleepers);

		ask_for_interrupt(&interrupts, torture_roll(&random_state));
		fire_drivers(KSPAN_CONTEXT_TASK, torture_roll(&random_state));
		srcu_read_unlock(&sleepers, index);
		cond_resched();
	}
	hrtimer_cancel(&interrupts.timer);
	destroy_hrtimer_on_stack(&interrupts.timer);
	tasklet_kill(&interrupts.tasklet);
}

static long give_books(struct torture_books __user *to)
{
	struct torture_books *books = kmalloc(sizeof(*books), GFP_KERNEL);
	long result;

	if (!books)
		return -ENOMEM;
	/* A CPU takes an NMI that is on its way before it answers this. */
	kick_all_cpus_sync();
	torture_read_books(books);
	result = copy_to_user(to, books, sizeof(*books)) ? -EFAULT : CONTEXTS;
	kfree(books);
	return result;
}

static long storm_ioctl(struct file *file, unsigned int request, unsigned long arg)
{
	if (request == TORTURE_IOC_BOOKS)
		return give_books((struct torture_books __user *)arg);
	if (request != TORTURE_IOC_FIRE)
		return -ENOTTY;
	fire_in_task(arg);
	return 0;
}

static const struct file_operations storm_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = storm_ioctl,
};

static struct miscdevice storm_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &storm_fops,
};

static int __init storm_init(void)
{
	int err = nmis_init();

	if (err)
		return err;
	err = misc_register(&storm_device);
	if (err)
		nmis_exit();
	return err;
}

static void __exit storm_exit(void)
{
	misc_deregister(&storm_device);
	kick_all_cpus_sync();
	nmis_exit();
	torture_cancel_timers();
}

module_init(storm_init);
module_exit(storm_exit);

MODULE_DESCRIPTION("Fires the drivers of kspan's torture test in every context");
MODULE_LICENSE("GPL");
