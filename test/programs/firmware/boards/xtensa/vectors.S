#define FRAME 128 /* its top stays unused: windows spill to just below a stack pointer */
#ifdef __XTENSA_CALL0_ABI__
#define USER_VECTOR 0x50
#define PS_RUNNING 0x20
#define SAVED 0, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#else
#define USER_VECTOR 0x340
#define PS_RUNNING 0x40020
#define SAVED 0, 3
#define CALL_CLOBBERED 8, 9, 10, 11, 12, 13, 14, 15
#endif

	.section .vectors, "ax", %progbits
	.begin no-transform
	.global board_reset
board_reset:
	j	start

#ifndef __XTENSA_CALL0_ABI__
	.org 0x80 /* overflow of 8 */
	s32e	a0, a9, -16
	l32e	a0, a1, -12
	s32e	a1, a9, -12
	s32e	a2, a9, -8
	s32e	a3, a9, -4
	.irp n, 4, 5, 6, 7
	s32e	a\n, a0, 4 * \n - 48
	.endr
	rfwo

	.org 0xc0 /* underflow of 8 */
	.irp n, 0, 1, 2, 3
	l32e	a\n, a9, 4 * \n - 16
	.endr
	l32e	a7, a1, -12
	.irp n, 4, 5, 6, 7
	l32e	a\n, a7, 4 * \n - 48
	.endr
	rfwu
#endif

	.org USER_VECTOR
	j	trap
	.end no-transform

	.text
	.literal_position
	.balign 4
start:
	movi	a2, board_reset
	wsr	a2, vecbase
	movi	a1, board_stack_top - 48
	movi	a2, PS_RUNNING
#ifdef __XTENSA_CALL0_ABI__
	wsr	a2, ps
	rsync
	call0	board_boot
#else
	movi	a3, 1
	wsr.windowstart a3
	addi	a3, a1, 48 /* where this outermost frame spills */
	addi	a4, a1, -12
	s32i	a3, a4, 0
	wsr	a2, ps
	rsync
	call8	board_boot
#endif

	.literal_position
	.balign 4
trap:
	wsr	a2, excsave1
	addi	a2, a1, -FRAME
	.irp n, SAVED
	s32i	a\n, a2, 4 * \n
	.endr
	rsr	a3, excsave1
	s32i	a3, a2, 8
	rsr	a3, epc1
	s32i	a3, a2, 4
	rsr	a3, sar
	s32i	a3, a2, 64
	rsr	a3, ps
	s32i	a3, a2, 68
	movi	a3, PS_RUNNING + 1
	wsr	a3, ps
	rsync
#ifdef __XTENSA_CALL0_ABI__
	mov	a1, a2
	call0	board_trap
	addi	a1, a2, 64
	addi	a1, a1, FRAME - 64
#else
	/* As if the interrupted function made a call, whose frame covers ours. */
	.irp n, CALL_CLOBBERED
	s32i	a\n, a2, 4 * \n
	.endr
	mov	a10, a2
	call8	call_board_trap
	.irp n, CALL_CLOBBERED
	l32i	a\n, a2, 4 * \n
	.endr
#endif
	l32i	a3, a2, 68
	wsr	a3, ps
	rsync
	l32i	a3, a2, 64
	wsr	a3, sar
	l32i	a3, a2, 4
	wsr	a3, epc1
	.irp n, SAVED
	l32i	a\n, a2, 4 * \n
	.endr
	l32i	a2, a2, 8
	rfe

#ifndef __XTENSA_CALL0_ABI__
	.literal_position
	.balign 4
call_board_trap:
	entry	a1, FRAME
	mov	a10, a2
	call8	board_trap
	retw
#endif
