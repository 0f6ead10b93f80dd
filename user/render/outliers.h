/* SPDX-License-Identifier: GPL-2.0 */
/* The chosen outliers of an input that has been read, as text or JSON. */
#ifndef KSPAN_RENDER_OUTLIERS_H
#define KSPAN_RENDER_OUTLIERS_H

#include "analysis/outliers.h"
#include "render/view.h"

/* For --slowest: each span, with what happened inside it. */
void kspan_slowest_render(const struct kspan_view *view, const struct kspan_outliers *outliers);

/* For "kspan why": each span, and then a verdict on each site. Its JSON is JSON Lines. */
void kspan_why_render(const struct kspan_view *view, const struct kspan_outliers *outliers);

#endif /* KSPAN_RENDER_OUTLIERS_H */
