/* SPDX-License-Identifier: GPL-2.0 */
/* Opens the module's device, and loads the module if need be. */
#ifndef KSPAN_CLI_CONNECT_H
#define KSPAN_CLI_CONNECT_H

#include "source/device.h"

/* /dev/kspan, unless KSPAN_DEVICE names another path; the module is then never loaded. */
const char *cli_device_path(void);

/**
 * cli_device_open() - Open the device, trying modprobe if it is missing. Says nothing.
 * @device: left closed on failure
 * @writable: as for kspan_device_open()
 *
 * Return: as kspan_device_open(), except that a missing device gives one of
 * * -ENOENT: KSPAN_DEVICE names nothing, or the module is loaded and has no node
 * * -ESTALE: the node is missing or has an old number, and cannot be made
 * * -ENOPKG: the module is not installed for this kernel, or there is no modprobe
 * * -EPERM: it is installed, and only root can load it
 * * -ENOEXEC: it is installed, and the kernel refused it
 */
int cli_device_open(struct kspan_device *device, bool writable);

/* Puts the cause of an error of cli_device_open(), then "; " and its remedy, in @text. */
void cli_device_explain(char *text, size_t room, const struct kspan_device *device, int err);

/* Opens the device, or says why it cannot, and describes its clock. Returns an exit status. */
int cli_connect(struct kspan_device *device, bool writable, struct kspan_clock *clock);

/* Adds a snapshot of the sites, or of their totals, to @summary. Returns an exit status. */
int cli_read_sites(const struct kspan_device *device, enum kspan_snapshot_kind kind,
		   struct kspan_summary *summary);

#endif /* KSPAN_CLI_CONNECT_H */
