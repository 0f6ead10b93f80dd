// SPDX-License-Identifier: GPL-2.0
#include "source/task_stack.h"

#include <stdio.h>
#include <string.h>

static FILE *open_file(uint32_t tid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%u/task/%u/%s", tid, tid, name);
	return fopen(path, "re");
}

bool kspan_task_is_here(struct kspan_writer *task)
{
	FILE *file = open_file(task->tid, "comm");
	char comm[64] = "";
	size_t len;

	if (!file)
		return false;
	len = fread(comm, 1, sizeof(comm) - 1, file);
	fclose(file);
	comm[len ? len - 1 : 0] = '\0';
	if (!*task->comm)
		snprintf(task->comm, sizeof(task->comm), "%.15s", comm);
	/* /proc gives a kernel thread's whole name, and adds a worker's workqueue to it. */
	return !strncmp(comm, task->comm, strlen(task->comm));
}

/* Each line is "[<ADDRESS>] FRAME". */
struct kspan_stack *kspan_task_stack(uint32_t tid)
{
	char line[2 * KSPAN_NAME_BYTES], frames[KSPAN_MAX_FRAMES * KSPAN_NAME_BYTES];
	struct kspan_stack stack = { .id = 1, .frames = frames };
	FILE *file = open_file(tid, "stack");

	if (!file)
		return NULL;
	while (stack.nr_frames < KSPAN_MAX_FRAMES && fgets(line, sizeof(line), file)) {
		const char *frame = line + strcspn(line, " ");
		size_t len = strcspn(frame += !!*frame, "\n");

		stack.bytes += sprintf(frames + stack.bytes, "%.*s",
				       (int)(len < KSPAN_NAME_BYTES ? len : KSPAN_NAME_BYTES - 1),
				       frame) + 1;
		stack.nr_frames++;
	}
	fclose(file);
	return stack.nr_frames ? kspan_stack_copy(&stack) : NULL;
}
