// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: loader PROGRAM.o FUNCTION COMMAND
 *
 * Times FUNCTION while the shell runs COMMAND, and prints lines of "NANOSECONDS COUNT".
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <stdlib.h>

#include "session.h"

/* BPF_TRACE_FSESSION, which older headers lack. */
#define FSESSION ((enum bpf_attach_type)58)

int main(int argc, char **argv)
{
	struct bpf_object *object = argc == 4 ? bpf_object__open(argv[1]) : NULL;
	struct bpf_program *program = object ? bpf_object__next_program(object, NULL) : NULL;
	const int nr_cpus = libbpf_num_possible_cpus();
	unsigned long long *counts = calloc(nr_cpus, sizeof(*counts));

	if (!program || !counts || bpf_program__set_expected_attach_type(program, FSESSION) ||
	    bpf_program__set_attach_target(program, 0, argv[2]) || bpf_object__load(object) ||
	    bpf_link_create(bpf_program__fd(program), 0, FSESSION, NULL) < 0)
		errx(1, "cannot attach");
	if (system(argv[3]))
		errx(1, "the command failed");

	for (unsigned int ns = 0; ns < SESSION_BUCKETS; ns++) {
		bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(object, "buckets"), &ns,
				    counts);
		for (int cpu = 0; cpu < nr_cpus; cpu++)
			if (counts[cpu])
				printf("%u %llu\n", ns, counts[cpu]);
	}
	return 0;
}
