/* Finds the interrupted registers in a Cortex-M exception frame. ARMv6-M instructions only. */
#include "gmon/format/trustzone_format.h"
#include "runtime/firmware/config.h"

#ifdef ARCPROF_CORTEX_M

#define FPCCR 0xE000EF34

	.syntax unified
	.thumb
	.section .text.arcprof_sample_exception, "ax", %progbits
	.balign 4

/* Entered with sp, lr and r7 as the exception left them, and in r0 the handler to go on to. The
 * bits that are tested are those of EXC_RETURN, in lr. */
	.global arcprof_sample_exception
	.type arcprof_sample_exception, %function
arcprof_sample_exception:
	mov	r1, sp
	push	{r0, r4, r7, lr}
	mov	r4, lr
#if __ARM_ARCH >= 8
	lsls	r3, r4, #6		/* bit 0: this handler is secure */
	eors	r3, r4
	lsls	r3, r3, #25		/* bit 6: the frame is on a secure stack */
	bmi	.Lother_state
#endif
	lsls	r3, r4, #29		/* bit 2: the frame is on the process stack */
	bpl	1f
#if __ARM_ARCH >= 8
	lsls	r3, r4, #28		/* bit 3: thread mode, without which bit 2 may be stale */
	bpl	1f
#endif
	mrs	r1, psp
1:
#if __ARM_ARCH >= 8
	lsls	r3, r4, #26		/* bit 5: r4-r11 are not stacked too */
	bmi	2f
	ldr	r7, [r1, #20]
	adds	r1, #40
2:
#endif
	ldr	r3, [r1, #28]
	ldr	r0, =arcprof_interrupted_psr
	str	r3, [r0]
	ldr	r2, [r1, #20]
	ldr	r0, [r1, #24]
	adds	r1, #32
	lsls	r3, r3, #22		/* bit 9 of xPSR: a word of padding */
	bpl	3f
	adds	r1, #4
3:	lsls	r4, r4, #27		/* bit 4: no floating-point registers */
	bmi	.Lsample
	adds	r1, #72
#if __ARM_ARCH >= 8
	ldr	r3, =FPCCR
	ldr	r3, [r3]
	lsls	r3, r3, #5		/* bit 26, which only secure code sees: s16-s31 too */
	bpl	.Lsample
	adds	r1, #64
#endif
.Lsample:
	mov	r3, r7
	bl	arcprof_sample_stack
#ifdef __thumb2__
	pop	{r0, r4, r7, lr}
#else
	pop	{r0, r4, r7}
	pop	{r1}
	mov	lr, r1
#endif
	bx	r0

#if __ARM_ARCH >= 8
/* The registers of the other security state are out of reach, or of another program. */
.Lother_state:
	movs	r1, #0
	ldr	r0, =arcprof_interrupted_psr
	str	r1, [r0]
	ldr	r0, =ARCPROF_SECURE_PC
	lsls	r3, r4, #25
	bmi	.Lsample
	adds	r0, #ARCPROF_NON_SECURE_PC - ARCPROF_SECURE_PC
	b	.Lsample
#endif
	.ltorg
	.size arcprof_sample_exception, . - arcprof_sample_exception

	.section .bss.arcprof_interrupted_psr, "aw", %nobits
	.balign 4
	.global arcprof_interrupted_psr
arcprof_interrupted_psr:
	.space 4

#endif
