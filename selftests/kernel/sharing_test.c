// SPDX-License-Identifier: GPL-2.0
/* One descriptor under fork(), dup(), threads and signals. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "client.h"
#include "guest.h"
#include "harness.h"

#define SPANS		10000
#define FIRST_VALUE	0x5a5a5a5a00000000ULL	/* like no other word in a record */
#define THREADS		4

static unsigned int *times_seen;	/* by value, and shared with children */

static int start_blocking_run(void)
{
	int run;

	reload_kspan("ring_kb=1024");
	times_seen = mmap(NULL, SPANS * sizeof(*times_seen), PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	run = start_run("kspan_test:valued", KSPAN_START_STREAM);
	check(!fcntl(run, F_SETFL, 0), "fcntl");
	return run;
}

/* Readers may share a record, but they ask for whole words, so each value reaches one of them. */
static ssize_t read_values(int fd)
{
	__u64 words[101];
	ssize_t got = read(fd, words, sizeof(words));

	for (ssize_t i = 0; i < got / 8; i++)
		if (words[i] - FIRST_VALUE < SPANS)
			__sync_add_and_fetch(&times_seen[words[i] - FIRST_VALUE], 1);
	return got;
}

static void *read_to_the_end(void *fd)
{
	ssize_t got;

	while ((got = read_values((long)fd))) {
		check(got > 0 && got % 8 == 0, "read");
		get_info((long)fd);
	}
	return NULL;
}

static void fire_all_and_stop(int run)
{
	__u64 counted = 0;

	for (int first = 0; first < SPANS; first += SPANS / 10) {
		fire("values %llu %d", FIRST_VALUE + first, SPANS / 10);
		counted += run_result(run, "valued", 0).counts.count;
	}
	counted += run_result(run, "valued", KSPAN_SNAPSHOT_STOP).counts.count;
	check(counted == SPANS, "the run's count");
}

static int count_seen_once(void)
{
	int count = 0;

	for (int i = 0; i < SPANS; i++)
		count += times_seen[i] == 1;
	return count;
}

TEST(threads_copies_and_children_get_each_span_once_between_them)
{
	int run = start_blocking_run();
	pthread_t threads[THREADS];

	if (!fork()) {
		read_to_the_end((void *)(long)run);
		_exit(0);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, read_to_the_end,
			       (void *)(long)(i % 2 ? dup(run) : run));
	fire_all_and_stop(run);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	reap();
	EXPECT_EQ(count_seen_once(), SPANS);
}

TEST(a_run_lasts_until_its_last_copy_is_closed)
{
	int run = start_blocking_run(), copy = dup(run);
	pid_t child;

	close(run);
	fire("values 0 3");
	EXPECT_EQ(run_result(copy, "valued", 0).counts.count, 3);
	child = fork();
	if (!child)
		pause();
	close(copy);
	EXPECT_TRUE(total_result("valued").site.flags & KSPAN_SITE_ON);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
	EXPECT_FALSE(total_result("valued").site.flags & KSPAN_SITE_ON);
	EXPECT_EQ(get_info(open_kspan()).stream_pid, 0);
}

static pthread_barrier_t all_ready;

static void *start_with_the_others(void *fd)
{
	struct kspan_start_req req = { .size = sizeof(req), .flags = KSPAN_START_STREAM };

	pthread_barrier_wait(&all_ready);
	return (void *)(long)try_request((long)fd, KSPAN_IOC_START, &req);
}

TEST(of_threads_that_race_to_start_a_run_one_wins)
{
	int fd, won = 0, told = 0;
	pthread_t threads[THREADS];
	void *err;

	reload_kspan("");
	fd = open_kspan();
	ASSERT_EQ(send_rule(fd, KSPAN_IOC_SELECT, "kspan_test:valued"), 0);
	pthread_barrier_init(&all_ready, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, start_with_the_others, (void *)(long)fd);
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], &err);
		won += !err;
		told += (long)err == -EALREADY;
	}
	EXPECT_EQ(won, 1);
	EXPECT_EQ(told, THREADS - 1);
}

TEST(a_descriptor_may_join_an_epoll_before_its_run_starts)
{
	struct kspan_start_req req = { .size = sizeof(req), .flags = KSPAN_START_STREAM };
	struct epoll_event event = { .events = EPOLLIN };
	int fd, epoll = epoll_create1(0);
	struct delivery got = {};

	reload_kspan("");
	fd = open_kspan();
	ASSERT_EQ(epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event), 0);
	ASSERT_EQ(send_rule(fd, KSPAN_IOC_SELECT, "kspan_test:valued"), 0);
	ASSERT_EQ(try_request(fd, KSPAN_IOC_START, &req), 0);
	drain(fd, &got, CHUNK);
	ASSERT_EQ(epoll_wait(epoll, &event, 1, 0), 0);
	fire("values 0 1");
	ASSERT_EQ(epoll_wait(epoll, &event, 1, -1), 1);
	EXPECT_EQ(event.events, EPOLLIN);
}

static volatile sig_atomic_t signals;

static void count_signal(int number)
{
	signals++;
}

static void rain_signals(int flags)
{
	const struct sigaction action = { .sa_handler = count_signal, .sa_flags = flags };
	const struct itimerval often = { { .tv_usec = 5000 }, { .tv_usec = 5000 } };

	check(!sigaction(SIGALRM, &action, NULL) && !setitimer(ITIMER_REAL, &often, NULL), "timer");
}

TEST(a_signal_interrupts_a_read_and_loses_nothing)
{
	int run = start_blocking_run();
	ssize_t got;

	rain_signals(0);
	while (read_values(run) > 0)
		;
	ASSERT_EQ(errno, EINTR);
	if (!fork()) {
		fire_all_and_stop(run);
		_exit(0);
	}
	while ((got = read_values(run)))
		ASSERT_TRUE(got > 0 || errno == EINTR);
	rain_signals(SA_RESTART);
	reap();
	EXPECT_EQ(count_seen_once(), SPANS);
}

TEST(a_signal_restarts_a_read_if_its_handler_asks)
{
	int run = start_blocking_run();

	if (!fork()) {
		await_blocked_read(getppid());
		kill(getppid(), SIGALRM);
		fire_all_and_stop(run);
		_exit(0);
	}
	rain_signals(SA_RESTART);
	read_to_the_end((void *)(long)run);
	reap();
	EXPECT_GT(signals, 0);
	EXPECT_EQ(count_seen_once(), SPANS);
}

static void kill_the_second_of_two_readers(int fd)
{
	pid_t readers[2];

	for (int i = 0; i < 2; i++) {
		readers[i] = fork();
		if (!readers[i]) {
			read_to_the_end((void *)(long)fd);
			_exit(0);
		}
		await_blocked_read(readers[i]);
	}
	for (int i = 2; i--;) {
		kill(readers[i], SIGKILL);
		check(waitpid(readers[i], NULL, 0) == readers[i], "waitpid");
	}
}

TEST(a_reader_can_be_killed_while_another_waits)
{
	kill_the_second_of_two_readers(start_blocking_run());
}

TEST(a_reader_of_debugfs_can_be_killed_while_another_waits)
{
	if (!has_debugfs())
		SKIP(return, "there is no debugfs");
	reload_kspan("");
	kill_the_second_of_two_readers(open(DEBUGFS "records", O_RDONLY));
}

TEST_HARNESS_MAIN
