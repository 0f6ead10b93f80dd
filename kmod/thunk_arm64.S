/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The clock that is read out of line and __kspan_enter(), for callers that save fewer registers
 * than C would. See <kspan/arch.h>.
 */
#include <linux/linkage.h>
#include <asm/assembler.h>

	.macro	each_pair, op
	\op	x0, x1, [sp, #16]
	\op	x2, x3, [sp, #32]
	\op	x4, x5, [sp, #48]
	\op	x6, x7, [sp, #64]
	\op	x8, x9, [sp, #80]
	\op	x10, x11, [sp, #96]
	\op	x12, x13, [sp, #112]
	\op	x14, x15, [sp, #128]
	.endm

	/* A shadow call stack keeps X18 itself. */
	.macro	save_registers
	stp	x29, x30, [sp, #-160]!
	mov	x29, sp
	each_pair stp
#ifndef CONFIG_SHADOW_CALL_STACK
	str	x18, [sp, #144]
#endif
	.endm

	.macro	restore_registers
#ifndef CONFIG_SHADOW_CALL_STACK
	ldr	x18, [sp, #144]
#endif
	each_pair ldp
	ldp	x29, x30, [sp], #160
	.endm

	.text

/* Takes the site in X15. Gives the origin there and the beginning in X17, and clobbers X16. */
SYM_FUNC_START(__kspan_enter_thunk)
	save_registers
	mov	x0, x15
	add	x1, sp, #136		// where X15 is saved
	bl	__kspan_enter
	mov	x17, x0
	restore_registers
	ret
SYM_FUNC_END(__kspan_enter_thunk)

/* Reads the clock into X17, and clobbers no other register but X16. */
SYM_FUNC_START(__kspan_raw_read)
	save_registers
	bl	kspan_clock_read_out_of_line
	mov	x17, x0
	restore_registers
	ret
SYM_FUNC_END(__kspan_raw_read)

/* Goes on to __kspan_end_plain() with it for the end. */
SYM_FUNC_START(__kspan_raw_end)
	mov	x3, x30
	bl	__kspan_raw_read
	mov	x30, x3
	mov	x2, x17
	b	__kspan_end_plain
SYM_FUNC_END(__kspan_raw_end)
