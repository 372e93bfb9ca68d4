/* The -pg hook of RV32 and RV64 without an operating system: to the compiler, a plain C call.
 * GCC passes the caller in a0. Clang may not, but -fno-omit-frame-pointer keeps it below s0. */
#ifdef __riscv

	.section .text._mcount, "ax", %progbits
	.balign 4
	.global _mcount
	.type _mcount, %function
_mcount:
#if defined(__clang__) && __riscv_xlen == 64
	ld	a0, -8(s0)
#elif defined(__clang__)
	lw	a0, -4(s0)
#endif
	mv	a1, ra
	tail	arcprof_hook
	.size _mcount, . - _mcount

#endif
