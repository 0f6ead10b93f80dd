/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fallback clock, for callers that save fewer registers than C would. See <kspan/arch.h>.
 * Only direct calls reach these functions, so they need no ENDBR although they are exported.
 */
#include <linux/linkage.h>
#include <linux/objtool.h>
#include <asm/frame.h>

	.text

/* Reads it into RDX, and spoils no other register but RAX. */
SYM_FUNC_START(__kspan_raw_read)
	ANNOTATE_NOENDBR
	FRAME_BEGIN
	.irp reg, rdi, rsi, rcx, r8, r9, r10, r11
	push	%\reg
	.endr
	call	ktime_get_raw_fast_ns
	mov	%rax, %rdx
	.irp reg, r11, r10, r9, r8, rcx, rsi, rdi
	pop	%\reg
	.endr
	FRAME_END
	RET
SYM_FUNC_END(__kspan_raw_read)

/* Calls __kspan_end_plain() with it for the end, and keeps RAX. */
SYM_FUNC_START(__kspan_raw_end)
	ANNOTATE_NOENDBR
	FRAME_BEGIN
	push	%rax
	call	__kspan_raw_read
	call	__kspan_end_plain
	pop	%rax
	FRAME_END
	RET
SYM_FUNC_END(__kspan_raw_end)
