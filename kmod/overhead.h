/* SPDX-License-Identifier: GPL-2.0 */
/* Measuring what an empty scope reads and costs. The caller serialises the calls. */
#ifndef KSPAN_KMOD_OVERHEAD_H
#define KSPAN_KMOD_OVERHEAD_H

#include <uapi/kspan.h>

/* Each fills in its own fields of @req. */
int kspan_overhead_warm(struct kspan_calibrate_req *req);
int kspan_overhead_cold(struct kspan_calibrate_req *req);

#endif /* KSPAN_KMOD_OVERHEAD_H */
