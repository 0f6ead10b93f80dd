/* SPDX-License-Identifier: GPL-2.0 */
/* The uapi of a release that this module cannot serve. */
#include <uapi/kspan.h>

#undef KSPAN_VERSION
#define KSPAN_VERSION "99.0.0"
#undef KSPAN_ABI
#define KSPAN_ABI 99
