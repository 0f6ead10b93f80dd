// SPDX-License-Identifier: GPL-2.0
/* The drivers' own counts, and the timers that they hand to each other. */
#include "storm.h"

#define TIMERS		256
#define BOOKS_WORDS	(sizeof(struct torture_books) / sizeof(u64))
#define WORD_OF(member)	(offsetof(struct torture_books, member) / sizeof(u64))

/* Plain atomics, so that these cannot be wrong in the same way as kspan's own counters. */
static atomic64_t books[BOOKS_WORDS];

static struct shared_timer {
	struct kspan_timer timer;
	atomic_t taken;
	bool running;
	enum torture_driver starter;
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

struct kspan_timer *torture_get_timer(struct torture_pass *pass, enum torture_driver driver)
{
	struct shared_timer *shared = try_take(torture_roll(pass));

	if (!shared)
		return NULL;
	if (shared->running)
		torture_enter(shared->starter, TORTURE_TIMER,
			      &(struct torture_entry){ .abandoned = 1 });
	torture_enter(driver, TORTURE_TIMER, &(struct torture_entry){ .started = 1 });
	shared->running = true;
	shared->starter = driver;
	return &shared->timer;
}
EXPORT_SYMBOL_GPL(torture_get_timer);

void torture_put_timer(struct kspan_timer *timer)
{
	/* The timer before its release. Pairs with the exchange in try_take(). */
	atomic_set_release(&container_of(timer, struct shared_timer, timer)->taken, 0);
}
EXPORT_SYMBOL_GPL(torture_put_timer);

static void end_timer(unsigned int index, u64 writer, bool cancel)
{
	struct shared_timer *shared = try_take(index);
	struct kspan_timer *timer;

	if (!shared)
		return;
	timer = &shared->timer;
	if (cancel) {
		kspan_cancel(timer);
	} else {
		kspan_set_value(timer, torture_seal(timer->begin, writer, shared->starter));
		kspan_stop(timer);
	}
	if (shared->running)
		torture_enter(shared->starter, TORTURE_TIMER,
			      &(struct torture_entry){ .ended = !cancel, .cancelled = cancel });
	shared->running = false;
	torture_put_timer(timer);
}

void torture_end_timer(struct torture_pass *pass)
{
	u64 random_state = torture_roll(pass);

	end_timer(random_state, pass->writer, random_state >> 61 == 0);
}

void torture_cancel_timers(void)
{
	unsigned int i;

	for (i = 0; i < TIMERS; i++)
		end_timer(i, 0, true);
}
