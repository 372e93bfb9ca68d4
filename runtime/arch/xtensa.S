/* The -pg hook of Xtensa. The profiled function passes its return address in a10. */
#ifdef __XTENSA__

	.section .text._mcount, "ax", %progbits
	.literal_position
	.balign 4
	.global _mcount
	.type _mcount, %function

#ifdef __XTENSA_CALL0_ABI__

/* The arguments are still in a2-a7, and a nested function's chain in a8. */
_mcount:
	addi	a1, a1, -32
	.irp n, 2, 3, 4, 5, 6, 7, 8
	s32i	a\n, a1, 4 * (\n - 1)
	.endr
	s32i	a0, a1, 0
	mov	a2, a10
	mov	a3, a0
	call0	arcprof_hook
	l32i	a0, a1, 0
	.irp n, 2, 3, 4, 5, 6, 7, 8
	l32i	a\n, a1, 4 * (\n - 1)
	.endr
	addi	a1, a1, 32
	ret

#else

/* The top two bits of a return address hold the size of a window. A windowed call cannot leave
 * its gigabyte, so the true bits are those of our own address. */
_mcount:
	entry	a1, 32
	movi	a3, _mcount
	extui	a3, a3, 30, 2
	ssai	2
	slli	a10, a2, 2
	src	a10, a3, a10
	slli	a11, a0, 2
	src	a11, a3, a11
	call8	arcprof_hook
	retw

#endif
	.size _mcount, . - _mcount

#endif
