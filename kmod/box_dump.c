// SPDX-License-Identifier: GPL-2.0
/*
 * Prints the flight recorder's last records, and what is pending, at an oops or a panic.
 *
 * The kernel may hold any lock, so this takes none and allocates nothing. A notifier runs under
 * RCU, which keeps the sites and tags that it looks up. Other CPUs may go on writing, and a console
 * is slow, so all is copied before anything is printed.
 */
#include <linux/kdebug.h>
#include <linux/kprobes.h>
#include <linux/panic_notifier.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "box.h"
#include "clock.h"
#include "debugfs_text.h"
#include "flight.h"
#include "memory.h"
#include "site.h"
#include "tags.h"
#include "tokens.h"

#define MOST_RECORDS	256
#define MOST_OF_A_CPU	32
#define MOST_PENDING	32

struct dump {
	struct kspan_kept records[MOST_RECORDS];
	struct kspan_flight pending[MOST_PENDING + 1];	/* oldest first */
	u64 now;
	char what[KSPAN_TAGS_REC_BYTES + sizeof(struct kspan_log_extra)];
	char line[KSPAN_LINE_BYTES];
};

/* One is for the first oops and one for a panic, which may come while that is being printed. */
static struct dump *dumps;
static atomic_t has_oopsed;
static u64 printed_until;		/* by the oops; or 0 */

static int compare_records(const void *left, const void *right)
{
	const struct kspan_kept *a = left, *b = right;
	const s64 later = kspan_kept_end(a) - kspan_kept_end(b);

	if (later)
		return later > 0 ? 1 : -1;
	return (int)(a->cpu - b->cpu) ?: (s32)(a->slot.tag - b->slot.tag);
}

/* The CPU that is dying comes first, in case there are more CPUs than room. */
static unsigned int copy_records(struct dump *dump)
{
	unsigned int cpu, nr_boxes = 0, len = 0, share;

	for_each_possible_cpu(cpu)
		nr_boxes += !!kspan_box_of(cpu);
	share = clamp(MOST_RECORDS / max(nr_boxes, 1U), 1U, (unsigned int)MOST_OF_A_CPU);
	for_each_cpu_wrap(cpu, cpu_possible_mask, raw_smp_processor_id()) {
		const unsigned int end = min_t(unsigned int, len + share, MOST_RECORDS);
		struct kspan_box_cursor cursor = kspan_box_visit(cpu);

		while (len < end && kspan_box_previous(&cursor, &dump->records[len])) {
			const struct kspan_kept *kept = &dump->records[len];
			const u64 until = READ_ONCE(printed_until);

			if (!until || (s64)(kspan_kept_end(kept) - until) > 0)
				len++;
			else if (kspan_kept_is_timely(kept))
				break;
		}
	}
	sort(dump->records, len, sizeof(*dump->records), compare_records, NULL);
	return len;
}

/* Returns how many are pending, of which it has kept the oldest. */
static unsigned int copy_pending(struct dump *dump)
{
	struct kspan_flight *pending = dump->pending;
	unsigned int nr = 0, at;
	u32 place;

	for (place = 0; kspan_flights && place < kspan_flights->nr; place++) {
		at = min_t(unsigned int, nr, MOST_PENDING);
		if (!kspan_flight_copy(place, &pending[at]))
			continue;
		for (nr++; at && (s64)(pending[at].timer.begin - pending[at - 1].timer.begin) < 0;
		     at--)
			swap(pending[at], pending[at - 1]);
	}
	return nr;
}

static void print_line(struct dump *dump, u32 token, u64 at, const struct kspan_writer *writer)
{
	const struct kspan_series *series = kspan_series_of_token(token);
	const u64 ago = kspan_clock_to_ns(max_t(s64, dump->now - at, 0));

	if (series)
		pr_emerg("%.*s", (int)kspan_text_last_words(dump->line, ago, writer,
							    &series->site->names, dump->what),
			 dump->line);
}

static void add_tags(struct dump *dump, size_t len, u32 id)
{
	if (!id)
		return;
	dump->what[len] = ' ';
	kspan_tags_format(dump->what + len + 1, kspan_tags_still(id));
}

static void print_record(struct dump *dump, const struct kspan_kept *kept)
{
	struct kspan_writer writer;

	kspan_writer_set(&writer, &kept->slot.by, kept->cpu);
	if (kspan_kept_is_line(kept))
		snprintf(dump->what, sizeof(dump->what), "%s%s%.*s", kept->log.text,
			 *kept->log.name ? " " : "", KSPAN_LOG_NAME_BYTES, kept->log.name);
	else
		add_tags(dump, sprintf(dump->what, "took %llu ns",
				       kspan_clock_to_ns(kept->slot.cycles)), kept->span.tags);
	print_line(dump, kept->slot.site_id, kspan_kept_end(kept), &writer);
}

static void print_pending(struct dump *dump, const struct kspan_flight *flight)
{
	char key[KSPAN_TAG_BYTES];
	struct kspan_writer writer;

	kspan_flight_key(flight, key);
	kspan_writer_set(&writer, &flight->submitter, flight->cpu);
	add_tags(dump, sprintf(dump->what, "is pending%s%s", *key ? ", key " : "", key),
		 kspan_handle_tags(flight->timer.handle));
	print_line(dump, flight->timer.handle, flight->timer.begin, &writer);
}

static void print_all(struct dump *dump)
{
	unsigned int nr_records, nr_pending, i;

	nr_records = copy_records(dump);
	dump->now = kspan_cycles();
	nr_pending = copy_pending(dump);

	pr_emerg("flight recorder: the last %u records, by how long ago each ended\n", nr_records);
	for (i = 0; i < nr_records; i++)
		print_record(dump, &dump->records[i]);
	pr_emerg("flight recorder: %u pending%s\n", nr_pending,
		 nr_pending ? ", the oldest by how long ago each began" : "");
	for (i = 0; i < min_t(unsigned int, nr_pending, MOST_PENDING); i++)
		print_pending(dump, &dump->pending[i]);
}

static int on_die(struct notifier_block *block, unsigned long reason, void *args)
{
	if (reason != DIE_OOPS || atomic_xchg(&has_oopsed, 1))
		return NOTIFY_DONE;
	print_all(&dumps[0]);
	WRITE_ONCE(printed_until, dumps[0].now);
	return NOTIFY_DONE;
}
/* Every breakpoint comes this way, a kprobe's included. */
NOKPROBE_SYMBOL(on_die);

static int on_panic(struct notifier_block *block, unsigned long reason, void *message)
{
	print_all(&dumps[1]);
	return NOTIFY_DONE;
}

static struct notifier_block die_block = { .notifier_call = on_die };
static struct notifier_block panic_block = { .notifier_call = on_panic };

int kspan_box_dump_arm(void)
{
	dumps = kspan_zalloc_gently(2 * sizeof(*dumps));
	if (!dumps)
		return -ENOMEM;
	atomic_set(&has_oopsed, 0);
	printed_until = 0;
	register_die_notifier(&die_block);
	atomic_notifier_chain_register(&panic_notifier_list, &panic_block);
	return 0;
}

/* Leaving a chain waits for a grace period. */
void kspan_box_dump_disarm(void)
{
	if (!dumps)
		return;
	atomic_notifier_chain_unregister(&panic_notifier_list, &panic_block);
	unregister_die_notifier(&die_block);
	kvfree(dumps);
	dumps = NULL;
}
