// SPDX-License-Identifier: GPL-2.0
/*
 * Begins passes in the table that flight.h describes. span.c ends them.
 *
 * A key has a sequence of places, by double hashing, and takes the first that is free. The first
 * place remembers how far along any key that begins there has had to go, so a search ends soon
 * even though places are freed in any order. The table is half as large again as its stated size,
 * at which a sequence has no free place about once in 300 million starts.
 */
#include <linux/hash.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/sizes.h>

#include "clock.h"
#include "depot.h"
#include "flight.h"
#include "memory.h"
#include "site.h"
#include "span.h"
#include "tags.h"

#define MAX_TRIES	48
#define MIN_REQUESTS	16
#define MAX_REQUESTS	SZ_512K
#define USUAL_REQUESTS	SZ_64K

static_assert(MAX_REQUESTS * 3 / 2 <= KSPAN_FLIGHT_PLACE >> 2);

struct kspan_flights *kspan_flights __read_mostly;

struct kspan_timer __kspan_stopped __read_mostly;
EXPORT_SYMBOL_GPL(__kspan_stopped);

static DEFINE_PER_CPU(u32, collisions);

static unsigned int requests;		/* 0 only until the default is worked out */

static int set_requests(const char *value, const struct kernel_param *param)
{
	int err = param_set_uint_minmax(value, param, MIN_REQUESTS, MAX_REQUESTS);

	if (err)
		pr_err("requests must be a number from %d to %d\n", MIN_REQUESTS, MAX_REQUESTS);
	return err;
}

static const struct kernel_param_ops requests_ops = {
	.set = set_requests,
	.get = param_get_uint,
};
module_param_cb(requests, &requests_ops, &requests, 0400);
MODULE_PARM_DESC(requests, "Requests that can be in flight at once (65536, or fewer on small boards)");

void kspan_flights_init(void)
{
	u64 fit = div_u64((u64)totalram_pages() * PAGE_SIZE / 8,
			  sizeof(struct kspan_flight) * 3 / 2);

	requests = requests ?: clamp_t(u64, fit, MIN_REQUESTS, USUAL_REQUESTS);
}

void kspan_flights_provide(void)
{
	const u32 nr = requests + requests / 2;
	struct kspan_flights *flights;
	u32 place;

	if (kspan_flights)
		return;
	flights = kspan_zalloc_gently(struct_size(flights, places, nr));
	if (!flights) {
		pr_warn_ratelimited("no memory for requests=%u, so none has a key or a submitter; free some, and enable the sites again\n",
				    requests);
		return;
	}
	flights->nr = nr;
	flights->bytes = nr * sizeof(*flights->places);
	for (place = 0; place < nr; place++)
		flights->places[place].state = FIELD_PREP(KSPAN_FLIGHT_PLACE, place);
	/* The table before its address. Pairs with kspan_flight_table(). */
	smp_store_release(&kspan_flights, flights);
}

void kspan_flights_exit(void)
{
	kvfree(kspan_flights);
	kspan_flights = NULL;
}

/* The high half picks the first place, and the low half the step to each next one. */
static __always_inline u64 hash_of(u64 key)
{
	key *= GOLDEN_RATIO_64;
	return (key ^ key >> 32) * GOLDEN_RATIO_64;
}

static __always_inline struct kspan_flight *place_at(struct kspan_flights *flights, u64 hash,
						     u32 try)
{
	u32 at = upper_32_bits(hash) + try * lower_32_bits(hash) + try * try * GOLDEN_RATIO_32;
	struct kspan_flight *flight = &flights->places[reciprocal_scale(at, flights->nr)];

	/* Or the compiler works the address out again for each field. */
	OPTIMIZER_HIDE_VAR(flight);
	return flight;
}

/* Returns whether the place was free, and is now ours to fill. */
static __always_inline bool claim(struct kspan_flight *flight)
{
	u32 state = READ_ONCE(flight->state) & ~KSPAN_FLIGHT_PHASE;

	return likely(try_cmpxchg(&flight->state, &state, state | KSPAN_FLIGHT_FILLING));
}

