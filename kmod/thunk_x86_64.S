/* SPDX-License-Identifier: GPL-2.0 */
/* The fallback clock, in RDX, for a caller that has saved only RAX. See <kspan/arch.h>. */
#include <linux/linkage.h>
#include <asm/frame.h>

	.text
SYM_FUNC_START(__kspan_raw_to_rdx)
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
SYM_FUNC_END(__kspan_raw_to_rdx)
