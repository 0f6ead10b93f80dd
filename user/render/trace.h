/* SPDX-License-Identifier: GPL-2.0 */
/* Trace Event JSON, in which the complete events of a track always nest. */
#ifndef KSPAN_RENDER_TRACE_H
#define KSPAN_RENDER_TRACE_H

#include "core/event.h"
#include "core/facts.h"
#include "core/why.h"
#include "render/view.h"

struct kspan_trace;

/* Writes nothing yet. Returns 0 or -ENOMEM. */
int kspan_trace_open(struct kspan_trace **opened, const struct kspan_view *view,
		     const struct kspan_facts *facts);

/* First takes each span that is to be added, backwards. Returns 0 or -ENOMEM. */
int kspan_trace_plan(struct kspan_trace *trace, const struct kspan_site *site,
		     const struct kspan_span *span);

void kspan_trace_begin(struct kspan_trace *trace);

/* Takes any event, in a capture's order, with its @site if it is a SPAN or a LOG. */
void kspan_trace_add(struct kspan_trace *trace, const struct kspan_site *site,
		     const struct kspan_event *event);

/* A track for one of @why's spans, which is of @site. */
void kspan_trace_why(struct kspan_trace *trace, const struct kspan_site *site,
		     const struct kspan_why *why, size_t nth);

void kspan_trace_end(struct kspan_trace *trace);
void kspan_trace_close(struct kspan_trace *trace);

#endif /* KSPAN_RENDER_TRACE_H */
