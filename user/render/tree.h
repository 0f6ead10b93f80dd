/* SPDX-License-Identifier: GPL-2.0 */
/* A tree of spans, as text, CSV or JSON. */
#ifndef KSPAN_RENDER_TREE_H
#define KSPAN_RENDER_TREE_H

#include "analysis/tree.h"
#include "render/stats_table.h"
#include "render/view.h"

/* @result is of the same capture, selectors and window. */
void kspan_tree_render(const struct kspan_view *view, const struct kspan_tree *tree,
		       const struct kspan_result *result);

/* Folded stacks, for flame graphs: "context;outer;inner SELF_PS" for each node. */

void kspan_folded_render(const struct kspan_view *view, const struct kspan_tree *tree);

#endif /* KSPAN_RENDER_TREE_H */
