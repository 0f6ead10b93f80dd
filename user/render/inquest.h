/* SPDX-License-Identifier: GPL-2.0 */
/* The result of "kspan why": each slow span, then a verdict on each site. Text or JSON Lines. */
#ifndef KSPAN_RENDER_INQUEST_H
#define KSPAN_RENDER_INQUEST_H

#include "core/why.h"
#include "render/result.h"

struct kspan_inquest {
	struct kspan_result result;		/* of the run */
	const struct kspan_why *why;		/* summed; each site's slowest span comes first */
	const struct kspan_stacks *stacks;	/* the spans' own */
	uint64_t left_out;			/* spans that were asked for, and are not in @why */
};

void kspan_inquest_render(const struct kspan_view *view, const struct kspan_inquest *inquest);

#endif /* KSPAN_RENDER_INQUEST_H */
