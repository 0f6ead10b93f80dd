/* SPDX-License-Identifier: GPL-2.0 */
/* What the module says about itself, gathered from its parts. */
#ifndef KSPAN_KMOD_INFO_H
#define KSPAN_KMOD_INFO_H

#include <uapi/kspan.h>

/* Fills in all of a zeroed @info but its size and flags. */
void kspan_describe(struct kspan_info *info);

#endif /* KSPAN_KMOD_INFO_H */
