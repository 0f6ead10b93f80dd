/* SPDX-License-Identifier: GPL-2.0 */
/* Source with its times in the margin, as text or JSON. */
#ifndef KSPAN_RENDER_ANNOTATE_H
#define KSPAN_RENDER_ANNOTATE_H

#include "render/stats_table.h"

/*
 * Shows each scope of @result that has stages and spans, with its source from under the directory
 * @root. Returns 0 or -ENOMEM.
 */
int kspan_annotate_render(const struct kspan_view *view, const struct kspan_result *result,
			  const char *root);

#endif /* KSPAN_RENDER_ANNOTATE_H */
