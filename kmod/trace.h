/* SPDX-License-Identifier: GPL-2.0 */
/* The trace event kspan:span, for perf, trace-cmd and bpftrace. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM kspan

#if !defined(KSPAN_KMOD_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define KSPAN_KMOD_TRACE_H

#include <linux/tracepoint.h>
#include <uapi/kspan_match.h>

#include "clock.h"

/* Called for the event's first user and after its last. Only between them do banks ask for it. */
int kspan_trace_attach(void);
void kspan_trace_detach(void);

/* Replaces control characters, which the readers of a trace would print as they are. */
void kspan_trace_sanitize(char *text);

/* The names are not __string(), whose __assign_str() differs between kernels. */
TRACE_EVENT_FN(span,
	TP_PROTO(u32 site, const struct kspan_names *names, u64 cycles, u64 value,
		 const char *tags),
	TP_ARGS(site, names, cycles, value, tags),

	TP_STRUCT__entry(
		__field(u64, cycles)
		__field(u64, ns)
		__field(u64, value)
		__field(u32, site)
		__field(u32, line)
		__dynamic_array(char, module, strlen(names->module) + 1)
		__dynamic_array(char, label, strlen(names->label) + 1)
		__dynamic_array(char, file, strlen(names->file) + 1)
		__dynamic_array(char, tags, strlen(tags) + 1)
	),

	TP_fast_assign(
		__entry->cycles = cycles;
		__entry->ns = kspan_clock_to_ns(cycles);
		__entry->value = value;
		__entry->site = site;
		__entry->line = names->line;
		memcpy(__get_str(module), names->module, __get_dynamic_array_len(module));
		memcpy(__get_str(label), names->label, __get_dynamic_array_len(label));
		memcpy(__get_str(file), names->file, __get_dynamic_array_len(file));
		memcpy(__get_str(tags), tags, __get_dynamic_array_len(tags));
		kspan_trace_sanitize(__get_str(label));
		kspan_trace_sanitize(__get_str(tags));
	),

	TP_printk("site=%u module=%s label=%s file=%s line=%u cycles=%llu ns=%llu value=0x%llx%s%s",
		  __entry->site, __get_str(module), __get_str(label), __get_str(file),
		  __entry->line, __entry->cycles, __entry->ns, __entry->value,
		  __get_dynamic_array_len(tags) > 1 ? " tags=" : "", __get_str(tags)),

	kspan_trace_attach, kspan_trace_detach
);

#endif /* KSPAN_KMOD_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
