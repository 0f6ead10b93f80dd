// SPDX-License-Identifier: GPL-2.0
/* A program, not a module: an emulator cannot say what a fence costs. */
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

#define PAIRS	1000000
#define ROUNDS	20

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

static double least_ns_per_pair(bool ordered)
{
	double least = 0;

	for (int round = 0; round < ROUNDS; round++) {
		double begin = now_ns(), ns;

		for (int i = 0; ordered && i < PAIRS; i++)
			asm volatile("lfence; rdtsc; lfence; rdtsc" : : : "rax", "rdx");
		for (int i = 0; !ordered && i < PAIRS; i++)
			asm volatile("rdtsc; rdtsc" : : : "rax", "rdx");
		ns = (now_ns() - begin) / PAIRS;
		least = !round || ns < least ? ns : least;
	}
	return least;
}

int main(void)
{
	printf("  ordered     %5.1f\n", least_ns_per_pair(true));
	printf("  clock=fast  %5.1f\n", least_ns_per_pair(false));
	return 0;
}
