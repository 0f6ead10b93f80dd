// SPDX-License-Identifier: GPL-2.0
#include "source/bpf/kprobes.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_ACTIVE	4096		/* calls at once; the most that the kernel allows */
#define ALL_ACTIVE	(128 * MAX_ACTIVE)	/* over all kretprobes */
#define JANITOR_TRIES	600
#define JANITOR_NAP_US	100000

/* kprobe_profile leaves out the group, so an event's own name has it too. */
static const char *name_event(const struct kspan_kprobes *kprobes, uint32_t hook, bool is_return,
			      char name[96])
{
	snprintf(name, 96, "%s/%s_%c%u", kprobes->group, kprobes->group, is_return ? 'r' : 'p',
		 hook);
	return name;
}

/* Returns false if the event is still in use. */
static bool undefine(const struct kspan_kprobes *kprobes, uint32_t hook, bool is_return)
{
	char name[96], line[128];
	int len = snprintf(line, sizeof(line), "-:%s\n",
			   name_event(kprobes, hook, is_return, name));

	return write(kprobes->control_fd, line, len) >= 0 || errno != EBUSY;
}

void kspan_kprobes_remove(const struct kspan_kprobes *kprobes, uint32_t hook)
{
	if (!*kprobes->group)
		return;
	undefine(kprobes, hook, false);
	undefine(kprobes, hook, true);
}

/* A killed process's kprobes are disarmed, but stay defined. This waits to remove them. */
static void be_janitor(struct kspan_kprobes *kprobes, int pipe_fd)
{
	int tries = JANITOR_TRIES;
	sigset_t signals;
	char none;

	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	setsid();
	prctl(PR_SET_NAME, "kprobe-janitor");
	/* The janitor must not hold the device, the output or what is attached. */
	pipe_fd = dup2(pipe_fd, STDIN_FILENO);
	kprobes->control_fd = dup2(kprobes->control_fd, STDOUT_FILENO);
	closefrom(STDERR_FILENO);

	if (read(pipe_fd, &none, 1))
		return;
	for (uint32_t event = 0; event < 2 * kprobes->nr_hooks; event++)
		while (!undefine(kprobes, event / 2, event % 2) && tries-- > 0)
			usleep(JANITOR_NAP_US);
}

static int begin(struct kspan_kprobes *kprobes)
{
	unsigned int tag = getpid();
	int ends[2], err;
	pid_t child;

	kprobes->control_fd = kspan_tracefs_open("kprobe_events", O_WRONLY | O_APPEND);
	if (kprobes->control_fd < 0)
		return kprobes->control_fd == -ENOENT ? -ENODEV : kprobes->control_fd;
	if (pipe2(ends, O_CLOEXEC)) {
		err = -errno;
		close(kprobes->control_fd);
		return err;
	}
	/* A pid is unique only in its namespace. */
	if (getrandom(&tag, sizeof(tag), GRND_NONBLOCK) < 0)
		tag = getpid();
	snprintf(kprobes->group, sizeof(kprobes->group), "kspan_%08x", tag);
	kprobes->janitor_fd = ends[1];

	/* The janitor is a grandchild, so that it is not taken for a part of COMMAND. */
	child = fork();
	if (!child) {
		if (!fork())
			be_janitor(kprobes, ends[0]);
		_exit(0);
	}
	if (child > 0)
		waitpid(child, NULL, 0);
	close(ends[0]);
	return 0;
}

static int open_event(const char *name)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT, .size = sizeof(attr) };
	char path[128], id[24] = "";
	int fd;

	snprintf(path, sizeof(path), "events/%s/id", name);
	fd = kspan_tracefs_open(path, O_RDONLY);
	if (fd < 0)
		return fd;
	if (read(fd, id, sizeof(id) - 1) > 0)
		attr.config = strtoull(id, NULL, 10);
	close(fd);
	fd = (int)syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

int kspan_kprobes_open(struct kspan_kprobes *kprobes, const struct kspan_symbol *symbol,
		       uint32_t hook, bool is_return)
{
	bool in_module = strcmp(symbol->module, KSPAN_CORE_KERNEL) != 0;
	const uint32_t share = ALL_ACTIVE / kprobes->nr_hooks;
	char name[96], kind[16] = "p", place[2 * KSPAN_NAME_BYTES], line[3 * KSPAN_NAME_BYTES];
	int len, err = *kprobes->group ? 0 : begin(kprobes);

	if (err)
		return err;
	if (is_return)
		snprintf(kind, sizeof(kind), "r%u", share < MAX_ACTIVE ? share : MAX_ACTIVE);
	/* By its name, the kernel would go through all of its symbols to see that it is unique. */
	if (symbol->address)
		snprintf(place, sizeof(place), "0x%" PRIx64, symbol->address);
	else
		snprintf(place, sizeof(place), "%s%s%s", in_module ? symbol->module : "",
			 in_module ? ":" : "", symbol->name);
	len = snprintf(line, sizeof(line), "%s:%s %s\n", kind,
		       name_event(kprobes, hook, is_return, name), place);
	return write(kprobes->control_fd, line, len) < 0 ? -errno : open_event(name);
}

void kspan_kprobes_count(const struct kspan_kprobes *kprobes,
			 struct kspan_kretprobe_counts *counts)
{
	int fd = *kprobes->group ? kspan_tracefs_open("kprobe_profile", O_RDONLY) : -1;
	FILE *profile = fd < 0 ? NULL : fdopen(fd, "r");
	size_t len = strlen(kprobes->group);
	char line[256];

	/* Each line is "EVENT HITS MISSES". */
	while (profile && fgets(line, sizeof(line), profile)) {
		const char *name = line + strspn(line, " ");
		unsigned long hook;
		char *rest;

		if (strncmp(name, kprobes->group, len) != 0 || strncmp(name + len, "_r", 2) != 0)
			continue;
		hook = strtoul(name + len + 2, &rest, 10);
		if (hook >= kprobes->nr_hooks)
			continue;
		counts[hook].hits = strtoll(rest, &rest, 10);
		counts[hook].misses = strtoll(rest, NULL, 10);
	}
	if (profile)
		fclose(profile);
	else if (fd >= 0)
		close(fd);
}

void kspan_kprobes_destroy(struct kspan_kprobes *kprobes)
{
	if (!*kprobes->group)
		return;
	close(kprobes->janitor_fd);
	close(kprobes->control_fd);
	*kprobes->group = '\0';
}
