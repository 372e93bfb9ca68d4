/* Traps save the general registers on the interrupted task's stack; board.c has the layout. They
 * save no floating-point registers, which the runtime must leave alone. */
	.section .vectors, "ax", %progbits

#ifdef __aarch64__

#define FRAME (34 * 8)

start:
	adr	x0, start
	msr	vbar_el1, x0
	mov	x0, 3 << 20
	msr	cpacr_el1, x0		/* turns floating point on */
	ldr	x0, =board_stack_top
	mov	sp, x0
	bl	board_boot
	.ltorg

	.org	0x200
	stp	x0, x1, [sp, -FRAME]!
	mrs	x1, esr_el1
	lsr	x1, x1, 26
	cmp	x1, 0x15		/* svc */
	mov	x1, 1
	b.eq	trap
	mov	x0, 4
	b	board_exit

	.org	0x280
	stp	x0, x1, [sp, -FRAME]!
	mov	x1, 0
	b	trap

#define SAVED 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, \
	25, 26, 27, 28, 29, 30

	.text
	.balign 4
trap:
	.irp n, SAVED
	str	x\n, [sp, 8 * \n]
	.endr
	mrs	x2, elr_el1
	mrs	x3, spsr_el1
	stp	x2, x3, [sp, 8 * 31]
	mov	x0, sp
	bl	board_trap
	mov	sp, x0
	ldp	x2, x3, [sp, 8 * 31]
	msr	elr_el1, x2
	msr	spsr_el1, x3
	.irp n, SAVED
	ldr	x\n, [sp, 8 * \n]
	.endr
	ldp	x0, x1, [sp], FRAME
	eret

#else

#define SYSTEM_MODE 0x1F

	.syntax unified
	.arm
vectors:
	b	start
	b	fault
	b	yield
	b	fault
	b	fault
	b	fault
	b	interrupt

start:
#if __ARM_ARCH_PROFILE == 'A'
	adr	r0, vectors
	mcr	p15, 0, r0, c12, c0, 0	/* VBAR */
#endif
	cps	#SYSTEM_MODE
	ldr	sp, =board_stack_top
	bl	board_boot

fault:
	ldr	sp, =board_handler_stack_top
	mov	r0, #4
	bl	board_exit

.macro save_registers is_yield
	srsdb	sp!, #SYSTEM_MODE
	cps	#SYSTEM_MODE
	push	{r0-r12, lr}
	mov	r1, #\is_yield
	b	trap
.endm

yield:
	save_registers 1

interrupt:
	sub	lr, lr, #4
	save_registers 0

trap:
	mov	r0, sp
	bic	sp, r0, #7
	bl	board_trap
	mov	sp, r0
	pop	{r0-r12, lr}
	rfeia	sp!

#endif
