// SPDX-License-Identifier: GPL-2.0
#include "cli/connect.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/message.h"
#include "core/macros.h"
#include "source/device.h"

static const char *override(void)
{
	const char *path = getenv("KSPAN_DEVICE");

	return path && *path ? path : NULL;
}

const char *cli_device_path(void)
{
	const char *path = override();

	return path ? path : KSPAN_DEVICE_PATH;
}

static bool modprobe_succeeds(const char *option)
{
	/* An ordinary user's PATH, which su keeps, has no sbin. */
	static const char *const programs[] = { "modprobe", "/sbin/modprobe",
						"/usr/sbin/modprobe" };
	const char *const argv[] = { "modprobe", option, "kspan", NULL };
	posix_spawn_file_actions_t silence;
	int err, status;
	pid_t pid;

	if (posix_spawn_file_actions_init(&silence))
		return false;
	posix_spawn_file_actions_addopen(&silence, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&silence, STDOUT_FILENO, STDERR_FILENO);
	for (size_t i = 0; i < ARRAY_SIZE(programs); i++) {
		err = posix_spawnp(&pid, programs[i], &silence, NULL, (char **)argv, environ);
		if (!err)
			break;
	}
	posix_spawn_file_actions_destroy(&silence);
	return !err && waitpid(pid, &status, 0) == pid && !status;
}

static int load_module(void)
{
	if (!access("/sys/module/kspan", F_OK) || kspan_node_number() || modprobe_succeeds("-q"))
		return 0;
	if (!modprobe_succeeds("-n"))	/* A dry run, which only looks for it. */
		return -ENOPKG;
	return geteuid() ? -EPERM : -ENOEXEC;
}

/* The node is mended first, since a stale one may by now lead to another driver. */
static int open_node(struct kspan_device *device, bool writable)
{
	dev_t number = override() ? 0 : kspan_node_number();

	if (number && kspan_node_mend(KSPAN_DEVICE_PATH, number)) {
		*device = (struct kspan_device){ .fd = -1 };
		return -ESTALE;
	}
	return kspan_device_open(device, cli_device_path(), writable);
}

int cli_device_open(struct kspan_device *device, bool writable)
{
	int err = open_node(device, writable);

	/* The last two come from a node that has outlived its module. */
	if (override() || (err != -ENOENT && err != -ENODEV && err != -ENXIO))
		return err;
	err = load_module();
	return err ? err : open_node(device, writable);
}

static void explain_node(char *text, size_t room, const char *path)
{
	bool stale = !access(path, F_OK);
	dev_t number = kspan_node_number();

	snprintf(text, room, "%s is %s, and kspan cannot make it; as root, with /dev writable, run '%smknod -m 600 %s c %u %u'",
		 path, stale ? "stale" : "missing",
		 stale ? "rm " KSPAN_DEVICE_PATH " && " : "", path, major(number), minor(number));
}

void cli_device_explain(char *text, size_t room, const struct kspan_device *device, int err)
{
	const char *path = cli_device_path();
	const char *remedy = override() ? "correct KSPAN_DEVICE, or unset it" :
					  "mount devtmpfs on /dev, or reload the module";

	switch (-err) {
	case ENOENT:
		/* A built-in kspan is in sysfs even if it could not start. */
		if (!override() && !access("/sys/module/kspan", F_OK))
			remedy = "kspan did not start, and 'dmesg' says why";
		snprintf(text, room, "%s is missing; %s", path, remedy);
		break;
	case ESTALE:
		explain_node(text, room, path);
		break;
	case ENOPKG:
		snprintf(text, room,
			 "the kspan module is not loaded, and not installed for this kernel; run 'make' and 'insmod kmod/kspan.ko' in its source, or install this kernel's headers for kspan-dkms");
		break;
	case ENOEXEC:
		snprintf(text, room, "the kernel would not load the kspan module; run 'modprobe kspan' and 'dmesg' to see why");
		break;
	case EPERM:
	case EACCES:
		snprintf(text, room, "no permission to %s%s; run kspan as root, with sudo",
			 access(path, F_OK) && !override() ? "load the module for " : "open ",
			 path);
		break;
	case ENOTTY:
		snprintf(text, room, "%s is not kspan's device; %s", path, remedy);
		break;
	case EPROTO:
		snprintf(text, room, "the module is %s (ABI %u) and this tool is %s (ABI %u); build both from one source, and reload the module",
			 device->info.version, device->info.abi, KSPAN_VERSION, KSPAN_ABI);
		break;
	default:
		snprintf(text, room, "cannot open %s: %s; %s", path, strerror(-err), remedy);
	}
}

int cli_connect(struct kspan_device *device, bool writable, struct kspan_clock *clock)
{
	int err = cli_device_open(device, writable);
	char text[1024];

	if (err) {
		cli_device_explain(text, sizeof(text), device, err);
		return cli_fail("%s", text);
	}
	if (kspan_clock_from_info(clock, &device->info))
		return cli_fail("the module's clock has no frequency; reload it with clock=raw");
	return CLI_OK;
}

int cli_read_sites(const struct kspan_device *device, enum kspan_snapshot_kind kind,
		   struct kspan_summary *summary)
{
	int err = kspan_device_summarise(device, kind, summary);

	return err ? cli_fail_errno("read the sites", err) : CLI_OK;
}
