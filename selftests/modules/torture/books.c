// SPDX-License-Identifier: GPL-2.0
/* The drivers' own counts, and the timers that they hand to each other. */
#include "storm.h"

#define TIMERS		256
#define BOOKS_WORDS	(sizeof(struct torture_books) / sizeof(u64))
#define WORD_OF(member)	(offsetof(struct torture_books, member) / sizeof(u64))

/* Plain atomics, so that these cannot be wrong in the same way as kspan's own counters. */
static atomic64_t books[BOOKS_WORDS];

/* Its index is a key too. */
static struct shared_timer {
	struct kspan_timer timer;
	atomic_t taken;
	struct request {
		bool running;
		enum torture_driver starter;
		u64 submitter;
	} owned, keyed;
} timers[TIMERS];

void torture_enter(enum torture_driver driver, enum torture_form form,
		   const struct torture_entry *entry)
{
	atomic64_t *to = &books[WORD_OF(of[driver][form])];
	const u64 *from = (const u64 *)entry;
	size_t i;

	for (i = 0; i < sizeof(*entry) / sizeof(u64); i++)
		if (from[i])
			atomic64_add(from[i], &to[i]);
}
EXPORT_SYMBOL_GPL(torture_enter);

void torture_count_pass(enum kspan_context context)
{
	atomic64_inc(&books[WORD_OF(passes_in[context])]);
}

void torture_read_books(struct torture_books *to)
{
	size_t i;

	for (i = 0; i < BOOKS_WORDS; i++)
		((u64 *)to)[i] = atomic64_read(&books[i]);
}

/* An NMI cannot wait for the holder. */
static struct shared_timer *try_take(unsigned int index)
{
	struct shared_timer *shared = &timers[index % TIMERS];

	return atomic_xchg(&shared->taken, 1) ? NULL : shared;
}

static void put(struct shared_timer *shared)
{
	/* The timer before its release. Pairs with the exchange in try_take(). */
	atomic_set_release(&shared->taken, 0);
}

static struct request *request_of(struct shared_timer *shared, enum torture_form form)
{
	return form == TORTURE_KEYED ? &shared->keyed : &shared->owned;
}

void torture_start(struct torture_pass *pass, enum torture_driver driver, enum torture_form form,
		   bool (*start)(struct kspan_timer *timer, unsigned int key))
{
	struct shared_timer *shared = try_take(torture_roll(pass));
	struct request *request;
	bool has_started;

	if (!shared)
		return;
	request = request_of(shared, form);
	has_started = start(&shared->timer, shared - timers);
	/* A keyed site that is off may still end the earlier pass. */
	if (request->running && (has_started || !kspan_find(shared - timers, "keyed")->origin)) {
		torture_enter(request->starter, form, &(struct torture_entry){ .abandoned = 1 });
		request->running = false;
	}
	if (has_started) {
		torture_enter(driver, form, &(struct torture_entry){ .started = 1 });
		*request = (struct request){ true, driver, pass->writer };
	}
	put(shared);
}
EXPORT_SYMBOL_GPL(torture_start);

static void end_timer(unsigned int index, enum torture_form form, u64 writer, bool cancel)
{
	struct shared_timer *shared = try_take(index);
	struct kspan_timer *timer;
	struct request *request;

	if (!shared)
		return;
	request = request_of(shared, form);
	timer = form == TORTURE_KEYED ? kspan_find(shared - timers, "keyed") : &shared->timer;
	if (cancel) {
		kspan_cancel(timer);
	} else {
		u64 writers = writer + torture_mix(request->submitter);

		kspan_set_value(timer, torture_seal(timer->begin, writers, request->starter));
		kspan_stop(timer);
	}
	if (request->running)
		torture_enter(request->starter, form,
			      &(struct torture_entry){ .ended = !cancel, .cancelled = cancel });
	request->running = false;
	put(shared);
}

void torture_end_timer(struct torture_pass *pass)
{
	u64 random_state = torture_roll(pass);

	end_timer(random_state, random_state >> 60 & 1 ? TORTURE_KEYED : TORTURE_TIMER,
		  pass->writer, random_state >> 61 == 0);
}

void torture_cancel_timers(void)
{
	unsigned int i;

	for (i = 0; i < TIMERS; i++) {
		end_timer(i, TORTURE_TIMER, 0, true);
		end_timer(i, TORTURE_KEYED, 0, true);
	}
}
