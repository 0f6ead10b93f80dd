// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <uapi/kspan_match.h>
#include <unistd.h>

#include "guest.h"
#include "torture.h"

/* The firers would otherwise leave the other actors little time. */
#define FIRER_NICENESS 3

const char *const torture_modules[TORTURE_DRIVERS] = {
	[TORTURE_RESIDENT] = "torture_resident",
	[TORTURE_VISITOR] = "torture_visitor",
	[TORTURE_FLICKER] = "torture_flicker",
};

const char *const torture_labels[TORTURE_FORMS] = {
	[TORTURE_BETWEEN] = "between",
	[TORTURE_FIXED] = "fixed",
	[TORTURE_SCOPE] = "scope",
	[TORTURE_VALUE] = "value",
	[TORTURE_TIMER] = "timer",
	[TORTURE_KEYED] = "keyed",
	[TORTURE_TAGGED] = "tagged",
	[TORTURE_STAGED] = "staged",
	[TORTURE_STAGE] = "stage",
	[TORTURE_LAPS] = "laps",
	[TORTURE_LOG] = TORTURE_LOG_FORMAT,
};

int torture_load(const char *name, const char *params)
{
	char path[96];

	snprintf(path, sizeof(path), "selftests/modules/torture/%s.ko", name);
	return load_module(path, params);
}

void torture_set_online(int cpu, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%d/online", cpu);
	write_file(path, online ? "1" : "0");
}

void torture_fire(int cpu)
{
	int storm = open("/dev/torture_storm", O_RDONLY);
	cpu_set_t set;

	check(storm >= 0, "open /dev/torture_storm");
	check(!setpriority(PRIO_PROCESS, 0, FIRER_NICENESS), "setpriority");
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	do {
		/* While its CPU is down, it fires wherever the kernel has put it. */
		check(!sched_setaffinity(0, sizeof(set), &set) || errno == EINVAL, "affinity");
		check(!ioctl(storm, TORTURE_IOC_FIRE, (unsigned long)torture_below(UINT64_MAX)),
		      "FIRE");
	} while (!torture_board->round_over);
	close(storm);
}

/* The audit needs the totals of the log sites that are always on, so those are spared. */
static void send_any_rule(int fd, unsigned long request)
{
	enum torture_driver driver = torture_below(TORTURE_DRIVERS);
	struct kspan_rule_req req = { .size = sizeof(req) };
	char selector[64];

	if (torture_below(2))
		snprintf(selector, sizeof(selector), "%s", torture_modules[TORTURE_FLICKER]);
	else
		snprintf(selector, sizeof(selector), "%s:%s", torture_modules[driver],
			 torture_labels[torture_below(TORTURE_LOG + (driver == TORTURE_FLICKER))]);
	kspan_rule_init(&req.rule);
	kspan_rule_select(&req.rule, selector);
	if (request == KSPAN_IOC_ENABLE)
		req.flags = torture_below(2) * KSPAN_RULE_PENDING;
	check(!try_request(fd, request, &req), selector);
}

void torture_switch(int unused)
{
	struct torture_ledger totals = {};
	int fd = open_kspan();

	send_any_rule(fd, torture_below(2) ? KSPAN_IOC_ENABLE : KSPAN_IOC_DISABLE);
	torture_board->switches++;
	torture_pause(200);
	send_any_rule(fd, KSPAN_IOC_RESET);
	torture_board->resets++;
	if (!torture_below(4))
		torture_take_snapshot(&totals, fd, KSPAN_SNAPSHOT_OF_TOTALS, 0);
	torture_free_ledger(&totals);
	close(fd);
}

void torture_reload(int driver)
{
	const char *name = torture_modules[driver];

	if (!torture_below(4))
		check(torture_load(name, "fail=1") == -ENODEV, "a load that is meant to fail");
	check(!torture_load(name, ""), name);
	torture_board->loads++;
	/* The flicker has to stay for long enough to be switched. */
	torture_pause(driver == TORTURE_FLICKER ? 5000 : 1000);
	check(!unload_module(name), name);
	torture_pause(200);
}

static void stop_some_cpus(void)
{
	int first = 1 + torture_below(TORTURE_CPUS - 1);
	int second = 1 + torture_below(TORTURE_CPUS - 1);

	torture_set_online(first, false);
	torture_set_online(second, false);
	torture_board->hotplugs += 1 + (first != second);
}

/* This starts every CPU, since one was down before any actor stopped it. */
void torture_start_cpus(void)
{
	for (int cpu = 1; cpu < TORTURE_CPUS; cpu++)
		torture_set_online(cpu, true);
}

void torture_hotplug(int unused)
{
	torture_pause(2000);
	stop_some_cpus();
	torture_pause(1000);
	torture_start_cpus();
}

void torture_unplug_once(int within_ms)
{
	usleep(1000 * torture_below(within_ms));
	stop_some_cpus();
	while (!torture_board->round_over)
		usleep(100000);
}