/* Returns NULL if the table is full. A key that @is_sought tells its first place how far. */
static struct kspan_flight *claim_along(struct kspan_flights *flights, u64 hash, bool is_sought)
{
	struct kspan_flight *first, *flight;
	u32 try, reach;

	for (try = 0; flights && try < MAX_TRIES; try++) {
		flight = place_at(flights, hash, try);
		if (READ_ONCE(flight->state) & KSPAN_FLIGHT_PHASE || !claim(flight))
			continue;
		first = place_at(flights, hash, 0);
		reach = READ_ONCE(first->reach);
		while (is_sought && reach < try && !try_cmpxchg(&first->reach, &reach, try))
			;
		return flight;
	}
	return NULL;
}
NOKPROBE_SYMBOL(claim_along);

/*
 * A pass that is found by its ticket may go anywhere. It first tries the place for its address,
 * which is likely to be in the cache. Many can have one address, so a count parts them after that.
 */
static __always_inline struct kspan_flight *usual_place(struct kspan_flights *flights,
							const void *address)
{
	return place_at(flights, (unsigned long)address * GOLDEN_RATIO_64, 0);
}

static struct kspan_flight *claim_any(struct kspan_flights *flights, const void *address)
{
	if (flights && claim(usual_place(flights, address)))
		return usual_place(flights, address);
	return claim_along(flights,
			   hash_of((unsigned long)address + this_cpu_inc_return(collisions)),
			   false);
}
NOKPROBE_SYMBOL(claim_any);

/* A start whose plan has none of these has a short path. */
#define PLAN_SLOW (KSPAN_PLAN_STREAM | KSPAN_PLAN_STACKS | KSPAN_PLAN_NO_STARTS)

/* Fills in all but the key of a place that has been claimed. Returns an origin with its ticket. */
static __always_inline u64 take_off(struct kspan_flight *flight, struct kspan_bank __percpu *bank,
				    unsigned int plan)
{
	const u64 origin = kspan_origin_now(plan);

	flight->stack = plan & KSPAN_PLAN_STACKS ? __kspan_depot_save() : 0;
	flight->switches = upper_32_bits(origin);
	flight->cpu = origin & __KSPAN_ORIGIN_CPU;
	kspan_sign(&flight->submitter, current);
	flight->timer.handle = raw_cpu_read(bank->token);
	return (u64)(READ_ONCE(flight->state) & ~KSPAN_FLIGHT_PHASE) << 32 | __KSPAN_ORIGIN_TICKET |
	       lower_32_bits(origin);
}

/* Reads the clock only now, so that little of the start is in the span. Returns the reading. */
static __always_inline u64 go_live(struct kspan_flight *flight)
{
	const u32 state = READ_ONCE(flight->state) | KSPAN_FLIGHT_LIVE;
	const u64 begin = kspan_cycles();

	flight->timer.begin = begin;
	/* The pass before its state. Pairs with the acquire in is_live(). */
	smp_store_release(&flight->state, state);
	return begin;
}

static __always_inline bool is_live(const struct kspan_flight *flight, u32 *state)
{
	/* The state before the pass. Pairs with the release in go_live(). */
	*state = smp_load_acquire(&flight->state);
	return (*state & KSPAN_FLIGHT_PHASE) == KSPAN_FLIGHT_LIVE;
}

static __always_inline bool is_unchanged(const struct kspan_flight *flight, u32 state)
{
	/* The pass before its state again. Pairs with the exchange in claim(). */
	smp_rmb();
	return READ_ONCE(flight->state) == state;
}

/* The count of uses comes round while a task is preempted, but a beginning does not. */
static bool is_still(const struct kspan_flight *flight, const struct kspan_flight *copy)
{
	return is_unchanged(flight, copy->state) &&
	       data_race(flight->timer.begin) == copy->timer.begin;
}

