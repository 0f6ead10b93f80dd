/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KSPAN_SOURCE_TRACEFS_H
#define KSPAN_SOURCE_TRACEFS_H

/* Opens a file of tracefs, wherever that is mounted. Returns it, or a negative errno. */
int kspan_tracefs_open(const char *name, int flags);

#endif /* KSPAN_SOURCE_TRACEFS_H */
