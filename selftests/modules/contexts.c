// SPDX-License-Identifier: GPL-2.0
/* One site, fired from task, softirq, hardirq and NMI context at once; and on two idle CPUs. */
#include <kspan.h>
#include <linux/completion.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/sched.h>

#include "kmod/compat.h"
#include "kspan_test.h"

#define TIMER_PERIOD_NS	300000
#define RESPITE_NS	20000000
#define PASSES_PER_NMI	64

atomic64_t fired_in[4];

/* The length follows from the beginning and the context, so a reader can tell a torn record. */
static __used noinline void fire(enum kspan_context context)
{
	u64 begin = kspan_cycles();

	KSPAN_BETWEEN("contexts", begin, begin + 1024 * (context + 1) + (begin >> 5 & 1023));
	kspan_log_debug("context %d %0*d", context, 1 + (int)(begin >> 5 & 127), 0);
	atomic64_inc(&fired_in[context]);
}

#ifdef CONFIG_X86_LOCAL_APIC

#include <asm/apic.h>
#include <asm/nmi.h>

/* NMIs merge, so ours cannot be told from others. The guest has no others. */
static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	fire(KSPAN_CONTEXT_NMI);
	return NMI_HANDLED;
}

static void send_nmi(unsigned int cpu)
{
	apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
}

int contexts_init(void)
{
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, "kspan_test");
}

void contexts_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, "kspan_test");
}

#else

static void send_nmi(unsigned int cpu)
{
}

int contexts_init(void)
{
	return 0;
}

void contexts_exit(void)
{
}

#endif

struct storm {
	struct hrtimer timer;
	struct tasklet_struct tasklet;
	bool task_ran;
	bool struck;
};

static void on_softirq(struct tasklet_struct *tasklet)
{
	int i;

	for (i = 0; i < 8; i++)
		fire(KSPAN_CONTEXT_SOFTIRQ);
}

static enum hrtimer_restart on_hardirq(struct hrtimer *timer)
{
	struct storm *storm = container_of(timer, struct storm, timer);

	/* On a slow emulator, this and the tasklet could leave the task no time at all. */
	if (!READ_ONCE(storm->task_ran)) {
		hrtimer_forward_now(timer, RESPITE_NS);
		return HRTIMER_RESTART;
	}
	WRITE_ONCE(storm->task_ran, false);
	send_nmi(smp_processor_id());
	fire(KSPAN_CONTEXT_HARDIRQ);
	tasklet_schedule(&storm->tasklet);
	WRITE_ONCE(storm->struck, true);
	hrtimer_forward_now(timer, TIMER_PERIOD_NS);
	return HRTIMER_RESTART;
}

static void send_nmi_to_neighbour(void)
{
	unsigned int cpu = cpumask_next(get_cpu(), cpu_online_mask);

	send_nmi(cpu < nr_cpu_ids ? cpu : cpumask_first(cpu_online_mask));
	put_cpu();
}

/* @passes in task context, under a timer's interrupts. Run it on several CPUs for their NMIs. */
static int contexts(u64 passes, u64 unused)
{
	struct storm storm = { .task_ran = true };

	tasklet_setup(&storm.tasklet, on_softirq);
	hrtimer_setup_on_stack(&storm.timer, on_hardirq, CLOCK_MONOTONIC,
			       HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&storm.timer, 0, HRTIMER_MODE_REL_PINNED_HARD);
	while (passes--) {
		fire(KSPAN_CONTEXT_TASK);
		WRITE_ONCE(storm.task_ran, true);
		if (passes % PASSES_PER_NMI == 0)
			send_nmi_to_neighbour();
		cond_resched();
	}
	/* On a busy host, an emulator's timer can be later than all those passes. */
	while (!READ_ONCE(storm.struck))
		cond_resched();
	hrtimer_cancel(&storm.timer);
	destroy_hrtimer_on_stack(&storm.timer);
	tasklet_kill(&storm.tasklet);
	return 0;
}

struct meeting {
	struct hrtimer timer;
	struct completion done;
	atomic_t *arrived;
	bool met;
};

/* The first to arrive stays in its span until the other has come and gone. */
static enum hrtimer_restart on_meeting(struct hrtimer *timer)
{
	struct meeting *meeting = container_of(timer, struct meeting, timer);
	u64 deadline = ktime_get_mono_fast_ns() + NSEC_PER_SEC;
	bool is_outer;

	KSPAN_SCOPE_NAMED(span, "overlap");

	is_outer = atomic_inc_return(meeting->arrived) == 1;
	while (is_outer && atomic_read(meeting->arrived) < 3 && ktime_get_mono_fast_ns() < deadline)
		cpu_relax();
	kspan_stop(&span);
	meeting->met = atomic_inc_return(meeting->arrived) == (is_outer ? 4 : 3);
	complete(&meeting->done);
	return HRTIMER_NORESTART;
}

static void call_meeting(void *meeting)
{
	hrtimer_start(&((struct meeting *)meeting)->timer, ms_to_ktime(50),
		      HRTIMER_MODE_REL_PINNED_HARD);
}

/* A timer's callback on each of CPUs 0 and 1, one within the other, while the caller sleeps. */
static int overlap(u64 unused, u64 also_unused)
{
	atomic_t arrived = ATOMIC_INIT(0);
	struct meeting meetings[2];
	int cpu, err = 0;

	if (!cpu_online(0) || !cpu_online(1))
		return -ENXIO;
	for (cpu = 0; cpu < 2; cpu++) {
		struct meeting *meeting = &meetings[cpu];

		meeting->arrived = &arrived;
		init_completion(&meeting->done);
		hrtimer_setup_on_stack(&meeting->timer, on_meeting, CLOCK_MONOTONIC,
				       HRTIMER_MODE_REL_PINNED_HARD);
		smp_call_function_single(cpu, call_meeting, meeting, true);
	}
	for (cpu = 0; cpu < 2; cpu++) {
		wait_for_completion(&meetings[cpu].done);
		hrtimer_cancel(&meetings[cpu].timer);
		destroy_hrtimer_on_stack(&meetings[cpu].timer);
		if (!meetings[cpu].met)
			err = -ETIMEDOUT;
	}
	return err;
}

const struct test_command context_commands[] = {
	{ "contexts", contexts },
	{ "overlap", overlap },
	{}
};
