/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fallback clock, for callers that save fewer registers than C would. See <kspan/arch.h>.
 * Only direct calls reach these functions, so they need no ENDBR although they are exported.
 */
#include <linux/linkage.h>
#include <linux/objtool.h>
#include <asm/frame.h>

	.text

/* Reads it into RAX, and clobbers no other register. */
SYM_FUNC_START(__kspan_raw_read)
	ANNOTATE_NOENDBR
	FRAME_BEGIN
	.irp reg, rdi, rsi, rdx, rcx, r8, r9, r10, r11
	push	%\reg
	.endr
	call	ktime_get_raw_fast_ns
	.irp reg, r11, r10, r9, r8, rcx, rdx, rsi, rdi
	pop	%\reg
	.endr
	FRAME_END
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
