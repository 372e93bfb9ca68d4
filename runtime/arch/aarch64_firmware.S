/* The -pg hook of AArch64 without an operating system: to the compiler, a plain C call. GCC passes
 * the caller in x0. Clang may not, but -fno-omit-frame-pointer keeps it in the frame record. */
#ifdef __aarch64__

	.section .text._mcount, "ax", %progbits
	.balign 4
	.global _mcount, mcount
	.type _mcount, %function
	.type mcount, %function
_mcount:
mcount:
	hint	34		/* bti c */
	mov	x1, x30
#ifdef __clang__
	ldr	x30, [x29, 8]
	hint	7		/* xpaclri: strips the signature of x30 */
	mov	x0, x30
	mov	x30, x1
#endif
	b	arcprof_hook
	.size _mcount, . - _mcount
	.size mcount, . - mcount

#endif
