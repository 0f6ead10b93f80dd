// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/time64.h>

#include <uapi/kspan_counters.h>

#include "debugfs_text.h"

const char *const kspan_level_names[KSPAN_LEVEL_OFF + 1] = {
	"default", "debug", "info", "warn", "error", "off",
};

static const char *const log_levels[] = {
	[KSPAN_LOG_DEBUG] = "debug",	[KSPAN_LOG_INFO] = "info",
	[KSPAN_LOG_WARN] = "warn",	[KSPAN_LOG_ERROR] = "error",
	[KSPAN_LOG_EVENT] = "event",	[KSPAN_LOG_OP] = "op",
	[KSPAN_LOG_STATE] = "info",	[KSPAN_LOG_ALLOC] = "info",
};

struct line {
	char *start;
	size_t len;
};

static __printf(2, 3) void put(struct line *line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	line->len +=
		vscnprintf(line->start + line->len, KSPAN_LINE_BYTES - line->len, format, args);
	va_end(args);
}

/* Every field ends in a space, and the last one becomes the newline. */
static size_t finish(struct line *line)
{
	line->start[line->len - 1] = '\n';
	return line->len;
}

static void put_number(struct line *line, const char *key, u64 value)
{
	put(line, "%s=%llu ", key, value);
}

/* Returns the length of the printable UTF-8 character at @text, or 0. */
static size_t printable_len(const u8 *text)
{
	size_t len = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2, i;

	if (*text < 0x80)
		return *text >= ' ' && *text != 0x7f;
	/* The pairs c2 80 to c2 9f are control characters too. */
	if (*text < 0xc2 || *text > 0xf4 || (*text == 0xc2 && text[1] < 0xa0))
		return 0;
	for (i = 1; i < len; i++)
		if ((text[i] & 0xc0) != 0x80)
			return 0;
	return len;
}

/* A backslash goes before each of @special. */
static void put_escaped(struct line *line, const char *text, const char *special)
{
	while (*text) {
		int len = printable_len(text);

		if (len)
			put(line, "%s%.*s", strchr(special, *text) ? "\\" : "", len, text);
		else
			put(line, "\\x%02x", (u8)*text);
		text += len ?: 1;
	}
}

static void put_string(struct line *line, const char *key, const char *value)
{
	const char *quote = !*value || strpbrk(value, " \"'=\\") ? "\"" : "";

	put(line, "%s=%s", key, quote);
	put_escaped(line, value, "\"\\");
	put(line, "%s ", quote);
}

/* Divides a 128-bit number whose quotient fits in 64 bits. */
static u64 divide_wide(u64 high, u64 low, u64 divisor, u64 *remainder)
{
	unsigned int bit;

	for (bit = 0; bit < 64; bit++) {
		bool carry = high >> 63;

		high = high << 1 | low >> 63;
		low <<= 1;
		if (carry || high >= divisor) {
			high -= divisor;
			low |= 1;
		}
	}
	*remainder = high;
	return low;
}

static void put_sum(struct line *line, const struct kspan_counts *counts)
{
	u64 digits, more = divide_wide(counts->sum_high, counts->sum_low, 10000000000000000000ULL,
				       &digits);

	if (more)
		put(line, "sum_cycles=%llu%019llu ", more, digits);
	else
		put_number(line, "sum_cycles", digits);
}

/* Seconds first, so that no length can overflow. Rounds down. */
static void put_ns(struct line *line, const char *key, u64 cycles, u64 hz)
{
	u64 rest, seconds = div64_u64_rem(cycles, hz, &rest);
	u64 ns = mul_u64_u64_div_u64(rest, NSEC_PER_SEC, hz);

	if (seconds)
		put(line, "%s=%llu%09llu ", key, seconds, ns);
	else
		put_number(line, key, ns);
}

static void put_identity(struct line *line, const char *id_key, const struct kspan_site_rec *site)
{
	const char *strings = (const char *)site;

	put_number(line, id_key, site->id);
	put_string(line, "module", strings + site->module_at);
	put_string(line, "label", strings + site->label_at);
	put_string(line, "file", strings + site->file_at);
	put_number(line, "line", site->line);
	put_string(line, "function", strings + site->function_at);
}

/* Each is a field whose key is "tag." and the tag's name. */
static void put_tags(struct line *line, const struct kspan_tags_rec *tags)
{
	const char *name = tags ? (const char *)tags + tags->tags_at : NULL;
	unsigned int i;

	if (tags && tags->id == KSPAN_TAGS_OTHER)
		put(line, "tags=other ");
	for (i = 0; tags && i < tags->nr_tags; i++) {
		const char *value = name + strlen(name) + 1;

		put(line, "tag.%*pEhp", (int)strlen(name), name);
		put_string(line, "", value);
		name = value + strlen(value) + 1;
	}
}

static const char *state_of(const struct kspan_site_rec *site)
{
	if (!(site->flags & KSPAN_SITE_LOADED))
		return "unloaded";
	if (site->flags & KSPAN_SITE_REFUSED)
		return "refused";
	return site->flags & KSPAN_SITE_ON ? "on" : "off";
}

