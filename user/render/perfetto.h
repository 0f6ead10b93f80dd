/* SPDX-License-Identifier: GPL-2.0 */
/* Trace Event JSON, for Perfetto, in which the complete events of a track always nest. */
#ifndef KSPAN_RENDER_PERFETTO_H
#define KSPAN_RENDER_PERFETTO_H

#include "analysis/input.h"
#include "render/view.h"

struct kspan_perfetto;

/* Has @input write the trace to @view, in its last sweep. Returns NULL if memory runs out. */
struct kspan_perfetto *kspan_perfetto_attach(const struct kspan_view *view,
					     struct kspan_input *input);

/* Returns how many of the slowest spans went unexplained because there were too many. */
uint64_t kspan_perfetto_close(struct kspan_perfetto *trace);

#endif /* KSPAN_RENDER_PERFETTO_H */
