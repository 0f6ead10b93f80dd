/* SPDX-License-Identifier: GPL-2.0 */
/* Where a span's time went, in words and in JSON. */
#ifndef KSPAN_RENDER_WHY_H
#define KSPAN_RENDER_WHY_H

#include "analysis/time_split.h"
#include "render/json.h"
#include "render/view.h"

#define KSPAN_CAUSE_BYTES 1280

/* Such as "asleep, in msleep from my_reset, woken by local_timer". The result must be escaped. */
const char *kspan_cause_text(const struct kspan_time_split *why, const struct kspan_cause *cause,
			     char text[KSPAN_CAUSE_BYTES]);

void kspan_why_text(const struct kspan_view *view, const struct kspan_time_split *why,
		    const struct kspan_explained *span);

/* Members of the span's object: its shares and its causes. */
void kspan_why_json(struct kspan_json *json, const struct kspan_clock *clock,
		    const struct kspan_time_split *why, const struct kspan_explained *span);

/* One sentence on what most of the time of a site's slowest spans went to. */
void kspan_why_verdict(const struct kspan_view *view, const struct kspan_time_split *why,
		       const struct kspan_site_info *site, const struct kspan_explained *sum);

#endif /* KSPAN_RENDER_WHY_H */
