// SPDX-License-Identifier: GPL-2.0
/* Context switches and interrupts, for what kspan why adds to each. Run it on one CPU. */
#include <linux/completion.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/timekeeping.h>

#define ROUNDS	16
#define EVENTS	64

static DECLARE_COMPLETION(ping);
static DECLARE_COMPLETION(pong);

static void answer(struct kthread_work *work)
{
	unsigned int i;

	for (i = 0; i < ROUNDS * EVENTS / 2; i++) {
		wait_for_completion(&ping);
		complete(&pong);
	}
}

/* Each of these switches is to a task that was woken, from one that goes to sleep. */
static void make_switches(void)
{
	unsigned int i;

	for (i = 0; i < EVENTS / 2; i++) {
		complete(&ping);
		wait_for_completion(&pong);
	}
}

static void do_nothing(struct irq_work *work)
{
}

static void make_interrupts(void)
{
	static struct irq_work work = IRQ_WORK_INIT_HARD(do_nothing);
	unsigned int i;

	for (i = 0; i < EVENTS; i++) {
		irq_work_queue(&work);
		while (irq_work_is_busy(&work))
			cpu_relax();
	}
}

/* Gives the nanoseconds for one event in the best round. */
static int measure(char *to, void (*make)(void))
{
	u64 least = U64_MAX;
	unsigned int round;

	for (round = 0; round < ROUNDS; round++) {
		const u64 begin = ktime_get_ns();

		make();
		least = min(least, ktime_get_ns() - begin);
	}
	return sysfs_emit(to, "%llu\n", least / EVENTS);
}

static int get_switch(char *to, const struct kernel_param *param)
{
	struct kthread_worker *worker = kthread_create_worker(0, "kspan_partner");
	struct kthread_work work;
	int len;

	if (IS_ERR(worker))
		return PTR_ERR(worker);
	set_cpus_allowed_ptr(worker->task, current->cpus_ptr);
	sched_set_fifo_low(worker->task);
	kthread_init_work(&work, answer);
	kthread_queue_work(worker, &work);
	len = measure(to, make_switches);
	kthread_destroy_worker(worker);
	return len;
}

static int get_interrupt(char *to, const struct kernel_param *param)
{
	return measure(to, make_interrupts);
}

static const struct kernel_param_ops switch_ops = { .get = get_switch };
static const struct kernel_param_ops interrupt_ops = { .get = get_interrupt };

module_param_cb(context_switch, &switch_ops, NULL, 0400);
module_param_cb(interrupt, &interrupt_ops, NULL, 0400);

MODULE_DESCRIPTION("Makes the events that kspan why follows");
MODULE_LICENSE("GPL");
