/* SPDX-License-Identifier: GPL-2.0 */
/* The requests of /dev/kspan, one call each. All return 0 or a negative errno. */
#ifndef KSPAN_SOURCE_DEVICE_H
#define KSPAN_SOURCE_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <uapi/kspan.h>

#include "core/summary.h"
#include "source/live.h"
#include "source/records.h"

#define KSPAN_DEVICE_PATH "/dev/kspan"

struct kspan_device {
	int fd;				/* non-blocking and close-on-exec; -1 when closed */
	struct kspan_info info;		/* as last read; its strings end in a NUL */
};

/**
 * kspan_device_open() - Open the device and read its info.
 * @device: left closed on failure
 * @path: usually KSPAN_DEVICE_PATH
 * @writable: needed to change rules, start a run or calibrate
 *
 * Return: 0, an error of open(), -ENOTTY if @path is something else, or -EPROTO
 * if the module has another ABI, which @device->info then describes.
 */
int kspan_device_open(struct kspan_device *device, const char *path, bool writable);
void kspan_device_close(struct kspan_device *device);

/* Reads @device->info again. */
int kspan_device_refresh(struct kspan_device *device);
int kspan_device_anchor(const struct kspan_device *device, struct kspan_anchor *now);
int kspan_device_calibrate(const struct kspan_device *device, uint64_t passes,
			   struct kspan_calibrate_req *result);

/* @flags is KSPAN_RULE_*. */
int kspan_device_enable(const struct kspan_device *device, const struct kspan_rule *rule,
			uint32_t flags);
int kspan_device_disable(const struct kspan_device *device, const struct kspan_rule *rule,
			 uint32_t flags);
int kspan_device_reset(const struct kspan_device *device, const struct kspan_rule *rule,
		       uint32_t flags);
int kspan_device_select(const struct kspan_device *device, const struct kspan_rule *rule,
			uint32_t flags);

/* Sets the size of @req, and the module then sets its time. */
int kspan_device_start(const struct kspan_device *device, struct kspan_start_req *req);

/*
 * Takes a snapshot, with all the detail that the module has, and puts it in @records. @at may be
 * NULL. @flags is KSPAN_SNAPSHOT_*.
 */
int kspan_device_snapshot(const struct kspan_device *device, enum kspan_snapshot_kind kind,
			  uint32_t flags, struct kspan_record_reader *records,
			  struct kspan_anchor *at);

/* Adds a snapshot of the sites, or of their totals, to @summary. */
int kspan_device_summarise(const struct kspan_device *device, enum kspan_snapshot_kind kind,
			   struct kspan_summary *summary);

/**
 * kspan_module_open() - Make the feed for a run of the module.
 * @feed: receives it
 * @device: has the run's rules, and must outlast the feed
 * @path: of the device, for a second descriptor that can read the clock during a cut
 * @request: what will start the run
 *
 * Return: 0 or a negative errno.
 */
int kspan_module_open(struct kspan_feed **feed, struct kspan_device *device, const char *path,
		      const struct kspan_start_req *request);

/* The device's node, where neither devtmpfs nor udev looks after it. */

/* Returns the loaded module's device number, or 0 if neither /sys nor /proc has it. */
dev_t kspan_node_number(void);

/*
 * Makes @path if it is missing, and anew if it is a misc device of another number.
 * Leaves any other file alone. Returns 0 or a negative errno.
 */
int kspan_node_mend(const char *path, dev_t number);

#endif /* KSPAN_SOURCE_DEVICE_H */
