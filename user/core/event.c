// SPDX-License-Identifier: GPL-2.0
#include "core/event.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int kspan_line_keep(struct kspan_line *line)
{
	size_t text_bytes = strlen(line->text) + 1, name_bytes = strlen(line->name) + 1;
	char *copy = malloc(text_bytes + name_bytes);

	if (!copy)
		return -ENOMEM;
	line->text = memcpy(copy, line->text, text_bytes);
	line->name = memcpy(copy + text_bytes, line->name, name_bytes);
	return 0;
}

void kspan_event_release(const struct kspan_event *event)
{
	if (event->type == KSPAN_EVENT_LOG)
		free((void *)event->line.text);
}

struct kspan_stack *kspan_stack_copy(const struct kspan_stack *stack)
{
	struct kspan_stack *copy = malloc(sizeof(*copy) + stack->bytes);

	if (copy) {
		*copy = *stack;
		copy->frames = memcpy(copy + 1, stack->frames, stack->bytes);
	}
	return copy;
}
