/* Finds the interrupted registers in a Cortex-M exception frame. ARMv6-M instructions only. */
#include "runtime/firmware/hook.h"

#ifdef ARCPROF_CORTEX_M

	.syntax unified
	.thumb
	.section .text.arcprof_timer_interrupt, "ax", %progbits
	.balign 2

	.global arcprof_timer_interrupt
	.type arcprof_timer_interrupt, %function
arcprof_timer_interrupt:
	mov	r0, lr			/* go on by returning from the exception */
	b.n	1f
	.size arcprof_timer_interrupt, . - arcprof_timer_interrupt

/* Entered with sp and lr as the exception left them, and in r0 the handler to go on to. */
	.global arcprof_sample_exception
	.type arcprof_sample_exception, %function
arcprof_sample_exception:
1:	mov	r1, sp
	push	{r0, lr}
	mov	r2, lr
	lsls	r3, r2, #29		/* bit 2: the frame is on the process stack */
	bpl	2f
	mrs	r1, psp
2:	ldr	r0, [r1, #24]
	ldr	r3, [r1, #28]
	adds	r1, #32
	lsls	r3, r3, #22		/* bit 9 of xPSR: a word of padding */
	bpl	3f
	adds	r1, #4
3:	lsls	r2, r2, #27		/* bit 4: no floating-point registers */
	bmi	4f
	adds	r1, #72
4:	bl	arcprof_sample
	pop	{r0, r1}
	mov	lr, r1
	bx	r0
	.size arcprof_sample_exception, . - arcprof_sample_exception

#endif
