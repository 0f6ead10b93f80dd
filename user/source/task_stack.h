/* SPDX-License-Identifier: GPL-2.0 */
/* Where a task is now, as /proc tells it. */
#ifndef KSPAN_SOURCE_TASK_STACK_H
#define KSPAN_SOURCE_TASK_STACK_H

#include "core/event.h"

/* The stacks of at most this many tasks are read for one list of pending passes. */
#define KSPAN_MAX_TASK_STACKS 4096

/*
 * Fills in @task's name if it has none. Returns false unless /proc has such a task, which it may
 * not in another pid namespace.
 */
bool kspan_task_is_here(struct kspan_writer *task);

/* Returns its kernel stack, for free(); or NULL if it is running, or that cannot be read. */
struct kspan_stack *kspan_task_stack(uint32_t tid);

#endif /* KSPAN_SOURCE_TASK_STACK_H */
