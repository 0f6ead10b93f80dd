// SPDX-License-Identifier: GPL-2.0
/*
 * Everything at once, in rounds. After each, with nothing firing, kspan's books
 * must equal the drivers' own. KSPAN_SEED fixes each actor's choices, though not
 * how they interleave. It lasts for KSPAN_TORTURE_SECONDS, and then until it has
 * audited KSPAN_TORTURE_SPANS. selftests/torture runs it with no time limit.
 */
#include <fcntl.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

#include "../unit/seeded.h"
#include "guest.h"
#include "harness.h"
#include "torture.h"

#define DEFAULT_SECONDS	60
#define DEFAULT_SPANS	10000000
#define ROUND_MS	10000
#define CALM_INTERRUPTS	2000
#define REPORT_MS	60000
#define LATE_CPU	(TORTURE_CPUS - 1)

/* The harness wants a limit. Whoever runs the program sets the real one. */
#define LIMIT_SECONDS	(20 * 24 * 3600)

/* One run that is open throughout, on the drivers that are always on. */
struct auditor {
	int fd;
	struct torture_ledger ledger;
	struct torture_books books;
	int contexts;
	__u64 spans;
};

static __u64 setting(const char *name, __u64 otherwise)
{
	const char *text = getenv(name);
	char *end;
	__u64 value;

	if (!text)
		return otherwise;
	value = strtoull(text, &end, 10);
	if (end == text || *end)
		torture_fail("%s must be a whole number, not '%s'", name, text);
	return value;
}

static void start_auditor(struct auditor *auditor)
{
	struct kspan_start_req start = { .size = sizeof(start) };

	*auditor = (struct auditor){ .fd = open_kspan() };
	for (int driver = 0; driver < TORTURE_FLICKER; driver++) {
		char lines[64];

		/* A run with no stream has no log sites, so their totals stand in. */
		snprintf(lines, sizeof(lines), "%s:log *", torture_modules[driver]);
		check(!send_rule(auditor->fd, KSPAN_IOC_ENABLE, lines), "ENABLE");
		check(!send_rule(auditor->fd, KSPAN_IOC_SELECT, torture_modules[driver]), "SELECT");
	}
	check(!ioctl(auditor->fd, KSPAN_IOC_START, &start), "START");
}

static void compare(const struct torture_account *account, const struct torture_entry *own)
{
	const struct kspan_counts *counts = &account->counts;

	torture_expect(account, "count + invalid", counts->count + counts->invalid, own->ended);
	torture_expect(account, "started", counts->started, own->started);
	torture_expect(account, "cancelled", counts->cancelled, own->cancelled);
	torture_expect(account, "abandoned", counts->abandoned, own->abandoned);
	if (!counts->invalid)
		torture_expect(account, "laps", counts->laps, own->laps);
	if (account->form == TORTURE_BETWEEN || account->form == TORTURE_FIXED) {
		torture_expect(account, "invalid", counts->invalid, own->backward);
		torture_expect(account, "the sum", counts->sum_low, own->sum);
	}
}

/* A driver that has yet to be loaded has no sites, and has counted nothing. */
static struct torture_account find_account(const struct torture_ledger *ledger,
					   enum torture_driver driver, enum torture_form form)
{
	for (size_t id = 0; id < ledger->ids; id++) {
		const struct torture_account *account = ledger->by_id[id];

		if (account && account->driver == driver && account->form == form)
			return *account;
	}
	return (struct torture_account){ .driver = driver, .form = form };
}

static void read_books(struct auditor *auditor)
{
	int storm = open("/dev/torture_storm", O_RDONLY);

	auditor->contexts = ioctl(storm, TORTURE_IOC_BOOKS, &auditor->books);
	check(auditor->contexts > 0, "BOOKS");
	close(storm);
}

static void audit(struct auditor *auditor)
{
	struct torture_ledger totals = {};

	read_books(auditor);
	torture_take_snapshot(&auditor->ledger, auditor->fd, KSPAN_SNAPSHOT_OF_RUN, 0);
	torture_take_snapshot(&totals, auditor->fd, KSPAN_SNAPSHOT_OF_TOTALS, 0);

	auditor->spans = 0;
	for (int driver = 0; driver < TORTURE_FLICKER; driver++) {
		const struct torture_entry *own = auditor->books.of[driver];

		for (int form = 0; form < TORTURE_FORMS; form++) {
			bool is_log = form == TORTURE_LOG;
			struct torture_account account =
				find_account(is_log ? &totals : &auditor->ledger, driver, form);

			compare(&account, &own[form]);
			auditor->spans += is_log ? 0 : account.counts.count;
		}
	}
	torture_free_ledger(&totals);
}

/*
 * A race between nested writers needs an interrupt to land on one of a few
 * instructions. Here nearly all the time goes to writing, so that many do.
 */
