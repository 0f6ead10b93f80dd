// SPDX-License-Identifier: GPL-2.0
/*
 * A backward sweep finds the spans that cannot stay on their tracks, and the last sweep writes the
 * events. Each track is named just before its first event.
 */
#include "render/perfetto.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/outliers.h"
#include "analysis/overlaps.h"
#include "core/duration.h"
#include "core/event.h"
#include "core/idmap.h"
#include "render/events.h"
#include "render/run_info.h"
#include "render/trigger.h"
#include "render/why.h"

/* What is not a thread's own track gets an id that Linux never gives. */
#define ID_STEP		(UINT64_C(1) << 22)
#define PID_THREADS	(ID_STEP + 1)
#define PID_CPUS	(ID_STEP + 2)
#define PID_REQUESTS	(ID_STEP + 3)
#define PID_WHY		(ID_STEP + 4)
#define PID_TRIGGER	ID_STEP		/* a viewer puts the lowest first */
#define TID_SOFTIRQS	(2 * ID_STEP)
#define TID_CPUS	(3 * ID_STEP)
#define TID_WHY		(4 * ID_STEP)

#define TRACK_BITS	12

/* A track that has lost its slot to another is named again, which does no harm. */
struct track {
	uint64_t key;
	uint64_t pid;
	uint64_t tid;
	char comm[KSPAN_COMM_BYTES];
};

struct kspan_perfetto {
	struct kspan_json json;
	struct kspan_event_row row;
	const struct kspan_run_info *info;
	const struct kspan_input *input;
	const struct kspan_monotonic *monotonic;	/* or NULL, to count from the run's start */
	struct kspan_outliers outliers;
	uint64_t requests;
	struct kspan_overlaps overlaps;
	struct track tracks[1 << TRACK_BITS];
};

/*
 * Perfetto rounds "ts" and "dur" to nanoseconds, each by itself, and could so push a child past
 * its parent's end. Rounding both ends first keeps their order. It drops a negative time.
 */
static int64_t time_of(const struct kspan_perfetto *trace, uint64_t cycles)
{
	const struct kspan_run_info *info = trace->info;
	int64_t ps;

	if (trace->monotonic)
		return kspan_monotonic_at(trace->monotonic, cycles);
	ps = kspan_clock_offset_ps(&info->clock, info->begin.cycles, cycles);
	return ps > 0 ? ps / KSPAN_PS_PER_NS + (ps % KSPAN_PS_PER_NS >= KSPAN_PS_PER_NS / 2) : 0;
}

static struct kspan_timespan when_ns(const struct kspan_perfetto *trace,
				     const struct kspan_span *span)
{
	int64_t begin_ns = time_of(trace, span->begin),
		end_ns = time_of(trace, kspan_span_end(span));

	if (end_ns < begin_ns)
		end_ns = trace->monotonic ? INT64_MAX : INT64_MAX / KSPAN_PS_PER_NS;
	return kspan_timespan_from_ends(begin_ns, end_ns);
}

static void put_us(struct kspan_json *json, const char *key, int64_t ns)
{
	char digits[KSPAN_U128_TEXT_BYTES];

	snprintf(digits, sizeof(digits), "%" PRId64 ".%03d", ns / 1000, (int)(ns % 1000));
	kspan_json_number(json, key, digits);
}

static void begin_event(struct kspan_json *json, const char *phase, const char *name, uint64_t pid,
			uint64_t tid, int64_t ns)
{
	kspan_json_begin_object(json, NULL);
	kspan_json_string(json, "ph", phase);
	kspan_json_string(json, "name", name);
	kspan_json_u64(json, "pid", pid);
	kspan_json_u64(json, "tid", tid);
	put_us(json, "ts", ns);
}

static void end_args(struct kspan_json *json)
{
	kspan_json_end_object(json);
	kspan_json_end_object(json);
	fputc('\n', json->out);
}

static void put_name(struct kspan_json *json, const char *of, uint64_t pid, uint64_t tid,
		     const char *name)
{
	begin_event(json, "M", of, pid, tid, 0);
	kspan_json_string(json, "cat", "__metadata");
	kspan_json_begin_object(json, "args");
	kspan_json_string(json, "name", name);
	end_args(json);
}

static struct track *get_track(struct kspan_perfetto *trace, const struct kspan_writer *writer)
{
	uint64_t key = kspan_track_of(writer);
	struct track *track = &trace->tracks[kspan_key_hash(key, TRACK_BITS)];
	bool is_cpu = kspan_track_is_cpu(writer), is_task = writer->context == KSPAN_CONTEXT_TASK;
	char name[KSPAN_COMM_BYTES + 32];

