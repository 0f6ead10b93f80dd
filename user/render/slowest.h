/* SPDX-License-Identifier: GPL-2.0 */
/* The slowest spans and what is inside them, as text or JSON. */
#ifndef KSPAN_RENDER_SLOWEST_H
#define KSPAN_RENDER_SLOWEST_H

#include "core/slowest.h"
#include "core/why.h"
#include "render/result.h"

/*
 * @result is of the same capture, selectors and window. @why has the same spans
 * in the same order, or is NULL.
 */
void kspan_slowest_render(const struct kspan_view *view, const struct kspan_slowest *slowest,
			  const struct kspan_why *why, const struct kspan_result *result);

/* The lines of text that say which span this is. @stack may be NULL. */
void kspan_slow_heading(const struct kspan_view *view, const struct kspan_facts *facts,
			const struct kspan_site *site, const struct kspan_span *span,
			const struct kspan_stack *stack, size_t rank);

#endif /* KSPAN_RENDER_SLOWEST_H */
