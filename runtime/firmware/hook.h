/* What the hooks in runtime/arch know of the C side. Assembly includes this too. */
#ifndef RUNTIME_FIRMWARE_HOOK_H
#define RUNTIME_FIRMWARE_HOOK_H

/* No mere flag, because start-up code calls the hook before RAM has been cleared. */
#define ARCPROF_RECORDING 0xC5C5C5C5

/* A hook may look at this many slots from an arc's home on, without passing the table's end. */
#define ARCPROF_HOOK_PROBES 8

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define ARCPROF_CORTEX_M
#if __ARM_ARCH_ISA_THUMB == 2 && !defined(ARCPROF_OWN_LOCK)
#define ARCPROF_THUMB2_HOOK /* it searches the table itself, and has no use for arcprof_hook() */
#endif
#endif

#ifndef __ASSEMBLER__
#include <stdint.h>

/* mcount_internal(), but quicker for an arc that stands in its home slot. */
void arcprof_hook(uintptr_t caller, uintptr_t callee);
#endif

#endif
