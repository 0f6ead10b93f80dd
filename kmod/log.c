// SPDX-License-Identifier: GPL-2.0
/* Log lines. Like the hot path, this runs in any context and takes no lock. */
#include "box.h"
#include "ring.h"
#include "span.h"

static void name_number(struct kspan_log_extra *extra, const struct kspan_desc *desc, u64 *number)
{
	static const char *const states[] = {
		[KSPAN_STATE_INIT] = "init",
		[KSPAN_STATE_RUNNING] = "running",
		[KSPAN_STATE_WAITING] = "waiting",
		[KSPAN_STATE_STOP] = "stop",
	};

	if (desc->log_type == KSPAN_LOG_STATE) {
		strscpy(extra->name, *number < ARRAY_SIZE(states) ? states[*number] : "unknown",
			sizeof(extra->name));
		*number = 0;
	} else if (desc->log_type == KSPAN_LOG_ERROR && IS_ERR_VALUE((long)*number)) {
		/* A code that has no name comes out as a number. */
		snprintf(extra->name, sizeof(extra->name), "%pe", ERR_PTR(*number));
		if (extra->name[1] != 'E')
			extra->name[0] = '\0';
	}
}

/* Returns the text's length. It is cut between UTF-8 characters, and loses a last newline. */
static __printf(2, 0) int format_text(struct kspan_log_extra *extra, const char *format,
				      va_list args)
{
	const int most = sizeof(extra->text) - 1;
	char *text = extra->text;
	int len = vsnprintf(text, sizeof(extra->text), format, args), i;

	if (len > most) {
		int lead = most - 1;

		while (lead > most - 3 && (text[lead] & 0xc0) == 0x80)
			lead--;
		/* A lead byte has as many high ones as its character has bytes. */
		len = lead + 8 - fls((u8)~text[lead]) > most ? lead : most;
		extra->truncated = true;
	} else if (len && text[len - 1] == '\n') {
		len--;
	}
	for (i = 0; i < len; i++)
		if (!text[i])
			text[i] = '?';
	text[len] = '\0';
	return len;
}

static __printf(5, 0) void write_line(struct kspan_bank __percpu *bank, struct kspan_desc *desc,
				      u64 number, const char *name, const char *format,
				      va_list args)
{
	struct kspan_slot line = { .begin = kspan_cycles(), .value = number }, *slot;
	struct kspan_log_extra extra = {};
	unsigned int bytes;

	if (name)
		extra.truncated = strscpy(extra.name, name, sizeof(extra.name)) < 0;
	name_number(&extra, desc, &line.value);
	bytes = offsetof(struct kspan_log_extra, text) + format_text(&extra, format, args) + 1;
	kspan_sign(&line.by, current);

	if (raw_cpu_read(bank->plan) & KSPAN_PLAN_KEPT) {
		line.site_id = raw_cpu_read(bank->token);
		line.cycles = bytes;
		kspan_box_put(&line, KSPAN_BOX_LOG, &extra, bytes);
	}
	if (!kspan_bank_streams(bank))
		return;
	slot = kspan_ring_reserve(&extra, bytes);
	if (!slot) {
		kspan_local_add(bank->lost, 1);
		return;
	}
	slot->site_id = raw_cpu_read(bank->site_id);
	slot->begin = line.begin;
	slot->value = line.value;
	slot->by = line.by;
	kspan_ring_commit(slot, KSPAN_TAG(KSPAN_SLOT_LOG, bytes));
}

/* With no reader and no flight recorder, a line is only counted. */
static __printf(4, 0) void take_line(struct kspan_desc *desc, u64 number, const char *name,
				     const char *format, va_list args)
{
	struct kspan_bank __percpu *bank;

	preempt_disable_notrace();
	bank = kspan_desc_counting(desc);
	if (bank) {
		kspan_local_add(bank->count, 1);
		if (raw_cpu_read(bank->plan) & (KSPAN_PLAN_STREAM | KSPAN_PLAN_KEPT))
			write_line(bank, desc, number, name, format, args);
	}
	preempt_enable_notrace();
}

void __kspan_log(struct kspan_desc *desc, u64 number, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	take_line(desc, number, NULL, format, args);
	va_end(args);
}
EXPORT_SYMBOL_GPL(__kspan_log);

/* @desc is NULL while it is off. */
void __kspan_log_error(struct kspan_desc *desc, struct __kspan_error_site *where, long code,
		       const char *format, ...)
{
	va_list args;

	if (desc) {
		va_start(args, format);
		take_line(desc, code, NULL, format, args);
		va_end(args);
	}
	va_start(args, format);
	__kspan_print_error(where, code, format, args);
	va_end(args);
}
EXPORT_SYMBOL_GPL(__kspan_log_error);

static __printf(4, 5) void take_named_line(struct kspan_desc *desc, u64 number, const char *name,
					   const char *format, ...)
{
	va_list args;

	va_start(args, format);
	take_line(desc, number, name, format, args);
	va_end(args);
}

void __kspan_log_alloc(struct kspan_desc *desc, const char *allocator, const char *purpose,
		       u64 size)
{
	if (size > KSPAN_LOG_ALLOC_ABOVE_BYTES)
		take_named_line(desc, size, allocator, "%s", purpose);
}
EXPORT_SYMBOL_GPL(__kspan_log_alloc);
