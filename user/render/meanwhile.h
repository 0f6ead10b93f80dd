/* SPDX-License-Identifier: GPL-2.0 */
/* The spans that overlapped the @nth chosen span. There is nothing to say unless it crossed. */
#ifndef KSPAN_RENDER_MEANWHILE_H
#define KSPAN_RENDER_MEANWHILE_H

#include "analysis/meanwhile.h"
#include "render/events.h"
#include "render/view.h"

void kspan_meanwhile_text(const struct kspan_view *view, const struct kspan_meanwhile *meanwhile,
			  size_t nth, const struct kspan_span *request);

/* As members of an open object. */
void kspan_meanwhile_json(struct kspan_json *json, struct kspan_event_row *row,
			  const struct kspan_meanwhile *meanwhile, size_t nth);

#endif /* KSPAN_RENDER_MEANWHILE_H */
