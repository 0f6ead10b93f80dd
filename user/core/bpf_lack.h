/* SPDX-License-Identifier: GPL-2.0 */
/* What can keep kspan from using BPF. */
#ifndef KSPAN_CORE_BPF_LACK_H
#define KSPAN_CORE_BPF_LACK_H

enum kspan_bpf_lack {
	KSPAN_BPF_LACKS_NOTHING,
	KSPAN_BPF_LACKS_BUILD,
	KSPAN_BPF_LACKS_PRIVILEGE,
	KSPAN_BPF_LACKS_KERNEL,
	KSPAN_BPF_LACKS_BTF,
	KSPAN_BPF_LACKS_JIT,		/* shows only when a program that needs it is loaded */
};

struct kspan_bpf_advice {
	const char *cause;
	const char *remedy;
};

static inline struct kspan_bpf_advice kspan_bpf_advice(enum kspan_bpf_lack lack)
{
	static const struct kspan_bpf_advice advice[] = {
		[KSPAN_BPF_LACKS_BUILD] = {
			"this kspan was built without BPF",
			"for a 64-bit CPU, with libbpf, build it without NO_BPF=1" },
		[KSPAN_BPF_LACKS_PRIVILEGE] = {
			"loading BPF programs is not permitted",
			"run as root, or with CAP_BPF and CAP_PERFMON" },
		[KSPAN_BPF_LACKS_KERNEL] = {
			"the kernel has no BPF for tracing",
			"use one with CONFIG_BPF_SYSCALL and CONFIG_BPF_EVENTS" },
		[KSPAN_BPF_LACKS_JIT] = {
			"the kernel's BPF compiler for this CPU lacks an instruction",
			"use a newer kernel, or one without CONFIG_BPF_JIT_ALWAYS_ON" },
		[KSPAN_BPF_LACKS_BTF] = {
			"the kernel has no BTF",
			"use one with CONFIG_DEBUG_INFO_BTF" },
	};

	return advice[lack];
}

#endif /* KSPAN_CORE_BPF_LACK_H */
