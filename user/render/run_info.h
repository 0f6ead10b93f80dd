/* SPDX-License-Identifier: GPL-2.0 */
/* Where a capture comes from, and whether it is whole. */
#ifndef KSPAN_RENDER_RUN_INFO_H
#define KSPAN_RENDER_RUN_INFO_H

#include "core/query.h"
#include "core/run_info.h"
#include "core/site.h"
#include "render/json.h"
#include "render/view.h"

void kspan_run_info_text(const struct kspan_view *view, const struct kspan_run_info *info);

/* A line with the conditions of --where, if there are any. */
void kspan_query_text(const struct kspan_view *view, const struct kspan_query *query);

/* The member "capture". */
void kspan_run_info_json(struct kspan_json *json, const struct kspan_run_info *info);

/* The clock, and how far to trust what it read. Every result carries one of these. */

/* A line for the clock, and one for each doubt about it. */
void kspan_clock_text(const struct kspan_view *view);

/* The member "clock" of an open object. */
/* For the invalid spans of @site, or of any site if that is NULL. */
const char *kspan_invalid_reason(const struct kspan_clock *clock,
				 const struct kspan_site_info *site);

void kspan_clock_json(struct kspan_json *json, const struct kspan_clock *clock);

#endif /* KSPAN_RENDER_RUN_INFO_H */
