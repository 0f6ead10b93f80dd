/* SPDX-License-Identifier: GPL-2.0 */
/* One for each nanosecond. The last has all that are longer. */
#define SESSION_BUCKETS 4096
