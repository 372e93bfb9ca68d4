/* The -pg hook of Cortex-M, which Cortex-A and Cortex-R share. The profiled function has pushed its
 * return address, which goes back into lr. Its arguments are still in r0-r3 and d0-d7; ip is
 * free. */
#include "runtime/firmware/hook.h"

#if defined(ARCPROF_CORTEX_M) || defined(ARCPROF_CORTEX_AR)

	.syntax unified
	.thumb
	.section .text.__gnu_mcount_nc, "ax", %progbits
	.balign 4
	.global __gnu_mcount_nc
	.type __gnu_mcount_nc, %function

/* Calls C on an aligned stack. Uses r4. */
.macro call_aligned function
	mov	r4, sp
	lsrs	r2, r4, #3
	lsls	r2, r2, #3
	mov	sp, r2
#ifdef __ARM_PCS_VFP
	vpush	{d0-d7}			/* a drain runs the user's putchar */
#endif
	bl	\function
#ifdef __ARM_PCS_VFP
	vpop	{d0-d7}
#endif
	mov	sp, r4
.endm

#ifdef ARCPROF_THUMB2_HOOK

/* These are those of runtime/firmware/ports/lock.h, with the state in r4. */
#ifdef ARCPROF_CORTEX_M
#define LOCK mrs r4, primask; cpsid i
#define UNLOCK msr primask, r4
#else
#define LOCK mrs r4, cpsr; cpsid if
#define UNLOCK msr cpsr_c, r4
#endif

__gnu_mcount_nc:
	push	{r0-r5, lr}
	ldr	r0, =arcprof_state
	ldm	r0, {r0-r4}		/* recording, slots, homes, multiplier, slot_size */
	cmp	r0, #ARCPROF_RECORDING
	bne	.Lreturn
	ldr	r5, [sp, #28]
	bic	r5, #1			/* caller */
	bic	lr, #1			/* callee */
	add	r0, r5, lr, lsl #7	/* as arcprof_port_home() */
	mul	r0, r3
	umull	r3, r0, r0, r2
	mla	r0, r0, r4, r1
	LOCK
	ldm	r0!, {r1-r3}
	cmp	r1, r5
	bne	.Lnext_slots
.Lcaller_found:
	cmp	r2, lr
	bne	.Lsearch
	adds	r3, #1
	bcs	.Lsearch
	str	r3, [r0, #-4]
	UNLOCK
.Lreturn:
	pop	{r0-r5, ip, lr}
	bx	ip

.Lnext_slots:				/* few arcs share a caller, so it alone picks the slot */
	.rept ARCPROF_HOOK_PROBES - 1
	ldm	r0!, {r1-r3}
	cmp	r1, r5
	beq	.Lcaller_found
	.endr
.Lsearch:
	UNLOCK
	mov	r0, r5
	mov	r1, lr
	call_aligned mcount_internal
	b	.Lreturn

#else

__gnu_mcount_nc:
	push	{r0-r4, lr}
#ifdef __ARM_PCS_VFP
	ldr	r0, =arcprof_state	/* the FPU may still be off */
	ldr	r0, [r0]
	cmp	r0, #ARCPROF_RECORDING
	bne	.Lreturn
#endif
	ldr	r0, [sp, #24]
	mov	r1, lr
	movs	r2, #1
	bics	r0, r2
	bics	r1, r2
	call_aligned arcprof_hook
.Lreturn:
	ldr	r0, [sp, #20]
	ldr	r1, [sp, #24]
	mov	ip, r0
	mov	lr, r1
	pop	{r0-r4}
	add	sp, #8
	bx	ip

#endif
	.ltorg
	.size __gnu_mcount_nc, . - __gnu_mcount_nc

#endif