static void play_calm_round(struct auditor *auditor)
{
	const __u64 *interrupts = &auditor->books.passes_in[KSPAN_CONTEXT_HARDIRQ];
	__u64 enough = *interrupts + CALM_INTERRUPTS;

	torture_spawn(torture_read_all, 0);
	torture_spawn(torture_fire, 0);
	while (*interrupts < enough && !torture_board->round_over) {
		usleep(250000);
		read_books(auditor);
	}
	torture_end_round();
	audit(auditor);
}

static void play_wild_round(struct auditor *auditor)
{
	uint64_t until = torture_now_ms() + ROUND_MS;

	for (int cpu = 0; cpu < TORTURE_CPUS; cpu++)
		torture_spawn(torture_fire, cpu);
	torture_spawn(torture_read, true);
	torture_spawn(torture_read, false);
	torture_spawn(torture_read_flight, 0);
	torture_spawn(torture_switch, 0);
	torture_spawn(torture_reload, TORTURE_VISITOR);
	torture_spawn(torture_reload, TORTURE_FLICKER);
	/* Such an emulator can deadlock if a CPU comes up among the other actors. */
	if (getenv("KSPAN_VM_STARTS_CPUS_WHEN_IDLE"))
		torture_spawn(torture_unplug_once, ROUND_MS);
	else
		torture_spawn(torture_hotplug, 0);
	while (torture_now_ms() < until && !torture_board->round_over) {
		torture_pause(2000);
		torture_take_snapshot(&auditor->ledger, auditor->fd, KSPAN_SNAPSHOT_OF_RUN, 0);
	}
	torture_end_round();
	audit(auditor);
	torture_start_cpus();
}

/* A pass would mean little if chance had left one of these out. */
static bool has_tried_everything(const struct auditor *auditor)
{
	const struct torture_board *board = torture_board;

	for (int context = 0; context < auditor->contexts; context++)
		if (!board->delivered_in[context])
			return false;
	return board->kills && board->tagged && board->lapped && torture_has_streamed_every_way();
}

static void report(const struct auditor *auditor, uint64_t ms)
{
	const struct torture_board *board = torture_board;
	const __u64 *passes = auditor->books.passes_in;

	fprintf(stderr, "# %llu s: %llu spans audited, from passes in task %llu, softirq %llu, hardirq %llu, NMI %llu\n",
		ms / 1000ULL, auditor->spans, passes[0], passes[1], passes[2], passes[3]);
	fprintf(stderr, "#   %llu switches, %llu resets, %llu loads, %llu CPUs down and up, %llu runs, %llu kills\n",
		board->switches, board->resets, board->loads, board->hotplugs, board->runs,
		board->kills);
	fprintf(stderr, "#   %llu streams (%llu with stacks): %llu records checked (%llu with tags), %llu lost, %llu filtered\n",
		board->streams, board->with_stacks,
		board->delivered_in[0] + board->delivered_in[1] + board->delivered_in[2] +
		board->delivered_in[3], board->tagged, board->lost, board->filtered);
	fprintf(stderr, "#   %llu records of the flight recorder checked, in snapshots of which %llu had lapped\n",
		board->kept, board->lapped);
}

static void play(struct auditor *auditor)
{
	__u64 least_ms = 1000 * setting("KSPAN_TORTURE_SECONDS", DEFAULT_SECONDS);
	__u64 least_spans = setting("KSPAN_TORTURE_SPANS", DEFAULT_SPANS);
	uint64_t began = torture_now_ms(), reported = 0, ms;
	bool done;

	do {
		play_calm_round(auditor);
		play_wild_round(auditor);
		ms = torture_now_ms() - began;
		done = ms >= least_ms && auditor->spans >= least_spans &&
		       has_tried_everything(auditor);
		if (done || ms - reported >= REPORT_MS) {
			report(auditor, ms);
			reported = ms;
		}
	} while (!done);
}

static int load_storm(void)
{
	return torture_load("torture_storm", getenv("KSPAN_VM_MISSES_PATCHES") ? "reads_keys" : "");
}

static void forget_everything(void)
{
	int fd = open_kspan();

	check(!unload_module("torture_storm"), "unload torture_storm");
	check(!send_rule(fd, KSPAN_IOC_DISABLE, NULL), "DISABLE");
	check(!send_rule(fd, KSPAN_IOC_RESET, NULL), "RESET");
	close(fd);
}

/* The kernel keeps some memory that it has once used, so only growth past this is a leak. */
static void use_every_site_once(void)
{
	int fd = open_kspan();

	check(!send_rule(fd, KSPAN_IOC_ENABLE, NULL), "ENABLE");
	check(!load_storm(), "load torture_storm");
	for (int driver = 0; driver < TORTURE_DRIVERS; driver++)
		check(!torture_load(torture_modules[driver], ""), torture_modules[driver]);
	for (int driver = 0; driver < TORTURE_DRIVERS; driver++)
		check(!unload_module(torture_modules[driver]), torture_modules[driver]);
	close(fd);
	forget_everything();
}

