/* SPDX-License-Identifier: GPL-2.0 */
/* Where a span's time went, in words and in JSON. */
#ifndef KSPAN_RENDER_WHY_H
#define KSPAN_RENDER_WHY_H

#include "core/why.h"
#include "render/json.h"
#include "render/view.h"

#define KSPAN_CAUSE_BYTES 640

/* Such as "asleep, in msleep from my_reset, woken by local_timer". Hostile. */
const char *kspan_cause_text(const struct kspan_why *why, const struct kspan_cause *cause,
			     char text[KSPAN_CAUSE_BYTES]);

void kspan_why_text(const struct kspan_view *view, const struct kspan_why *why,
		    const struct kspan_explained *span);

/* Members of the span's object: its shares and its causes. */
void kspan_why_json(struct kspan_json *json, const struct kspan_clock *clock,
		    const struct kspan_why *why, const struct kspan_explained *span);

/* Rounded to nearest; 0 of nothing. */
unsigned int kspan_why_percent(uint64_t cycles, uint64_t whole);

#endif /* KSPAN_RENDER_WHY_H */
