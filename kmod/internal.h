/* SPDX-License-Identifier: GPL-2.0 */
/* The entry points of the files that have too few to need a header of their own. */
#ifndef KSPAN_KMOD_INTERNAL_H
#define KSPAN_KMOD_INTERNAL_H

#include <linux/types.h>

#include <uapi/kspan.h>

/* calibrate.c measures the clock. The first call measures its step and floor, once. */
int kspan_calibrate_init(void);
int kspan_calibrate(struct kspan_calibrate_req *req);
void kspan_calibrate_describe(struct kspan_info *info);

/* overhead.c measures an empty scope. Each fills in its own fields; the caller serialises. */
int kspan_overhead_warm(struct kspan_calibrate_req *req);
int kspan_overhead_cold(struct kspan_calibrate_req *req);

/* chardev.c is /dev/kspan. kspan_describe() fills in a zeroed @info, except its size and flags. */
int kspan_chardev_init(void);
void kspan_chardev_exit(void);
void kspan_describe(struct kspan_info *info);

/* control.c obeys the enable= parameter, and the commands that are written to debugfs. */
int kspan_control_init(void);
int kspan_control_obey(char *text);

/* debugfs.c serves a target that has only cat and echo. kspan works without it. */
void kspan_debugfs_init(void);
void kspan_debugfs_exit(void);

/* discover.c finds the sites of built-in code, and those of each module as it is loaded. */
int kspan_discover_init(void);
void kspan_discover_exit(void);

/*
 * finders.c switches kspan_find(), under kspan_lock. Finders go on before their sites, and off
 * after them. The last of these may cut, and returns whether it should be called again later.
 */
struct kspan_desc;
void kspan_finder_attach(struct kspan_desc *finder);
void kspan_finder_detach(const struct kspan_desc *finder);
void kspan_finders_switch_on(void);
bool kspan_finders_switch_off(void);

/* suspend.c follows system suspend and hibernation. */
int kspan_suspend_init(void);
void kspan_suspend_exit(void);

#endif /* KSPAN_KMOD_INTERNAL_H */