size_t kspan_text_site(char *to, const struct kspan_site_rec *site)
{
	static const char *const kinds[] = {
		[KSPAN_KIND_SCOPE] = "scope",
		[KSPAN_KIND_TIMER] = "timer",
		[KSPAN_KIND_BETWEEN] = "between",
		[KSPAN_KIND_ACCUM] = "accum",
		[KSPAN_KIND_LOG] = "log",
		[KSPAN_KIND_STAGE] = "stage",
	};
	struct line line = { to };

	put_identity(&line, "id", site);
	put_string(&line, "kind", kinds[site->kind]);
	if (site->log_type)
		put_string(&line, "level", log_levels[site->log_type]);
	put_number(&line, "detail", site->detail);
	put_string(&line, "state", state_of(site));
	return finish(&line);
}

static void put_less(struct line *line, const char *key, u64 cycles, u64 cost)
{
	put_number(line, key, cycles - min(cycles, cost >> KSPAN_COST_SHIFT));
}

size_t kspan_text_stats(char *to, const struct kspan_site_rec *site,
			const struct kspan_tags_rec *tags, const struct kspan_counts *counts,
			u64 hz)
{
	struct line line = { to };
	unsigned int i;

	put_identity(&line, "id", site);
	put_tags(&line, tags);
	put_number(&line, "count", counts->count);
	if (site->kind == KSPAN_KIND_LOG)
		return finish(&line);
	put_sum(&line, counts);
	if (counts->count) {
		u64 rest,
			mean = divide_wide(counts->sum_high, counts->sum_low, counts->count, &rest);

		put_number(&line, "min_cycles", counts->min);
		put_number(&line, "mean_cycles", mean);
		put_number(&line, "max_cycles", counts->max);
		put_ns(&line, "min_ns", counts->min, hz);
		put_ns(&line, "mean_ns", mean, hz);
		put_ns(&line, "max_ns", counts->max, hz);
	} else {
		put(&line, "min_cycles=- mean_cycles=- max_cycles=- min_ns=- mean_ns=- max_ns=- ");
	}
	for (i = 0; i < KSPAN_NR_COUNTERS; i++) {
		const struct kspan_counter *counter = kspan_counter_at(i);

		if (counter->of != KSPAN_OF_STREAM && counter->of != KSPAN_OF_NESTING &&
		    kspan_counter_applies(counter, site->kind))
			put_number(&line, counter->name, kspan_counters_of(counts)[i]);
		/* Fields keep their places, so the later counters follow this one. */
		if (i == KSPAN_COUNTER(missed) && site->kind == KSPAN_KIND_TIMER && !tags)
			put_number(&line, "in_flight", site->in_flight);
	}
	if (site->flags & KSPAN_SITE_NET && !tags && !counts->sum_high) {
		put_less(&line, "net_sum_cycles", counts->sum_low, counts->nested_cost);
		put_less(&line, "self_cycles", counts->sum_low, counts->covered);
	}
	return finish(&line);
}

static const char *const contexts[] = {
	[KSPAN_CONTEXT_TASK] = "task",
	[KSPAN_CONTEXT_SOFTIRQ] = "softirq",
	[KSPAN_CONTEXT_HARDIRQ] = "hardirq",
	[KSPAN_CONTEXT_NMI] = "nmi",
};

static void put_writer(struct line *line, const char *prefix, const struct kspan_writer *writer)
{
	put(line, "%scpu=%u %stid=%u %s", prefix, writer->cpu, prefix, writer->tid, prefix);
	put_string(line, "comm", writer->comm);
	put(line, "%scontext=%s ", prefix, contexts[writer->context]);
}

size_t kspan_text_span(char *to, const struct kspan_site_rec *site,
		       const struct kspan_tags_rec *tags, const struct kspan_span_rec *span, u64 hz)
{
	const struct kspan_long_span_rec *more = (const void *)span;
	struct line line = { to };

	put(&line, "type=span ");
	put_identity(&line, "site", site);
	put_number(&line, "cycles", span->cycles);
	put_ns(&line, "ns", span->cycles, hz);
	put_number(&line, "begin", span->begin);
	put_writer(&line, "", &span->writer);
	if (span->flags & KSPAN_SPAN_BEGIN_CPU)
		put_number(&line, "begin_cpu", span->begin_cpu);
	if (span->flags & KSPAN_SPAN_ONE_THREAD) {
		put_number(&line, "slept", !!(span->flags & KSPAN_SPAN_SLEPT));
		put_number(&line, "preempted", !!(span->flags & KSPAN_SPAN_PREEMPTED));
	}
	if (span->flags & KSPAN_SPAN_VALUE)
		put(&line, "value=0x%llx ", span->value);
	if (span->laps)
		put_number(&line, "laps", span->laps);
	if (span->flags & KSPAN_SPAN_BYTES)
		put_number(&line, "bytes", span->value);
	if (span->rec.size >= sizeof(*more) && more->flags & KSPAN_LONG_SUBMITTER)
		put_writer(&line, "submit_", &more->submitter);
	put_tags(&line, tags);
	return finish(&line);
}

