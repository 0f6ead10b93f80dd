/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of torture_test. Each actor is a process, and any of them can fail the test. */
#ifndef KSPAN_SELFTESTS_TORTURE_H
#define KSPAN_SELFTESTS_TORTURE_H

#include <stdatomic.h>
#include <stdint.h>
#include <sys/types.h>

#include "../modules/torture/contract.h"
#include "client.h"

#define TORTURE_CPUS 4

/* So few that the table is soon full. */
#define TORTURE_COMBINATIONS 256

/* In memory that all the actors share. */
struct torture_board {
	atomic_bool round_over;
	atomic_bool failed;
	atomic_ullong switches, resets, loads, hotplugs;
	atomic_ullong runs, streams, kills;
	atomic_ullong delivered_in[TORTURE_CONTEXTS], lost, filtered, with_stacks, tagged;
	atomic_ullong kept, lapped;	/* records of the flight recorder, and its snapshots */
};

extern struct torture_board *torture_board;

/* torture_cast.c: processes, chance and time. */

void torture_open_board(void);

/* Says why, ends the round, and exits. */
_Noreturn void torture_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

void torture_seed(uint64_t seed);
uint64_t torture_below(uint64_t limit);
uint64_t torture_now_ms(void);

/* As often brief as long. */
void torture_pause(unsigned int most_ms);

/* Starts a process that calls @act, at least once, until the round is over. */
pid_t torture_spawn(void (*act)(int arg), int arg);

/* Ends the round, and waits for every actor. */
void torture_end_round(void);

/* torture_actors.c: all that disturbs kspan, except readers. */

extern const char *const torture_modules[TORTURE_DRIVERS];
extern const char *const torture_labels[TORTURE_FORMS];

int torture_load(const char *name, const char *params);
void torture_set_online(int cpu, bool online);
void torture_start_cpus(void);

void torture_fire(int cpu);
void torture_switch(int unused);
void torture_reload(int driver);
void torture_hotplug(int unused);
void torture_unplug_once(int within_ms);

/* torture_ledger.c: what one descriptor has been told. */

struct torture_account {
	enum torture_driver driver;
	enum torture_form form;
	bool announced;			/* in the stream */
	struct kspan_counts counts;	/* over all CPUs and snapshots */
	__u64 in_flight;
	__u64 delivered;
	__u64 delivered_sum;
};

struct torture_ledger {
	struct torture_account **by_id;	/* with gaps */
	size_t ids;
};

struct torture_account *torture_open_account(struct torture_ledger *ledger,
					     const struct kspan_site_rec *site);

/* Adds a snapshot, and checks all that must hold at any cut. */
void torture_take_snapshot(struct torture_ledger *ledger, int fd, __u32 kind, __u32 flags);
void torture_free_ledger(struct torture_ledger *ledger);

void torture_expect(const struct torture_account *account, const char *what, __u64 got,
		    __u64 expected);

/* torture_reader.c: runs, whose every record is checked. */

/* One of any kind, to its end or to a SIGKILL. */
void torture_read(int streams);

/* One with no filter, to the end of the round. */
void torture_read_all(int unused);

/* Switches the flight recorder on for a while, and checks its snapshots. */
void torture_read_flight(int unused);

/* With a loss, with a filter and with stacks. */
bool torture_has_streamed_every_way(void);

/* torture_memory.c */

struct torture_memory {
	long long kspan_bytes;
	long long percpu_kib;
	long long vmalloc_kib;
	long long kmalloc_kib;
};

struct torture_memory torture_measure_memory(void);
void torture_expect_memory(const struct torture_memory *before);

#endif /* KSPAN_SELFTESTS_TORTURE_H */
