// SPDX-License-Identifier: GPL-2.0
#include "source/device.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/major.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static int request(const struct kspan_device *device, unsigned int number, void *req)
{
	while (ioctl(device->fd, number, req) < 0)
		if (errno != EINTR)
			return -errno;
	return 0;
}

int kspan_device_open(struct kspan_device *device, const char *path, bool writable)
{
	int mode = writable ? O_RDWR : O_RDONLY;
	int err;

	*device = (struct kspan_device){ 0 };
	device->fd = open(path, mode | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
	if (device->fd < 0)
		return -errno;

	err = kspan_device_refresh(device);
	if (err == -EINVAL || err == -ENOSYS)	/* How some drivers refuse a foreign request. */
		err = -ENOTTY;
	if (!err && device->info.abi != KSPAN_ABI)
		err = -EPROTO;
	if (err)
		kspan_device_close(device);
	return err;
}

void kspan_device_close(struct kspan_device *device)
{
	if (device->fd >= 0)
		close(device->fd);
	device->fd = -1;
}

int kspan_device_refresh(struct kspan_device *device)
{
	struct kspan_info info = { .size = sizeof(info) };
	int err = request(device, KSPAN_IOC_INFO, &info);

	if (err)
		return err;
	info.version[sizeof(info.version) - 1] = '\0';
	info.clock_name[sizeof(info.clock_name) - 1] = '\0';
	info.stream_comm[sizeof(info.stream_comm) - 1] = '\0';
	device->info = info;
	return 0;
}

int kspan_device_anchor(const struct kspan_device *device, struct kspan_anchor *now)
{
	struct kspan_anchor_req req = { .size = sizeof(req) };
	int err = request(device, KSPAN_IOC_ANCHOR, &req);

	*now = req.now;
	return err;
}

int kspan_device_calibrate(const struct kspan_device *device, uint64_t passes,
			   struct kspan_calibrate_req *result)
{
	*result = (struct kspan_calibrate_req){ .size = sizeof(*result), .passes = passes };
	return request(device, KSPAN_IOC_CALIBRATE, result);
}

static int send_rule(const struct kspan_device *device, unsigned int number,
		     const struct kspan_rule *rule, uint32_t flags)
{
	struct kspan_rule_req req = { .size = sizeof(req), .flags = flags, .rule = *rule };

	return request(device, number, &req);
}

int kspan_device_enable(const struct kspan_device *device, const struct kspan_rule *rule,
			uint32_t flags)
{
	return send_rule(device, KSPAN_IOC_ENABLE, rule, flags);
}

int kspan_device_disable(const struct kspan_device *device, const struct kspan_rule *rule,
			 uint32_t flags)
{
	return send_rule(device, KSPAN_IOC_DISABLE, rule, flags);
}

int kspan_device_reset(const struct kspan_device *device, const struct kspan_rule *rule,
		       uint32_t flags)
{
	return send_rule(device, KSPAN_IOC_RESET, rule, flags);
}

int kspan_device_select(const struct kspan_device *device, const struct kspan_rule *rule,
			uint32_t flags)
{
	return send_rule(device, KSPAN_IOC_SELECT, rule, flags);
}

int kspan_device_start(const struct kspan_device *device, struct kspan_start_req *req)
{
	req->size = sizeof(*req);
	return request(device, KSPAN_IOC_START, req);
}

static int fetch(const struct kspan_device *device, void *buffer, size_t bytes)
{
	size_t done = 0;

	while (done < bytes) {
		struct kspan_fetch_req req = {
			.size = sizeof(req),
			.buffer = (uintptr_t)buffer + done,
			.offset = done,
			.bytes = bytes - done,
		};
		int err = request(device, KSPAN_IOC_FETCH, &req);

		if (err)
			return err;
		if (!req.bytes)
			return -EBADMSG;
		done += req.bytes;
	}
	return 0;
}

int kspan_device_snapshot(const struct kspan_device *device, enum kspan_snapshot_kind kind,
			  uint32_t flags, struct kspan_record_reader *records,
			  struct kspan_anchor *at)
{
	bool is_long = device->info.features & KSPAN_FEATURE_LONG_BUCKETS;
	struct kspan_snapshot_req req = {
		.size = sizeof(req),
		.flags = flags | (is_long ? KSPAN_SNAPSHOT_LONG_BUCKETS : 0) |
			 (device->info.features & KSPAN_FEATURE_TAGS ? KSPAN_SNAPSHOT_TAGS : 0),
		.kind = kind,
	};
	int err = request(device, KSPAN_IOC_SNAPSHOT, &req);

	kspan_records_clear(records);
	records->has_short_histograms = !is_long;
	if (at)
		*at = req.at;
	if (err || !req.bytes)
		return err;

	/* It is zeroed for memory checkers, which cannot see what the request writes. */
	records->bytes = req.bytes > SIZE_MAX / 2 ? NULL : calloc(1, req.bytes);
	err = records->bytes ? fetch(device, records->bytes, req.bytes) : -ENOMEM;
	records->end = err ? 0 : req.bytes;
	if (flags & KSPAN_SNAPSHOT_PENDING)
		kspan_records_find_tasks(records);
	return err;
}

int kspan_device_summarise(const struct kspan_device *device, enum kspan_snapshot_kind kind,
			   struct kspan_summary *summary)
{
	struct kspan_record_reader records = { 0 };
	int result = kspan_device_snapshot(device, kind, 0, &records, NULL);
	struct kspan_event event;

	while (!result && (result = kspan_records_take(&records, &event, 1)) > 0)
		result = kspan_summary_add(summary, &event);
	kspan_records_clear(&records);
	return result;
}

#define QUOTE(text)		#text
#define STRING_OF(macro)	QUOTE(macro)

/* Looks for a line that is @before, the minor number and @after. */
static dev_t find_number(const char *path, const char *before, const char *after)
{
	FILE *file = fopen(path, "re");
	dev_t number = 0;
	char line[128];

	if (!file)
		return 0;
	while (!number && fgets(line, sizeof(line), file)) {
		unsigned long found;
		char *rest;

		if (strncmp(line, before, strlen(before)) != 0)
			continue;
		found = strtoul(line + strlen(before), &rest, 10);
		if (!strcmp(rest, after))
			number = makedev(MISC_MAJOR, found);
	}
	fclose(file);
	return number;
}

dev_t kspan_node_number(void)
{
	dev_t number = find_number("/sys/class/misc/kspan/dev", STRING_OF(MISC_MAJOR) ":", "\n");

	return number ? number : find_number("/proc/misc", "", " kspan\n");
}

int kspan_node_mend(const char *path, dev_t number)
{
	struct stat node;

	if (!lstat(path, &node)) {
		if (!S_ISCHR(node.st_mode) || major(node.st_rdev) != MISC_MAJOR ||
		    node.st_rdev == number)
			return 0;
		if (unlink(path) && errno != ENOENT)
			return -errno;
	}
	/* Another kspan may have got there first. */
	return mknod(path, S_IFCHR | 0600, number) && errno != EEXIST ? -errno : 0;
}
