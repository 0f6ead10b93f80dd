/* SPDX-License-Identifier: GPL-2.0 */
/* Driving the guest: modules, CPUs and the test driver. A failure ends the test. */
#ifndef KSPAN_SELFTESTS_GUEST_H
#define KSPAN_SELFTESTS_GUEST_H

#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

#define TEST_DRIVER	"selftests/modules/kspan_test.ko"
#define LIFE_DRIVER	"selftests/modules/life/kspan_life.ko"
#define REBUILT_DRIVER	"selftests/modules/rebuilt/kspan_life.ko"

/* @path is under $KSPAN. These return 0 or a negative errno. */
int load_module(const char *path, const char *params);
int unload_module(const char *name);

/* Loads kspan afresh with @params, and then the test driver. */
void reload_kspan(const char *params);

/* Runs a command of the test driver; its sources list them. */
void fire(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same in a child on @cpu. reap() waits for all such children. */
void fire_on(int cpu, const char *command);
void reap(void);

/* Whether any of them is still running. */
int firing(void);

/* One of the driver's own counts. */
__u64 driver_count(const char *key);

void pin_to(int cpu);

#define DEBUGFS "/sys/kernel/debug/kspan/"

bool has_debugfs(void);

/* So that kspan uses it by default. */
bool counter_is_trusted(void);

/* Whether CONFIG_@option is y. */
bool kernel_has(const char *option);

void write_file(const char *path, const char *text);

/* Returns once the process is in read(), and asleep. */
void await_blocked_read(pid_t pid);

#endif /* KSPAN_SELFTESTS_GUEST_H */
