// SPDX-License-Identifier: GPL-2.0
/* Sleeps and locks. The tests find lines here by their comments. */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/sched.h>
#include <linux/workqueue.h>

#include "plain.h"

static DEFINE_MUTEX(config);
static DEFINE_SPINLOCK(queue);
static DEFINE_RWLOCK(table);
static DECLARE_RWSEM(state);
static DECLARE_COMPLETION(is_held);
static struct task_struct *waiter;
static u32 hold_ms;

u32 plain_reset(u32 ms)
{
	u32 tries = 0;

	while (tries < 3)	/* the loop */
		tries++;	/* the poll */
	msleep(ms);		/* the sleep */
	if (!ms)
		return 0;	/* the rare one */
	return tries;
}

static void hog(struct work_struct *work)
{
	mutex_lock(&config);	/* the hog */
	complete(&is_held);
	/* The waiter sleeps only for the lock. */
	while (!READ_ONCE(waiter) || task_is_running(waiter))
		msleep(20);
	msleep(hold_ms);
	mutex_unlock(&config);
}

static DECLARE_WORK(hog_work, hog);

u32 plain_contend(u32 ms)
{
	hold_ms = ms;
	WRITE_ONCE(waiter, NULL);
	schedule_work(&hog_work);
	wait_for_completion(&is_held);
	WRITE_ONCE(waiter, current);
	mutex_lock(&config);	/* the victim */
	mutex_unlock(&config);
	flush_work(&hog_work);
	return 0;
}

static u32 guarded(u32 n)
{
#ifdef scoped_guard
	guard(mutex)(&config);

	for (u32 i = 0; i < 2; i++) {
		scoped_guard(spinlock_irqsave, &queue) {
			if (n & 1)
				break;
			if (n & 2)
				return 2;
			n += 4;
		}
	}
#endif
	return n;
}

u32 plain_lock_all(u32 passes)
{
	unsigned long flags;
	u32 sum = 0;

	while (passes--) {
		spin_lock_irqsave(&queue, flags);
		spin_unlock_irqrestore(&queue, flags);
		plain_lock(&queue);
		plain_unlock(&queue);
		read_lock_bh(&table);
		read_unlock_bh(&table);
		down_write(&state);
		sum += down_read_trylock(&state);	/* the failure */
		up_write(&state);
		if (!mutex_lock_interruptible(&config))
			mutex_unlock(&config);
		sum = plain_mix(sum, guarded(passes));
	}
	return sum;
}