size_t kspan_text_pending(char *to, const struct kspan_site_rec *site,
			  const struct kspan_tags_rec *tags, const struct kspan_stack_rec *stack,
			  const struct kspan_pending_rec *pending, u64 now, u64 hz)
{
	const char *frame = stack ? (const char *)stack + stack->frames_at : NULL;
	struct line line = { to };
	unsigned int i;

	put_identity(&line, "site", site);
	put_number(&line, "age_cycles", now - pending->begin);
	put_ns(&line, "age_ns", now - pending->begin, hz);
	if (*pending->key)
		put_string(&line, "key", pending->key);
	put_writer(&line, "", &pending->submitter);
	put_tags(&line, tags);
	for (i = 0; stack && i < stack->nr_frames; i++, frame += strlen(frame) + 1)
		put(&line, "%s%s%s", i ? ";" : "stack=\"", frame,
		    i + 1 < stack->nr_frames ? "" : "\" ");
	return finish(&line);
}

size_t kspan_text_log(char *to, const struct kspan_site_rec *site, const struct kspan_log_rec *log)
{
	const char *name = (const char *)log + log->name_at;
	struct line line = { to };

	put(&line, "type=log ");
	put_identity(&line, "site", site);
	put_string(&line, "level", log_levels[site->log_type]);
	put_number(&line, "at", log->at);
	put_writer(&line, "", &log->writer);
	if (site->log_type == KSPAN_LOG_ERROR) {
		put(&line, "code=%lld ", (s64)log->number);
		put_string(&line, "code_name", name);
	} else if (site->log_type == KSPAN_LOG_STATE) {
		put_string(&line, "status", name);
	} else if (site->log_type == KSPAN_LOG_ALLOC) {
		put_string(&line, "allocator", name);
		put_number(&line, "size", log->number);
	}
	put_number(&line, "truncated", !!(log->flags & KSPAN_LOG_TRUNCATED));
	put_string(&line, site->log_type == KSPAN_LOG_ALLOC ? "purpose" : "message",
		   (const char *)log + log->text_at);
	return finish(&line);
}

size_t kspan_text_lost(char *to, const struct kspan_lost_rec *lost)
{
	struct line line = { to };

	put(&line, "type=lost cpu=%u count=%llu ", lost->cpu, lost->count);
	return finish(&line);
}

size_t kspan_text_clock(char *to, const struct kspan_info *info)
{
	struct line line = { to };

	put_string(&line, "source",
		   info->clock_source == KSPAN_CLOCK_SOURCE_RAW ? "raw" : "cycles");
	put_string(&line, "name", info->clock_name);
	put_number(&line, "hz", info->hz);
	put_number(&line, "step_cycles", info->step_cycles);
	put_number(&line, "floor_cycles", info->floor_cycles);
	put_number(&line, "unstable", !!(info->clock_flags & KSPAN_CLOCK_UNSTABLE));
	put_number(&line, "emulated", !!(info->clock_flags & KSPAN_CLOCK_EMULATED));
	return finish(&line);
}

size_t kspan_text_rule(char *to, const struct kspan_rule_entry *entry)
{
	const struct kspan_rule *rule = &entry->rule;
	struct line line = { to };

	put_string(&line, "rule", entry->selects ? "enable" : "disable");
	put_string(&line, "module", *rule->module ? rule->module : "*");
	put_string(&line, "label", *rule->label ? rule->label : "*");
	if (*rule->file)
		put_string(&line, "file", rule->file);
	if (rule->line)
		put_number(&line, "line", rule->line);
	if (*rule->function)
		put_string(&line, "function", rule->function);
	if (rule->max_detail != KSPAN_DETAIL_ALL)
		put_number(&line, "detail", rule->max_detail);
	if (rule->log_level)
		put_string(&line, "level", kspan_level_names[rule->log_level]);
	if (entry->flags & KSPAN_RULE_PENDING)
		put_number(&line, "pending", 1);
	if (entry->flags & KSPAN_RULE_STACKS)
		put_number(&line, "stack", 1);
	return finish(&line);
}

size_t kspan_text_last_words(char *to, u64 ago_ns, const struct kspan_writer *writer,
			     const struct kspan_names *site, const char *what)
{
	struct line line = { to };
	u32 ns;
	const u64 seconds = div_u64_rem(ago_ns, NSEC_PER_SEC, &ns);

	put(&line, "-%llu.%09u cpu%u ", seconds, ns, writer->cpu);
	if (writer->context == KSPAN_CONTEXT_TASK) {
		put_escaped(&line, writer->comm, "");
		put(&line, "/%u ", writer->tid);
	} else {
		put(&line, "%s ", contexts[writer->context]);
	}
	put(&line, "%s:", site->module);
	if (site->scope_label) {
		put_escaped(&line, site->scope_label, "");
		put(&line, " > ");
	}
	put_escaped(&line, site->log_type ? log_levels[site->log_type] : site->label, "");
	put(&line, " (");
	put_escaped(&line, kbasename(site->file), "");
	put(&line, ":%u) ", site->line);
	put_escaped(&line, what, "");
	put(&line, " ");
	return finish(&line);
}
