/* SPDX-License-Identifier: GPL-2.0 */
/* The device's node, where neither devtmpfs nor udev looks after it. */
#ifndef KSPAN_SOURCE_NODE_H
#define KSPAN_SOURCE_NODE_H

#include <sys/types.h>

/* Returns the loaded module's device number, or 0 if neither /sys nor /proc has it. */
dev_t kspan_node_number(void);

/*
 * Makes @path if it is missing, and anew if it is a misc device of another number.
 * Leaves any other file alone. Returns 0 or a negative errno.
 */
int kspan_node_mend(const char *path, dev_t number);

#endif /* KSPAN_SOURCE_NODE_H */
