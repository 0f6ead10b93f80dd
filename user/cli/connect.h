/* SPDX-License-Identifier: GPL-2.0 */
/* Reaching the module, and loading it if need be. */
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
 * Return: as kspan_device_open(), but for a missing device one of
 * * -ENOENT: KSPAN_DEVICE names nothing, or the module is loaded and has no node
 * * -ESTALE: the node is missing or has an old number, and cannot be made
 * * -ENOPKG: the module is not installed for this kernel, or there is no modprobe
 * * -EPERM: it is installed, and only root can load it
 * * -ENOEXEC: it is installed, and the kernel refused it
 */
int cli_device_open(struct kspan_device *device, bool writable);

/* Puts the cause of an error of cli_device_open(), then "; " and its remedy, in @text. */
void cli_device_explain(char *text, size_t room, const struct kspan_device *device, int err);

/* Both of those. Returns an exit status. */
int cli_connect(struct kspan_device *device, bool writable);

#endif /* KSPAN_CLI_CONNECT_H */
