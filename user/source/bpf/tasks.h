/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles the conditions of --where task= for programs/tasks.h. */
#ifndef KSPAN_SOURCE_BPF_TASKS_H
#define KSPAN_SOURCE_BPF_TASKS_H

#include "core/query.h"
#include "source/bpf/programs/probe.h"

/* Returns false, with @tasks admitting every task, if the globs are too long to fit. */
bool kspan_tasks_compile(struct probe_tasks *tasks, const struct kspan_query *query);

#endif /* KSPAN_SOURCE_BPF_TASKS_H */
