/* SPDX-License-Identifier: GPL-2.0 */
/* The smallest trace event that can carry a duration. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM kspan_peers

#if !defined(KSPAN_BENCH_PEERS_EVENT_H) || defined(TRACE_HEADER_MULTI_READ)
#define KSPAN_BENCH_PEERS_EVENT_H

#include <linux/tracepoint.h>

TRACE_EVENT(took,
	    TP_PROTO(u64 ns),
	    TP_ARGS(ns),
	    TP_STRUCT__entry(__field(u64, ns)),
	    TP_fast_assign(__entry->ns = ns;),
	    TP_printk("ns=%llu", __entry->ns));

#endif /* KSPAN_BENCH_PEERS_EVENT_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE peers_event
#include <trace/define_trace.h>
