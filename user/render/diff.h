/* SPDX-License-Identifier: GPL-2.0 */
/* A comparison that has been judged, as text, JSON or CSV. */
#ifndef KSPAN_RENDER_DIFF_H
#define KSPAN_RENDER_DIFF_H

#include "analysis/diff/comparison.h"
#include "core/run_info.h"
#include "render/json.h"
#include "render/view.h"

/* @names and @info are of each run, in the order of adding. The view's clock is not used. */
void kspan_comparison_render(const struct kspan_view *view,
			     const struct kspan_comparison *comparison, const char *const *names,
			     const struct kspan_run_info *info);

/* What the text says under its table. */
void kspan_comparison_notes(const struct kspan_view *view,
			    const struct kspan_comparison *comparison,
			    const struct kspan_run_info *info);

/* One row of that table, as an object with the text of each cell. */
void kspan_change_json(struct kspan_json *json, const struct kspan_comparison *comparison,
		       size_t match, size_t measure);

#endif /* KSPAN_RENDER_DIFF_H */
