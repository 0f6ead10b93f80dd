// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../unit/seeded.h"
#include "torture.h"

struct torture_board *torture_board;

static uint64_t random_state;

void torture_open_board(void)
{
	torture_board = mmap(NULL, sizeof(*torture_board), PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	check(torture_board != MAP_FAILED, "mmap");
}

void torture_fail(const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fprintf(stderr, "# torture: %s\n", text);
	torture_board->failed = true;
	torture_board->round_over = true;
	/* An actor that is still at work would keep the modules from being unloaded. */
	while (wait(NULL) > 0)
		;
	_exit(1);
}

void torture_seed(uint64_t seed)
{
	random_state = seed;
}

uint64_t torture_below(uint64_t limit)
{
	return seeded_next(&random_state) % limit;
}

uint64_t torture_now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

void torture_pause(unsigned int most_ms)
{
	uint64_t us = torture_below(most_ms * 1000ULL);

	usleep(us >> torture_below(4));
}

pid_t torture_spawn(void (*act)(int arg), int arg)
{
	uint64_t seed = seeded_next(&random_state);
	pid_t child = fork();

	check(child >= 0, "fork");
	if (child)
		return child;
	/* A copy of a run's descriptor would keep the run alive. */
	closefrom(3);
	torture_seed(seed);
	do {
		act(arg);
	} while (!torture_board->round_over);
	_exit(0);
}

void torture_end_round(void)
{
	int status;

	torture_board->round_over = true;
	while (wait(&status) > 0)
		if (status)
			torture_fail("an actor ended with status %#x", status);
	torture_board->round_over = false;
}
