/* SPDX-License-Identifier: GPL-2.0 */
/* The chosen outliers of an input that has been read, as text or JSON. */
#ifndef KSPAN_RENDER_OUTLIERS_H
#define KSPAN_RENDER_OUTLIERS_H

#include "analysis/outliers.h"
#include "render/json.h"
#include "render/view.h"

/* The @nth chosen span, with what happened inside it. A @rank of 0 is not shown. */
void kspan_outlier_text(const struct kspan_view *view, const struct kspan_outliers *outliers,
			size_t nth, uint64_t rank);
void kspan_outlier_json(struct kspan_json *json, const char *key,
			const struct kspan_outliers *outliers, size_t nth);

/* For --slowest: each span, with what happened inside it. */
void kspan_slowest_render(const struct kspan_view *view, const struct kspan_outliers *outliers);

/* For "kspan why": each span, and then a verdict on each site. Its JSON is JSON Lines. */
void kspan_why_render(const struct kspan_view *view, const struct kspan_outliers *outliers);

/* Only the spans, while the run goes on. They are numbered on from @nr_before. */
void kspan_why_render_batch(const struct kspan_view *view, const struct kspan_outliers *batch,
			    uint64_t nr_before);

#endif /* KSPAN_RENDER_OUTLIERS_H */
