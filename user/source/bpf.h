/* SPDX-License-Identifier: GPL-2.0 */
/* Whether BPF can be used. All that needs libbpf is in bpf/; nobpf/ serves a build without. */
#ifndef KSPAN_SOURCE_BPF_H
#define KSPAN_SOURCE_BPF_H

#include "core/diagnosis.h"

/* The kernel's own ENOTSUPP, with which it refuses a program that it cannot compile. */
#define KSPAN_BPF_ENOJIT 524

/*
 * Finds the first thing that is missing. Call it before any other use of libbpf,
 * which it silences unless KSPAN_BPF_DEBUG is set.
 */
enum kspan_bpf_lack kspan_bpf_survey(void);

#endif /* KSPAN_SOURCE_BPF_H */
