// SPDX-License-Identifier: GPL-2.0
/* Spans that are slow for a known reason. */
#include <kspan.h>
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/kthread.h>
#include <linux/mutex.h>
#include <linux/sched.h>

#include "kmod/compat.h"
#include "kspan_test.h"

atomic64_t slept_ns;

/* Spins for @us, then sleeps for @ms. */
static int doze(u64 us, u64 ms)
{
	u64 begin;

	KSPAN_FUNC();
	spin_for(us);
	begin = ktime_get_raw_ns();
	msleep(ms);
	atomic64_set(&slept_ns, ktime_get_raw_ns() - begin);
	return 0;
}

struct interruption {
	struct hrtimer timer;
	struct tasklet_struct tasklet;
	u64 hard_us, soft_us;
	bool over;
};

static void in_tasklet(struct tasklet_struct *tasklet)
{
	struct interruption *it = from_tasklet(it, tasklet, tasklet);

	spin_for(it->soft_us);
	WRITE_ONCE(it->over, true);
}

static enum hrtimer_restart in_timer(struct hrtimer *timer)
{
	struct interruption *it = container_of(timer, struct interruption, timer);

	spin_for(it->hard_us);
	tasklet_schedule(&it->tasklet);
	return HRTIMER_NORESTART;
}

/* Spins while a timer's interrupt takes @hard_us, and then a tasklet takes @soft_us. */
static int interrupted(u64 hard_us, u64 soft_us)
{
	struct interruption it = { .hard_us = hard_us, .soft_us = soft_us };

	tasklet_setup(&it.tasklet, in_tasklet);
	hrtimer_setup_on_stack(&it.timer, in_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	{
		KSPAN_FUNC();
		hrtimer_start(&it.timer, 200 * NSEC_PER_USEC, HRTIMER_MODE_REL_PINNED_HARD);
		while (!READ_ONCE(it.over))
			cond_resched();
	}
	hrtimer_cancel(&it.timer);
	destroy_hrtimer_on_stack(&it.timer);
	tasklet_kill(&it.tasklet);
	return 0;
}

struct rival {
	struct kthread_work work;
	struct completion ready;
	struct mutex lock;	/* guards nothing: it is there to be waited for */
	u64 length;
	bool over;
};

static void hog(struct kthread_work *work)
{
	struct rival *rival = container_of(work, struct rival, work);

	spin_for(rival->length);
	WRITE_ONCE(rival->over, true);
}

/* Loses its CPU for @us to a real-time task. The caller must be bound to one CPU. */
static int outranked(u64 us, u64 unused)
{
	struct rival rival = { .length = us };
	struct kthread_worker *worker;

	worker = kthread_create_worker_on_cpu(raw_smp_processor_id(), 0, "kspan_hog");
	if (IS_ERR(worker))
		return PTR_ERR(worker);
	sched_set_fifo(worker->task);
	kthread_init_work(&rival.work, hog);
	{
		KSPAN_FUNC();
		kthread_queue_work(worker, &rival.work);
		while (!READ_ONCE(rival.over))
			cond_resched();
	}
	atomic64_set(&spun_ns, worker->task->se.sum_exec_runtime);
	kthread_destroy_worker(worker);
	return 0;
}

static void hold(struct kthread_work *work)
{
	struct rival *rival = container_of(work, struct rival, work);

	mutex_lock(&rival->lock);
	complete(&rival->ready);
	do {
		msleep(rival->length);
	} while (!READ_ONCE(rival->over));
	msleep(rival->length);
	mutex_unlock(&rival->lock);
}

/* Waits at least @ms for a mutex that another task holds. */
static int blocked(u64 ms, u64 unused)
{
	struct kthread_worker *worker = kthread_create_worker(0, "kspan_holder");
	struct rival rival = { .length = ms };

	if (IS_ERR(worker))
		return PTR_ERR(worker);
	mutex_init(&rival.lock);
	init_completion(&rival.ready);
	kthread_init_work(&rival.work, hold);
	kthread_queue_work(worker, &rival.work);
	wait_for_completion(&rival.ready);
	{
		KSPAN_FUNC();
		WRITE_ONCE(rival.over, true);
		mutex_lock(&rival.lock);
	}
	mutex_unlock(&rival.lock);
	kthread_destroy_worker(worker);
	mutex_destroy(&rival.lock);
	return 0;
}

struct stall {
	struct kthread_work work;
	struct completion done;
	struct hrtimer timer;
	u64 began_ns;
	bool stalled, woken;
};

/* Keeps its CPU until the waiter has been woken, and then for three times as long again. */
static enum hrtimer_restart stall_cpu(struct hrtimer *timer)
{
	struct stall *stall = container_of(timer, struct stall, timer);

	if (!is_idle_task(current)) {
		hrtimer_forward_now(timer, NSEC_PER_MSEC);
		return HRTIMER_RESTART;
	}
	WRITE_ONCE(stall->stalled, true);
	while (!READ_ONCE(stall->woken))
		cpu_relax();
	spin_for(div_u64(ktime_get_ns() - stall->began_ns, NSEC_PER_USEC / 3));
	return HRTIMER_NORESTART;
}

static void wake_stalled(struct kthread_work *work)
{
	struct stall *stall = container_of(work, struct stall, work);

	while (!READ_ONCE(stall->stalled))
		usleep_range(500, 500);
	complete(&stall->done);
	WRITE_ONCE(stall->woken, true);
}

/* Is woken from @cpu while its own, to which it must be bound, is idle but slow to answer. */
static int woken_late(u64 cpu, u64 unused)
{
	struct kthread_worker *worker = kthread_create_worker_on_cpu(cpu, 0, "kspan_waker");
	struct stall stall = {};

	if (IS_ERR(worker))
		return PTR_ERR(worker);
	init_completion(&stall.done);
	kthread_init_work(&stall.work, wake_stalled);
	kthread_queue_work(worker, &stall.work);
	hrtimer_setup_on_stack(&stall.timer, stall_cpu, CLOCK_MONOTONIC,
			       HRTIMER_MODE_REL_PINNED_HARD);
	stall.began_ns = ktime_get_ns();
	hrtimer_start(&stall.timer, NSEC_PER_MSEC, HRTIMER_MODE_REL_PINNED_HARD);
	{
		KSPAN_FUNC();
		wait_for_completion(&stall.done);
	}
	hrtimer_cancel(&stall.timer);
	destroy_hrtimer_on_stack(&stall.timer);
	kthread_destroy_worker(worker);
	return 0;
}

struct contest {
	struct kthread_work work;
	raw_spinlock_t lock;	/* guards nothing: it is there to be waited for */
	u64 ms;
	bool is_held, is_wanted;
};

static void hold_spinlock(struct kthread_work *work)
{
	struct contest *contest = container_of(work, struct contest, work);

	raw_spin_lock(&contest->lock);
	WRITE_ONCE(contest->is_held, true);
	while (!READ_ONCE(contest->is_wanted))
		cpu_relax();
	spin_for(contest->ms * USEC_PER_MSEC);
	raw_spin_unlock(&contest->lock);
}

/* Spins for about @ms on a lock that is held on @cpu. The caller must be bound to another. */
static int contended(u64 cpu, u64 ms)
{
	struct kthread_worker *worker = kthread_create_worker_on_cpu(cpu, 0, "kspan_holder");
	struct contest contest = { .ms = ms };

	if (IS_ERR(worker))
		return PTR_ERR(worker);
	raw_spin_lock_init(&contest.lock);
	kthread_init_work(&contest.work, hold_spinlock);
	kthread_queue_work(worker, &contest.work);
	while (!READ_ONCE(contest.is_held))
		cond_resched();
	preempt_disable();
	{
		KSPAN_FUNC();
		WRITE_ONCE(contest.is_wanted, true);
		raw_spin_lock(&contest.lock);
	}
	raw_spin_unlock(&contest.lock);
	preempt_enable();
	kthread_destroy_worker(worker);
	return 0;
}

static void do_nothing(struct tasklet_struct *tasklet)
{
}

/* Runs @count softirqs, to fill a reader's buffer. */
static int softirqs(u64 count, u64 unused)
{
	struct tasklet_struct tasklet;

	tasklet_setup(&tasklet, do_nothing);
	while (count--) {
		local_bh_disable();
		tasklet_schedule(&tasklet);
		local_bh_enable();
		/* It may have been left to ksoftirqd. */
		do {
			cond_resched();
		} while (test_bit(TASKLET_STATE_SCHED, &tasklet.state));
	}
	tasklet_kill(&tasklet);
	return 0;
}

const struct test_command cause_commands[] = {
	{ "doze", doze },
	{ "interrupted", interrupted },
	{ "outranked", outranked },
	{ "blocked", blocked },
	{ "woken_late", woken_late },
	{ "contended", contended },
	{ "softirqs", softirqs },
	{}
};
