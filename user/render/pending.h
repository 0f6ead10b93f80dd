/* SPDX-License-Identifier: GPL-2.0 */
/* What has begun and not ended. @sites has the site of each item of @list. */
#ifndef KSPAN_RENDER_PENDING_H
#define KSPAN_RENDER_PENDING_H

#include "analysis/pending.h"
#include "render/json.h"
#include "render/view.h"

/* The whole list, in the view's format. */
void kspan_pending_render(const struct kspan_view *view, const struct kspan_summary *sites,
			  const struct kspan_pending_list *list);

/* The member "pending" of an open object. */
void kspan_pending_json(struct kspan_json *json, const struct kspan_view *view,
			const struct kspan_summary *sites, const struct kspan_pending_list *list);

/* A sentence for each site that has any, to end the text of a run with. */
void kspan_pending_notes(const struct kspan_view *view, const struct kspan_summary *sites,
			 const struct kspan_pending_list *list);

#endif /* KSPAN_RENDER_PENDING_H */
