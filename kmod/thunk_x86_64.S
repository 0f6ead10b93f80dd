/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fallback clock and __kspan_enter(), for callers that save fewer registers than C would. See
 * <kspan/arch.h>.
 *
 * Only direct calls reach these functions, so they need no ENDBR although they are exported.
 */
#include <linux/linkage.h>
#include <linux/objtool.h>
#include <asm/frame.h>

#define SAVED_RDX (5 * 8)

	.macro	save_registers
	FRAME_BEGIN
	.irp reg, rdi, rsi, rdx, rcx, r8, r9, r10, r11
	push	%\reg
	.endr
	.endm

	.macro	restore_registers
	.irp reg, r11, r10, r9, r8, rcx, rdx, rsi, rdi
	pop	%\reg
	.endr
	FRAME_END
	.endm

	.text

/* Takes the site in RAX. Gives the origin there and the beginning in RDX, and clobbers no more. */
SYM_FUNC_START(__kspan_enter_thunk)
	ANNOTATE_NOENDBR
	save_registers
	mov	%rax, %rdi
	lea	SAVED_RDX(%rsp), %rsi
	call	__kspan_enter
	restore_registers
	xchg	%rax, %rdx
	RET
SYM_FUNC_END(__kspan_enter_thunk)

/* Reads the clock into RAX, and clobbers no other register. */
SYM_FUNC_START(__kspan_raw_read)
	ANNOTATE_NOENDBR
	save_registers
	call	ktime_get_raw_fast_ns
	restore_registers
	RET
SYM_FUNC_END(__kspan_raw_read)

/*
 * Ends a scope with it, as __kspan_end_plain(), but with the site in RCX and keeping RAX and RDI.
 */
SYM_FUNC_START(__kspan_raw_end)
	ANNOTATE_NOENDBR
	FRAME_BEGIN
	push	%rdi
	mov	%rcx, %rdi
	mov	%rax, %rcx
	call	__kspan_raw_read
	mov	%rax, %rdx
	call	__kspan_end_plain
	pop	%rdi
	FRAME_END
	RET
SYM_FUNC_END(__kspan_raw_end)
