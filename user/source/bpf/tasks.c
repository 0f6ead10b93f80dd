// SPDX-License-Identifier: GPL-2.0
#include "source/bpf/tasks.h"

#include <stdio.h>
#include <string.h>

#include "source/bpf.h"

/* Returns the glob's last bit, or 0 if there are none left. @bit is the next that is free. */
static uint64_t add_glob(struct probe_tasks *tasks, const char *glob, uint64_t *bit)
{
	uint64_t last = *bit;

	tasks->starts |= last;
	for (; *glob; glob++) {
		if (*glob == '*') {
			tasks->stars |= last;
			continue;
		}
		last <<= 1;
		if (*glob != '?') {
			glob += *glob == '\\' && glob[1];
			tasks->steps[(unsigned char)*glob] |= last;
			continue;
		}
		tasks->wild |= last;
		for (unsigned int byte = 0; byte < 256; byte++)
			tasks->steps[byte] |= (byte & 0xc0) == 0x80 ? 0 : last;
	}
	*bit = last << 1;
	return last;
}

static bool add_condition(struct probe_tasks *tasks, const struct kspan_condition *condition,
			  uint64_t *bit)
{
	const char *glob = condition->glob;
	uint64_t end = add_glob(tasks, glob, bit), ends = end;

	tasks->ends_of_comm |= end;
	if (strchr(glob, '/')) {
		tasks->ends_of_both |= end;
	} else if (*glob && !glob[strspn(glob, "0123456789")]) {
		char any_with_tid[KSPAN_NAME_BYTES + 2];

		snprintf(any_with_tid, sizeof(any_with_tid), "*/%s", glob);
		end = add_glob(tasks, any_with_tid, bit);
		tasks->ends_of_both |= end;
		ends |= end;
	}
	tasks->wanted |= condition->excludes ? 0 : ends;
	return end;
}

bool kspan_tasks_compile(struct probe_tasks *tasks, const struct kspan_query *query)
{
	uint64_t bit = 1;
	bool fits = true;

	memset(tasks, 0, sizeof(*tasks));
	for (size_t i = 0; query && i < query->nr_conditions && fits; i++)
		if (query->conditions[i].subject == KSPAN_SUBJECT_TASK)
			fits = add_condition(tasks, &query->conditions[i], &bit);
	if (!fits)
		memset(tasks, 0, sizeof(*tasks));
	return fits;
}

bool kspan_probes_can_choose_tasks(const struct kspan_query *query)
{
	struct probe_tasks tasks;

	return kspan_tasks_compile(&tasks, query);
}