static bool copy_if_live(const struct kspan_flight *flight, struct kspan_flight *copy)
{
	bool is_whole;
	u32 state;

	if (!is_live(flight, &state))
		return false;
	preempt_disable();
	is_whole = is_live(flight, &state);
	data_race(memcpy(copy, flight, sizeof(*copy)));
	copy->state = state;
	is_whole = is_whole && is_still(flight, copy);
	preempt_enable();
	return is_whole;
}

u64 __kspan_enter(struct kspan_desc *desc, u64 *origin)
{
	struct kspan_flight *flight = NULL;
	struct kspan_bank __percpu *bank;
	unsigned int plan;
	u64 begin;

	preempt_disable_notrace();
	bank = kspan_desc_bank(desc);
	plan = raw_cpu_read(bank->plan);
	if (plan & KSPAN_PLAN_PENDING) {
		flight = claim_any(kspan_flight_table(), origin);
		if (!flight)
			kspan_local_add(bank->table_full, 1);
	}
	if (flight) {
		flight->label = 0;
		flight->key_kind = KSPAN_KEY_NONE;
		*origin = take_off(flight, bank, plan & KSPAN_PLAN_STREAM);
	} else {
		*origin = kspan_origin_now(plan);
	}
	if (plan & KSPAN_PLAN_NESTED) {
		*origin |= KSPAN_ORIGIN_OF_NESTED;
		this_cpu_add(__kspan_nest_offset, __KSPAN_FRAME_BYTES);
	}
	begin = flight ? go_live(flight) : kspan_cycles();
	preempt_enable_notrace();
	return begin;
}
EXPORT_SYMBOL_GPL(__kspan_enter);
NOKPROBE_SYMBOL(__kspan_enter);

/* Such a timer has its thread where its ticket would be, and no counts of switches. */
static void start_unlisted(struct kspan_timer *timer, struct kspan_bank __percpu *bank)
{
	timer->handle = raw_cpu_read(bank->token);
	kspan_local_add(bank->table_full, 1);
	timer->origin = kspan_origin_now(KSPAN_PLAN_COUNT) | __KSPAN_ORIGIN_OWNED |
			(u64)kspan_this_thread() << __KSPAN_SLEEPS_SHIFT;
	timer->begin = kspan_cycles();
	/* The start before this count. Pairs with the exchange in begin_reset(). */
	atomic_long_inc_return(&kspan_series_of_token(raw_cpu_read(bank->token))->unlisted);
}
NOKPROBE_SYMBOL(start_unlisted);

static __always_inline void start_owned(struct kspan_timer *timer, struct kspan_flight *flight,
					struct kspan_bank __percpu *bank, unsigned int plan)
{
	flight->key = (unsigned long)timer;
	flight->label = 0;
	flight->key_kind = KSPAN_KEY_POINTER;
	timer->origin = take_off(flight, bank, plan) | __KSPAN_ORIGIN_OWNED;
	timer->handle = flight->timer.handle;
	timer->begin = go_live(flight);
}

static noinline void __kspan_start_generally(struct kspan_timer *timer,
					     struct kspan_bank __percpu *bank)
{
	struct kspan_flight *flight = claim_any(kspan_flight_table(), timer);

	if (flight)
		start_owned(timer, flight, bank, raw_cpu_read(bank->plan));
	else
		start_unlisted(timer, bank);
	preempt_enable_notrace();
}
NOKPROBE_SYMBOL(__kspan_start_generally);

/* A driver must not start a timer that kspan_find() gave it. */
static __always_inline bool is_ours(const struct kspan_flights *flights, const void *timer)
{
	return timer == &__kspan_stopped ||
	       (flights && (size_t)(timer - (void *)flights->places) < flights->bytes);
}