	if (track->key == key && (is_cpu || !strcmp(track->comm, writer->comm)))
		return track;
	if (track->key != key)
		*track = (struct track){ .key = key, .pid = is_cpu ? PID_CPUS : PID_THREADS };
	memcpy(track->comm, writer->comm, sizeof(track->comm));
	if (is_cpu) {
		track->tid = TID_CPUS + UINT64_C(4) * writer->cpu + writer->context;
		snprintf(name, sizeof(name), "cpu%u %s", writer->cpu,
			 is_task ? "idle" : kspan_context_name(writer->context));
	} else {
		track->tid = writer->tid + (is_task ? 0 : TID_SOFTIRQS);
		snprintf(name, sizeof(name), "%s/%u%s", writer->comm, writer->tid,
			 is_task ? "" : " softirq");
	}
	put_name(&trace->json, "thread_name", track->pid, track->tid, name);
	return track;
}

static void end_with_row(struct kspan_perfetto *trace)
{
	kspan_json_string(&trace->json, "cat", trace->row.site->module);
	kspan_json_begin_object(&trace->json, "args");
	kspan_event_row_json_brief(&trace->row, &trace->json);
	end_args(&trace->json);
}

static void begin_async(struct kspan_perfetto *trace, const char *phase, int64_t ns)
{
	char id[sizeof("0x") + 16];

	snprintf(id, sizeof(id), "0x%" PRIx64, trace->requests);
	begin_event(&trace->json, phase, trace->row.site->label, PID_REQUESTS, PID_REQUESTS, ns);
	kspan_json_begin_object(&trace->json, "id2");
	kspan_json_string(&trace->json, "local", id);
	kspan_json_end_object(&trace->json);
}

static void put_span(struct kspan_perfetto *trace, const struct kspan_site_info *site,
		     const struct kspan_span *span)
{
	struct kspan_timespan when = when_ns(trace, span);
	struct kspan_json *json = &trace->json;

	if (kspan_site_nests(site) && kspan_overlaps_next_nests(&trace->overlaps)) {
		const struct track *track = get_track(trace, &span->writer);

		begin_event(json, "X", site->label, track->pid, track->tid, when.begin);
		put_us(json, "dur", when.duration);
		end_with_row(trace);
		return;
	}
	trace->requests++;
	begin_async(trace, "b", when.begin);
	end_with_row(trace);
	begin_async(trace, "e", kspan_timespan_end(when));
	kspan_json_string(json, "cat", site->module);
	kspan_json_begin_object(json, "args");
	end_args(json);
}

static void put_line(struct kspan_perfetto *trace, const struct kspan_line *line)
{
	const struct track *track = get_track(trace, &line->writer);

	begin_event(&trace->json, "i", trace->row.message, track->pid, track->tid,
		    time_of(trace, line->at));
	kspan_json_string(&trace->json, "s", "t");
	end_with_row(trace);
}

static void put_lost(struct kspan_perfetto *trace, const struct kspan_lost *lost)
{
	struct kspan_json *json = &trace->json;

	begin_event(json, "i", "lost", PID_CPUS, PID_CPUS, time_of(trace, lost->at));
	kspan_json_string(json, "s", "g");
	kspan_json_string(json, "cat", "kspan");
	kspan_json_begin_object(json, "args");
	kspan_json_u64(json, "cpu", lost->cpu);
	kspan_json_u64(json, "count", lost->count);
	end_args(json);
}

static void begin_why(struct kspan_perfetto *trace, const char *name, uint64_t tid, uint64_t begin,
		      uint64_t cycles)
{
	int64_t begin_ns = time_of(trace, begin), end_ns = time_of(trace, begin + cycles);

	begin_event(&trace->json, "X", name, PID_WHY, tid, begin_ns);
	put_us(&trace->json, "dur", end_ns > begin_ns ? end_ns - begin_ns : 0);
	kspan_json_string(&trace->json, "cat", "why");
	kspan_json_begin_object(&trace->json, "args");
}

static void put_why(struct kspan_perfetto *trace, const struct kspan_site_info *site,
		    const struct kspan_time_split *why, size_t nth)
{
	const struct kspan_explained *span = &why->spans[nth];
	char text[KSPAN_CAUSE_BYTES];

	if (!nth)
		put_name(&trace->json, "process_name", PID_WHY, PID_WHY,
			 "Why the slowest were slow");
	put_name(&trace->json, "thread_name", PID_WHY, TID_WHY + nth, site->label);
	begin_why(trace, site->label, TID_WHY + nth, span->span.begin, span->span.extent);
	kspan_why_json(&trace->json, &trace->info->clock, why, span);
	kspan_json_u64(&trace->json, "stretches_left_out", span->stretches_left_out);
	end_args(&trace->json);
	for (size_t i = 0; i < span->nr_stretches && !span->unexplained; i++) {
		const struct kspan_stretch *stretch = &span->stretches[i];

		begin_why(trace, kspan_share_name(stretch->cause.share), TID_WHY + nth,
			  span->span.begin + stretch->offset, stretch->cause.cycles);
		kspan_json_string(&trace->json, "cause",
				  kspan_cause_text(why, &stretch->cause, text));
		end_args(&trace->json);
	}
}

