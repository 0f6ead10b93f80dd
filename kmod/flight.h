/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of passes in flight. It is allocated beforehand, and used with no lock in any context.
 *
 * Each request has a place here from its start to its end, as has a scope while somebody wants it
 * listed. The place says who began the pass, and holds a keyed request's timer. A timer's origin
 * has a ticket for its place in the top bits, and only the first end that shows it is counted. So
 * nothing here points into a driver, and a timer that is copied, freed or never zeroed is harmless.
 */
#ifndef KSPAN_KMOD_FLIGHT_H
#define KSPAN_KMOD_FLIGHT_H

#include <kspan.h>
#include <linux/bitfield.h>

#include "writer.h"

/* A place's state. Its ticket is the same but for the phase, in the top half of an origin. */
#define KSPAN_FLIGHT_PHASE	GENMASK(1, 0)
#define KSPAN_FLIGHT_PLACE	GENMASK(21, 2)	/* its own number */
#define KSPAN_FLIGHT_USE	BIT(22)		/* from here up, a count of its uses */

#define KSPAN_TICKET (GENMASK_ULL(63, __KSPAN_SLEEPS_SHIFT) | __KSPAN_ORIGIN_TICKET)

static_assert(__KSPAN_SLEEPS_SHIFT == 32 + 2);

enum kspan_flight_phase {
	KSPAN_FLIGHT_FREE,
	KSPAN_FLIGHT_FILLING,
	KSPAN_FLIGHT_LIVE = 3,
};

enum kspan_key_kind {
	KSPAN_KEY_NONE,			/* a scope */
	KSPAN_KEY_NUMBER,
	KSPAN_KEY_POINTER,		/* an owned timer's key is its address */
};

/* Whoever does not own the pass reads the state before and after the rest. */
struct kspan_flight {
	u32 state;
	u32 reach;			/* the most tries of any key that begins here */
	u64 key;
	u32 label;			/* a keyed request's; or 0 */
	u32 stack;			/* from depot.h; or 0 */
	u32 switches;			/* the origin's top half, which the ticket took */
	u16 cpu;
	u8 key_kind;			/* enum kspan_key_kind */
	struct kspan_signature submitter;
	struct kspan_timer timer;	/* unless keyed, only its handle and beginning */
};

struct kspan_flights {
	u32 nr;
	u32 bytes;			/* of them all */
	struct kspan_flight places[];
};

extern struct kspan_flights *kspan_flights;	/* or NULL */

static __always_inline struct kspan_flights *kspan_flight_table(void)
{
	/* The address orders what we read through it. Pairs with kspan_flights_provide(). */
	return READ_ONCE(kspan_flights);
}

/* The state of a ticket's place for as long as the ticket is good. */
static __always_inline u32 kspan_ticket_state(u64 origin)
{
	return upper_32_bits(origin) | KSPAN_FLIGHT_LIVE;
}

/* Returns the place that an origin's ticket is still good for, or NULL. */
static __always_inline struct kspan_flight *kspan_flight_of(u64 origin)
{
	struct kspan_flights *flights = kspan_flight_table();
	u32 place = FIELD_GET(KSPAN_FLIGHT_PLACE, kspan_ticket_state(origin));
	struct kspan_flight *flight;

	if (unlikely(!flights || place >= flights->nr))
		return NULL;
	flight = &flights->places[place];
	OPTIMIZER_HIDE_VAR(flight);
	return likely(READ_ONCE(flight->state) == kspan_ticket_state(origin)) ? flight : NULL;
}

/* Frees a place that was live in @state. Returns false if somebody else has. */
static __always_inline bool kspan_flight_free(struct kspan_flight *flight, u32 state)
{
	return try_cmpxchg(&flight->state, &state, state + KSPAN_FLIGHT_USE - KSPAN_FLIGHT_LIVE);
}

static __always_inline void kspan_flight_retag(u64 handle, u64 origin)
{
	struct kspan_flight *flight = kspan_flight_of(origin);

	if (flight && (u32)data_race(flight->timer.handle) == (u32)handle)
		WRITE_ONCE(flight->timer.handle, handle);
}

/* Context: Any. Returns the place of a keyed request, or NULL. */
struct kspan_flight *kspan_flight_search(u64 key, u32 label);

/* Context: Any. Copies the pass at a place that exists, whole. Returns false if there is none. */
bool kspan_flight_copy(u32 place, struct kspan_flight *copy);

/* Context: Any. Writes a number, a pointer as %p hides it, or "" for a scope. */
void kspan_flight_key(const struct kspan_flight *flight, char text[KSPAN_TAG_BYTES]);

void kspan_flights_init(void);
void kspan_flights_exit(void);

/* The rest need kspan_lock. Without the table, every request is counted as having found it full. */
void kspan_flights_provide(void);

/* Copies the first live pass from @place on, whole, and delays none. Returns false at the end. */
bool kspan_flight_next(u32 *place, struct kspan_flight *copy);

#define kspan_for_each_flight(place, copy) for (place = 0; kspan_flight_next(&place, copy); place++)

/* Calls @visit with the tags of each pass in the table. */
void kspan_flights_visit_tags(void (*visit)(u32 id));

/*
 * Frees the places of the requests that began before a reset that is under way, or whose series
 * has no banks. The caller must cut before anybody reads a series' in_flight.
 */
void kspan_flights_forget(void);

#endif /* KSPAN_KMOD_FLIGHT_H */
