/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PLAIN_H
#define PLAIN_H

#include <linux/spinlock.h>

#define plain_lock(lock)	spin_lock(lock)
#define plain_unlock(lock)	spin_unlock(lock)

static inline u32 plain_mix(u32 sum, u32 step)
{
	return sum * 31 + step;
}

/* Each gives a number that depends on the way that it went. */
u32 plain_flow(u32 passes);
u32 plain_reset(u32 ms);
u32 plain_contend(u32 ms);
u32 plain_lock_all(u32 passes);

#endif /* PLAIN_H */
