/* SPDX-License-Identifier: GPL-2.0 */
/* The clock, and how far to trust what it read. Every result carries one of these. */
#ifndef KSPAN_RENDER_TRUST_H
#define KSPAN_RENDER_TRUST_H

#include "core/site.h"
#include "render/json.h"
#include "render/view.h"

/* A line for the clock, and one for each doubt about it. */
void kspan_trust_text(const struct kspan_view *view);

/* The member "clock" of an open object. */
/* For the invalid spans of @site, or of any site if that is NULL. */
const char *kspan_trust_why_invalid(const struct kspan_clock *clock, const struct kspan_site *site);

void kspan_trust_json(struct kspan_json *json, const struct kspan_clock *clock);

#endif /* KSPAN_RENDER_TRUST_H */
