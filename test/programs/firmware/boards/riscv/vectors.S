#if __riscv_xlen == 64
#define STORE sd
#define LOAD ld
#else
#define STORE sw
#define LOAD lw
#endif
#define WORD (__riscv_xlen / 8)
#define SAVED 1, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, \
	27, 28, 29, 30, 31

	.section .vectors, "ax", %progbits
	la	t0, trap
	csrw	mtvec, t0
	csrr	t0, mhartid
	bnez	t0, second_core
	la	sp, board_stack_top
	call	board_boot

/* Waits to be given a function. */
second_core:
	la	sp, board_handler_stack_top
	la	t0, board_second_core
1:	LOAD	t1, 0(t0)
	beqz	t1, 1b
	jalr	t1
2:	wfi
	j	2b

	.text
	.balign 4
trap:
	addi	sp, sp, -32 * WORD
	.irp n, SAVED
	STORE	x\n, \n * WORD(sp)
	.endr
	csrr	t0, mepc
	STORE	t0, 0(sp)
	mv	a0, sp
	call	board_trap
	mv	sp, a0
	LOAD	t0, 0(sp)
	csrw	mepc, t0
	li	t0, 0x1880	/* return to machine mode, with interrupts on */
	csrs	mstatus, t0
	.irp n, SAVED
	LOAD	x\n, \n * WORD(sp)
	.endr
	addi	sp, sp, 32 * WORD
	mret

	.data
	.balign 8
	.global board_second_core
board_second_core:
	.quad 0
