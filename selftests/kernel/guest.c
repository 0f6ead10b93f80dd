// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"
#include "guest.h"

int load_module(const char *path, const char *params)
{
	char full[PATH_MAX];
	int fd, err;

	snprintf(full, sizeof(full), "%s/%s", getenv("KSPAN"), path);
	fd = open(full, O_RDONLY);
	check(fd >= 0, full);
	err = syscall(SYS_finit_module, fd, params, 0) ? -errno : 0;
	close(fd);
	return err;
}

int unload_module(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? -errno : 0;
}

void reload_kspan(const char *params)
{
	static const char *const names[] = { "kspan_life", "kspan_test", "kspan" };

	for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++)
		check(!unload_module(names[i]) || errno == ENOENT, names[i]);
	check(!load_module("kmod/kspan.ko", params), "load kspan");
	check(!load_module(TEST_DRIVER, ""), "load the test driver");
}

void fire(const char *format, ...)
{
	int fd = open("/dev/kspan_test", O_WRONLY), len;
	char command[96];
	va_list args;

	va_start(args, format);
	len = vsnprintf(command, sizeof(command), format, args);
	va_end(args);
	check(write(fd, command, len) == len, command);
	close(fd);
}

void pin_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	check(!sched_setaffinity(0, sizeof(set), &set), "sched_setaffinity");
}

void fire_on(int cpu, const char *command)
{
	pid_t child = fork();

	check(child >= 0, "fork");
	if (child)
		return;
	/* A copy of a run's descriptor would keep the run alive. */
	closefrom(3);
	pin_to(cpu);
	fire("%s", command);
	_exit(0);
}

static int wait_for_children(int options)
{
	pid_t child;
	int status;

	while ((child = waitpid(-1, &status, options)) > 0)
		check(!status, "a child");
	return !child;
}

void reap(void)
{
	wait_for_children(0);
}

int firing(void)
{
	return wait_for_children(WNOHANG);
}

__u64 driver_count(const char *key)
{
	int fd = open("/dev/kspan_test", O_RDONLY);
	char text[512] = {};
	const char *field;

	check(read(fd, text, sizeof(text) - 1) > 0, "read the test driver");
	close(fd);
	field = strstr(text, key);
	check(field, key);
	return strtoull(field + strlen(key) + 1, NULL, 10);
}

/* Whether @text is in the first page of a file. */
static bool file_has(const char *path, const char *text)
{
	int fd = open(path, O_RDONLY);
	char page[4096] = {};

	check(read(fd, page, sizeof(page) - 1) >= 0, path);
	close(fd);
	return strstr(page, text);
}

void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	check(write(fd, text, strlen(text)) == strlen(text), path);
	close(fd);
}

bool has_debugfs(void)
{
	return file_has("/proc/filesystems", "debugfs");
}

bool counter_is_trusted(void)
{
	return !strstr(getenv("KCFLAGS") ?: "", "__KSPAN_ANY_ARCH") &&
	       !file_has("/proc/cmdline", "tsc=unstable");
}

void await_blocked_read(pid_t pid)
{
	char path[32], call[8] = "";
	FILE *file;

	/* It reads "running" unless the process is asleep. */
	snprintf(path, sizeof(path), "/proc/%d/syscall", pid);
	while (!isdigit(*call) || atoi(call) != SYS_read) {
		usleep(1000);
		file = fopen(path, "r");
		check(file && fgets(call, sizeof(call), file), path);
		fclose(file);
	}
}

bool kernel_has(const char *option)
{
	char path[PATH_MAX], wanted[128], line[256];
	bool found = false;
	FILE *config;

	snprintf(path, sizeof(path), "%s/.config", getenv("KDIR"));
	snprintf(wanted, sizeof(wanted), "CONFIG_%s=y\n", option);
	config = fopen(path, "re");
	check(config, path);
	while (!found && fgets(line, sizeof(line), config))
		found = !strcmp(line, wanted);
	fclose(config);
	return found;
}