void __kspan_start(struct kspan_timer *timer, struct kspan_desc *desc)
{
	struct kspan_flights *flights = kspan_flight_table();
	struct kspan_bank __percpu *bank;

	preempt_disable_notrace();
	bank = kspan_desc_bank(desc);
	if (likely(bank != kspan_bank_sink) && likely(!is_ours(flights, timer))) {
		struct kspan_flight *flight = flights ? usual_place(flights, timer) : NULL;

		kspan_local_add(bank->started, 1);
		if (unlikely(!flights || raw_cpu_read(bank->plan) & PLAN_SLOW || !claim(flight)))
			return __kspan_start_generally(timer, bank);
		start_owned(timer, flight, bank, KSPAN_PLAN_COUNT);
	}
	preempt_enable_notrace();
}
EXPORT_SYMBOL_GPL(__kspan_start);
NOKPROBE_SYMBOL(__kspan_start);

static __always_inline bool has_key(const struct kspan_flight *flight, u64 key, u32 label)
{
	u32 state;

	return is_live(flight, &state) && data_race(flight->key) == key &&
	       data_race(flight->label) == label && is_unchanged(flight, state);
}

struct kspan_flight *kspan_flight_search(u64 key, u32 label)
{
	struct kspan_flights *flights = kspan_flight_table();
	const u64 hash = hash_of(key + label);
	u32 try, reach = flights ? READ_ONCE(place_at(flights, hash, 0)->reach) : 0;

	for (try = 0; flights && try <= reach; try++)
		if (has_key(place_at(flights, hash, try), key, label))
			return place_at(flights, hash, try);
	return NULL;
}
NOKPROBE_SYMBOL(kspan_flight_search);

static __always_inline struct kspan_timer *start_keyed(struct kspan_flight *flight,
						       struct kspan_bank __percpu *bank, u64 key,
						       bool is_pointer, unsigned int plan)
{
	kspan_local_add(bank->started, 1);
	flight->key = key;
	flight->label = raw_cpu_read(bank->label);
	flight->key_kind = is_pointer ? KSPAN_KEY_POINTER : KSPAN_KEY_NUMBER;
	flight->timer.origin = take_off(flight, bank, plan) | __KSPAN_ORIGIN_OWNED;
	go_live(flight);
	preempt_enable_notrace();
	return &flight->timer;
}

/* The place's state makes the ticket, since a late end of an earlier pass can clear the origin. */
static __always_inline void abandon(struct kspan_flight *flight)
{
	const u64 ticket = (u64)READ_ONCE(flight->state) << 32 | __KSPAN_ORIGIN_TICKET;

	WRITE_ONCE(flight->timer.origin, 0);
	__kspan_drop(data_race(flight->timer.handle), ticket | __KSPAN_ORIGIN_OWNED,
		     data_race(flight->timer.begin), false);
}

static noinline struct kspan_timer *__kspan_start_key_generally(struct kspan_bank __percpu *bank,
								u64 key, bool is_pointer)
{
	struct kspan_flights *flights = kspan_flight_table();
	const u32 label = raw_cpu_read(bank->label), plan = raw_cpu_read(bank->plan);
	struct kspan_flight *flight = kspan_flight_search(key, label);

	if (flight)
		abandon(flight);
	if (!(plan & KSPAN_PLAN_NO_STARTS)) {
		flight = claim_along(flights, hash_of(key + label), true);
		if (flight)
			return start_keyed(flight, bank, key, is_pointer, plan);
		kspan_local_add(bank->table_full, 1);
	}
	preempt_enable_notrace();
	return &__kspan_stopped;
}
NOKPROBE_SYMBOL(__kspan_start_key_generally);

struct kspan_timer *__kspan_start_key(struct kspan_desc *desc, u64 key, bool is_pointer)
{
	struct kspan_flights *flights = kspan_flight_table();
	struct kspan_bank __percpu *bank;
	struct kspan_flight *first;

	preempt_disable_notrace();
	bank = kspan_desc_bank(desc);
	if (unlikely(bank == kspan_bank_sink)) {
		preempt_enable_notrace();
		return &__kspan_stopped;
	}
	if (unlikely(!flights || raw_cpu_read(bank->plan) & PLAN_SLOW))
		return __kspan_start_key_generally(bank, key, is_pointer);