static int find_overlaps(void *self, const struct kspan_event *event)
{
	const struct kspan_span *span = &event->span;
	struct kspan_perfetto *trace = self;

	if (event->type != KSPAN_EVENT_SPAN || !kspan_input_wants(trace->input, event) ||
	    !kspan_site_nests(kspan_input_site(trace->input, span->site)))
		return 0;
	return kspan_overlaps_add(&trace->overlaps, kspan_track_of(&span->writer),
				  when_ns(trace, span));
}

static int put_head(void *self)
{
	struct kspan_json *json = &((struct kspan_perfetto *)self)->json;

	kspan_json_begin_object(json, NULL);
	kspan_json_begin_array(json, "traceEvents");
	put_name(json, "process_name", PID_THREADS, PID_THREADS, "Threads");
	put_name(json, "process_name", PID_CPUS, PID_CPUS, "CPUs");
	put_name(json, "process_name", PID_REQUESTS, PID_REQUESTS, "Requests");
	return 0;
}

static int put_event(void *self, const struct kspan_event *event)
{
	struct kspan_perfetto *trace = self;
	const struct kspan_site_info *site = kspan_input_site_of(trace->input, event);

	if (!kspan_input_wants(trace->input, event))
		return 0;
	if (event->type == KSPAN_EVENT_LOST)
		put_lost(trace, &event->lost);
	if (!site)
		return 0;

	kspan_event_row_set(&trace->row, site, event);
	if (event->type == KSPAN_EVENT_SPAN)
		put_span(trace, site, &event->span);
	else
		put_line(trace, &event->line);
	return 0;
}

/* It is an instant across every track, and what fired is a slice on a track of its own. */
static void put_trigger(struct kspan_perfetto *trace)
{
	const struct kspan_trigger *trigger = &trace->info->trigger;
	const struct kspan_timespan when = when_ns(trace, &trigger->span);
	char text[KSPAN_TRIGGER_TEXT_BYTES];
	struct kspan_json *json = &trace->json;

	kspan_trigger_text(trace->input, trigger, text);
	put_name(json, "process_name", PID_TRIGGER, PID_TRIGGER, "Trigger");
	begin_event(json, "i", "trigger", PID_TRIGGER, PID_TRIGGER, time_of(trace, trigger->at));
	kspan_json_string(json, "s", "g");
	kspan_json_string(json, "cat", "kspan");
	kspan_json_begin_object(json, "args");
	kspan_json_string(json, "what", text);
	end_args(json);

	begin_event(json, "X", text, PID_TRIGGER, PID_TRIGGER, when.begin);
	put_us(json, "dur", when.duration);
	kspan_json_string(json, "cat", "kspan");
	kspan_json_begin_object(json, "args");
	end_args(json);
}

static int put_tail(void *self)
{
	struct kspan_perfetto *trace = self;
	const struct kspan_time_split *split = &trace->outliers.split;
	struct kspan_json *json = &trace->json;

	for (size_t i = 0; i < split->nr_spans; i++)
		put_why(trace, kspan_input_site(trace->input, split->spans[i].span.site), split, i);
	if (trace->info->trigger.cause > KSPAN_TRIGGER_NONE)
		put_trigger(trace);

	kspan_json_end_array(json);
	kspan_json_string(json, "displayTimeUnit", "ns");
	kspan_json_begin_object(json, "otherData");
	kspan_run_info_json(json, trace->info);
	kspan_clock_json(json, &trace->info->clock);
	kspan_json_end_object(json);
	kspan_json_end_object(json);
	return 0;
}

struct kspan_perfetto *kspan_perfetto_attach(const struct kspan_view *view,
					     struct kspan_input *input)
{
	struct kspan_perfetto *trace = calloc(1, sizeof(*trace));

	if (!trace)
		return NULL;
	trace->json.out = view->out;
	trace->monotonic = view->monotonic;
	trace->input = input;
	trace->info = input->info;
	kspan_event_row_init(&trace->row, input->info);

	trace->outliers.per_site = kspan_outliers_usual_per_site(input->info);
	trace->outliers.limit = KSPAN_WHY_SPANS;
	trace->outliers.leads_with = KSPAN_LEAD_FIRED;
	if (input->info->has_sched)
		kspan_outliers_attach(&trace->outliers, input);
	kspan_input_add(input, (struct kspan_listener){
		KSPAN_SWEEP_BACKWARD, trace, .take = find_overlaps
	});
	kspan_input_add(input, (struct kspan_listener){
		KSPAN_SWEEP_LAST, trace, .begin = put_head, .take = put_event, .end = put_tail
	});
	return trace;
}

uint64_t kspan_perfetto_close(struct kspan_perfetto *trace)
{
	const struct kspan_outliers *outliers = &trace->outliers;
	uint64_t left_out = outliers->chosen.nr_spans == outliers->limit ? outliers->left_out : 0;

	kspan_outliers_clear(&trace->outliers);
	kspan_overlaps_clear(&trace->overlaps);
	free(trace);
	return left_out;
}
