// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's symbols that the hot path and its set-up need, for a machine of one CPU. As in the
 * kernel, a per-CPU variable lies at its address plus the base of GS.
 */
#include <asm/prctl.h>
#include <err.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kernel.h"

#define HEAP_BYTES	(1 << 20)
#define PV_OPS		256

#define ALIAS(name, of) extern typeof(of) name __attribute__((alias(#of)))

/* Linux 6.2 to 6.14 keep the task at the start of one structure, and the others by itself. */
void *pcpu_hot[8] __attribute__((aligned(64)));
ALIAS(const_pcpu_hot, pcpu_hot);
ALIAS(current_task, pcpu_hot);
ALIAS(const_current_task, pcpu_hot);
int __preempt_count, cpu_number;
uintptr_t this_cpu_off, __ref_stack_chk_guard;

uintptr_t __per_cpu_offset[1];
unsigned long __cpu_possible_mask[1] = { 1 };
unsigned int nr_cpu_ids = 1;

/* Measuring the nested costs masks interrupts through this table, which here does nothing. */
void (*pv_ops[PV_OPS])(void);

/* The patching leaves conditional returns, and the rig's, to go through the thunk. */
void __x86_return_thunk(void);
asm(".pushsection .text; .globl __x86_return_thunk; __x86_return_thunk: ret; .popsection");

/* Only the set-up makes indirect calls. */
asm(".pushsection .text\n"
	".irp reg, rax, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15\n"
	".globl __x86_indirect_thunk_\\reg; __x86_indirect_thunk_\\reg: jmp *%\\reg\n"
	".endr; .popsection");

/* The linker's, past the last variable. */
extern char end[];

static uintptr_t heap_next, heap_end;

void become_cpu(void *task)
{
	char *base;

	heap_next = (uintptr_t)end;
	heap_end = heap_next + HEAP_BYTES;
	base = mmap(NULL, heap_end, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (base == MAP_FAILED || syscall(SYS_arch_prctl, ARCH_SET_GS, base))
		err(1, "cannot set up the per-CPU data");
	__per_cpu_offset[0] = (uintptr_t)base;
	*(char **)(base + (uintptr_t)&this_cpu_off) = base;
	*(void **)(base + (uintptr_t)pcpu_hot) = task;
	for (int i = 0; i < PV_OPS; i++)
		pv_ops[i] = __x86_return_thunk;
}

uintptr_t pcpu_alloc_noprof(size_t bytes, size_t align)
{
	const uintptr_t at = (heap_next + align - 1) / align * align;

	if (at + bytes > heap_end)
		return 0;
	heap_next = at + bytes;
	return at;
}

ALIAS(__alloc_percpu_gfp, pcpu_alloc_noprof);

void free_percpu(uintptr_t at)
{
}

unsigned long _find_next_bit(const unsigned long *bits, unsigned long len, unsigned long from)
{
	while (from < len && !(bits[from / 64] >> from % 64 & 1))
		from++;
	return from < len ? from : len;
}
