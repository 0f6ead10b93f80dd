/* SPDX-License-Identifier: GPL-2.0 */
/* Measuring the clock and kspan itself. */
#ifndef KSPAN_KMOD_CALIBRATE_H
#define KSPAN_KMOD_CALIBRATE_H

#include <uapi/kspan.h>

/* Measures the step and the floor, once. */
int kspan_calibrate_init(void);

/* Serves KSPAN_IOC_CALIBRATE. */
int kspan_calibrate(struct kspan_calibrate_req *req);

/* Fills in that step and floor. */
void kspan_calibrate_describe(struct kspan_info *info);

#endif /* KSPAN_KMOD_CALIBRATE_H */
