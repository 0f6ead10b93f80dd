// SPDX-License-Identifier: GPL-2.0
#include "source/bpf/context.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "source/bpf.h"

/* Loading is the one sure test: capabilities, a security module or seccomp can each refuse it. */
static int load_a_tracing_program(void)
{
	static const struct bpf_insn program[] = {
		{ .code = BPF_ALU64 | BPF_MOV, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	int fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, "GPL", program, 2, NULL);

	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

enum kspan_bpf_lack kspan_bpf_survey(void)
{
	int err;

	if (!getenv("KSPAN_BPF_DEBUG"))
		libbpf_set_print(NULL);
	err = load_a_tracing_program();
	if (err == -EPERM || err == -EACCES)
		return KSPAN_BPF_LACKS_PRIVILEGE;
	if (err)
		return KSPAN_BPF_LACKS_KERNEL;
	return access("/sys/kernel/btf/vmlinux", R_OK) ? KSPAN_BPF_LACKS_BTF :
							 KSPAN_BPF_LACKS_NOTHING;
}

#define SAMPLE_PERIOD_NS	1000000

/*
 * Both samples come within a few ticks, since a busy CPU soon runs a softirq for RCU, a timer or
 * the scheduler. This is CPU time, so a stalled guest does not use it up.
 */
#define PATIENCE		(5 * CLOCKS_PER_SEC)

/* Samples this thread, which must therefore be running. The link owns the event. */
static struct bpf_link *sample_this_thread(const struct bpf_program *program)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = SAMPLE_PERIOD_NS,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	struct bpf_link *link = fd < 0 ? NULL : bpf_program__attach_perf_event(program, fd);

	if (!link && fd >= 0)
		close(fd);
	return link;
}

int kspan_context_learn(const struct kspan_context_samplers *samplers)
{
	struct bpf_link *on_softirq = bpf_program__attach(samplers->softirq);
	struct bpf_link *on_hardirq = on_softirq ? sample_this_thread(samplers->hardirq) : NULL;
	int err = on_hardirq ? 0 : -errno;
	clock_t deadline = clock() + PATIENCE;
	__u32 soft, hard;

	if (err) {
		bpf_link__destroy(on_softirq);
		return err;
	}
	do {
		soft = __atomic_load_n(samplers->softirq_offset, __ATOMIC_RELAXED);
		hard = __atomic_load_n(samplers->hardirq_offset, __ATOMIC_RELAXED);
		/* On PREEMPT_RT the softirq is a thread, which a real-time kspan would starve. */
		if (hard && !soft)
			usleep(1);
	} while ((!soft || !hard) && clock() < deadline);
	bpf_link__destroy(on_hardirq);
	bpf_link__destroy(on_softirq);
	return soft && hard > soft ? 0 : -EOPNOTSUPP;
}