/* A CPU that came up after the boot may have none, and then refuses any setting. */
static bool has_fair_server(const char *runtime_path)
{
	FILE *file = fopen(runtime_path, "re");
	bool has_runtime = file && fgetc(file) != '0';

	if (file)
		fclose(file);
	return has_runtime;
}

/*
 * If the guest stalls while a CPU goes down, Linux 6.12 can start this server there,
 * and then warns that the CPU is not empty. It does so with no kspan loaded too.
 */
static void __attribute__((constructor)) stop_fair_servers(void)
{
	char path[64];
	cpu_set_t all;

	check(!sched_getaffinity(0, sizeof(all), &all), "get the affinity");
	for (int cpu = 1; cpu < TORTURE_CPUS; cpu++) {
		snprintf(path, sizeof(path), "/sys/kernel/debug/sched/fair_server/cpu%d/runtime",
			 cpu);
		if (!has_fair_server(path))
			continue;
		/* It also warns if asked to stop the server of an idle CPU. */
		pin_to(cpu);
		write_file(path, "0");
	}
	check(!sched_setaffinity(0, sizeof(all), &all), "restore the affinity");
}

TEST(a_cpu_that_comes_and_goes_loses_no_span)
{
	struct delivery got = {};
	struct result result;
	int run;

	torture_set_online(LATE_CPU, false);
	reload_kspan("");
	run = start_run("kspan_test:between", KSPAN_START_STREAM);
	for (int length = 1; length <= 3; length++) {
		torture_set_online(LATE_CPU, true);
		pin_to(LATE_CPU);
		fire("between %d 1000", length);
		pin_to(0);
		torture_set_online(LATE_CPU, false);
	}
	result = stop_and_drain(run, "between", &got);
	torture_set_online(LATE_CPU, true);

	EXPECT_EQ(result.counts.count, 3000);
	EXPECT_EQ(result.counts.sum_low, 6000);
	ASSERT_EQ(got.spans, 3000);
	got.spans = 0;
	for_each_record(record, got.records, got.bytes) {
		const struct kspan_span_rec *span = (const void *)record;

		if (record->type != KSPAN_REC_SPAN)
			continue;
		ASSERT_EQ(span->writer.cpu, LATE_CPU);
		ASSERT_EQ(span->cycles, 1 + got.spans++ / 1000);
	}
}

TEST(a_span_on_a_dying_cpu_does_not_keep_the_stream_from_closing)
{
	struct epoll_event event = { .events = EPOLLIN };
	int waiter = epoll_create1(0), run;
	struct delivery got = {};

	reload_kspan("");
	ASSERT_EQ(torture_load("torture_dying", ""), 0);
	run = start_run("torture_dying", KSPAN_START_STREAM);
	/* A ring's first record wakes the reader, if one is waiting. */
	ASSERT_EQ(epoll_ctl(waiter, EPOLL_CTL_ADD, run, &event), 0);
	torture_set_online(LATE_CPU, false);
	EXPECT_EQ(epoll_wait(waiter, &event, 1, -1), 1);
	EXPECT_EQ(stop_and_drain(run, "dying", &got).counts.count, 1);
	EXPECT_EQ(got.spans, 1);
	close(run);
	EXPECT_EQ(unload_module("torture_dying"), 0);
	torture_set_online(LATE_CPU, true);
}

FIXTURE(torture) {
	struct auditor auditor;
};

FIXTURE_SETUP(torture)
{
	torture_open_board();
	torture_seed(seeded_start());
	fprintf(stderr, "# KSPAN_SEED=%llu\n", (__u64)seeded_start());
}

FIXTURE_TEARDOWN(torture)
{
}

TEST_F_TIMEOUT(torture, the_books_balance_no_record_is_torn_and_memory_returns, LIMIT_SECONDS)
{
	struct torture_memory before;
	char parameters[32];

	sprintf(parameters, "combinations=%d", TORTURE_COMBINATIONS);
	/* It has an NMI handler of its own. */
	check(!unload_module("kspan_test") || errno == ENOENT, "unload kspan_test");
	check(!unload_module("kspan") || errno == ENOENT, "unload kspan");
	torture_set_online(LATE_CPU, false);
	ASSERT_EQ(load_module("kmod/kspan.ko", parameters), 0);
	use_every_site_once();
	before = torture_measure_memory();
	ASSERT_EQ(before.kspan_bytes, 0);

	start_auditor(&self->auditor);
	ASSERT_EQ(load_storm(), 0);
	ASSERT_EQ(torture_load(torture_modules[TORTURE_RESIDENT], ""), 0);
	play(&self->auditor);
	ASSERT_EQ(unload_module(torture_modules[TORTURE_RESIDENT]), 0);
	audit(&self->auditor);

	close(self->auditor.fd);
	torture_free_ledger(&self->auditor.ledger);
	forget_everything();
	torture_expect_memory(&before);
	EXPECT_FALSE(torture_board->failed);
}

TEST_HARNESS_MAIN