	/* If its first place is free and no key has gone on from there, this one is not running. */
	first = place_at(flights, hash_of(key + raw_cpu_read(bank->label)), 0);
	if (unlikely(READ_ONCE(first->reach) || !claim(first)))
		return __kspan_start_key_generally(bank, key, is_pointer);
	return start_keyed(first, bank, key, is_pointer, KSPAN_PLAN_COUNT);
}
EXPORT_SYMBOL_GPL(__kspan_start_key);
NOKPROBE_SYMBOL(__kspan_start_key);

static noinline struct kspan_timer *find_further(const struct kspan_desc *finder, u64 key)
{
	struct kspan_flight *flight = kspan_flight_search(key, finder->stamp);
	struct kspan_bank __percpu *bank;

	if (flight)
		return &flight->timer;
	preempt_disable_notrace();
	bank = kspan_series_bank(kspan_series_of_token(READ_ONCE(finder->token)));
	if (bank != kspan_bank_sink)
		kspan_local_add(bank->not_found, 1);
	preempt_enable_notrace();
	return &__kspan_stopped;
}
NOKPROBE_SYMBOL(find_further);

struct kspan_timer *__kspan_find(const struct kspan_desc *finder, u64 key)
{
	struct kspan_flights *flights = kspan_flight_table();
	const u32 label = finder->stamp;
	struct kspan_flight *first;

	if (unlikely(!flights))
		return find_further(finder, key);
	first = place_at(flights, hash_of(key + label), 0);
	return likely(has_key(first, key, label)) ? &first->timer : find_further(finder, key);
}
EXPORT_SYMBOL_GPL(__kspan_find);
NOKPROBE_SYMBOL(__kspan_find);

void kspan_flights_visit_tags(void (*visit)(u32 id))
{
	struct kspan_flight flight;
	u32 place;

	kspan_for_each_flight(place, &flight)
		visit(kspan_handle_tags(flight.timer.handle));
}

/* A beginning that lies in the future is from before a suspend that restarted the counter. */
static bool is_forgotten(const struct kspan_flight *flight, const struct kspan_series *series)
{
	return series->is_forgetting &&
	       flight->timer.begin - series->forgot_at > kspan_cycles() - series->forgot_at;
}

void kspan_flights_forget(void)
{
	struct kspan_flight flight;
	u32 place;

	/* A scope always ends, and then needs its place to finish its origin. */
	kspan_for_each_flight(place, &flight) {
		struct kspan_series *series = kspan_series_of_token(flight.timer.handle);
		bool is_counted = series && series->live;

		if (flight.key_kind == KSPAN_KEY_NONE ||
		    (is_counted && !is_forgotten(&flight, series)))
			continue;
		preempt_disable();
		if (is_still(&kspan_flights->places[place], &flight) &&
		    kspan_flight_free(&kspan_flights->places[place], flight.state) && is_counted)
			series->in_flight--;
		preempt_enable();
	}
}

bool kspan_flight_copy(u32 place, struct kspan_flight *copy)
{
	return copy_if_live(&kspan_flights->places[place], copy);
}

void kspan_flight_key(const struct kspan_flight *flight, char text[KSPAN_TAG_BYTES])
{
	if (flight->key_kind == KSPAN_KEY_NUMBER)
		snprintf(text, KSPAN_TAG_BYTES, "%lld", flight->key);
	else if (flight->key_kind == KSPAN_KEY_POINTER)
		snprintf(text, KSPAN_TAG_BYTES, "%p", (void *)(unsigned long)flight->key);
	else
		*text = '\0';
}

bool kspan_flight_next(u32 *place, struct kspan_flight *copy)
{
	for (; kspan_flights && *place < kspan_flights->nr; ++*place) {
		if (!(*place % SZ_1K))
			cond_resched();
		if (kspan_flight_copy(*place, copy))
			return true;
	}
	return false;
}
