/* SPDX-License-Identifier: GPL-2.0 */
/* What a capture that has only a window says of its trigger. */
#ifndef KSPAN_RENDER_TRIGGER_H
#define KSPAN_RENDER_TRIGGER_H

#include "analysis/moment.h"
#include "render/json.h"
#include "render/view.h"

#define KSPAN_TRIGGER_TEXT_BYTES (KSPAN_LIMIT_BYTES + KSPAN_TITLE_BYTES + KSPAN_PLACE_BYTES + 160)

/* What fired, with no full stop. The result must be escaped. */
const char *kspan_trigger_text(const struct kspan_input *input, const struct kspan_trigger *trigger,
			       char text[KSPAN_TRIGGER_TEXT_BYTES]);

/* What went on inside what fired, around it and before it, between blank lines. */
void kspan_moment_tables(const struct kspan_view *view, const struct kspan_moment *moment);

/* Both of those. */
void kspan_moment_text(const struct kspan_view *view, const struct kspan_moment *moment);

/* The same, as the member "moment". */
void kspan_moment_json(struct kspan_json *json, const struct kspan_moment *moment);

#endif /* KSPAN_RENDER_TRIGGER_H */
