/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KSPAN_SOURCE_MONOTONIC_H
#define KSPAN_SOURCE_MONOTONIC_H

#include <stdint.h>
#include <time.h>

/* CLOCK_MONOTONIC or CLOCK_MONOTONIC_RAW as BPF reads it, with no time namespace's offset. */
uint64_t kspan_monotonic_ns(clockid_t clock);

#endif /* KSPAN_SOURCE_MONOTONIC_H */
