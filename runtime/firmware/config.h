/* Which processor this is, and the constants that C shares with the hooks in runtime/arch. Assembly
 * includes this too. */
#ifndef RUNTIME_FIRMWARE_CONFIG_H
#define RUNTIME_FIRMWARE_CONFIG_H

/* The value of `recording` while calls are counted. It is a pattern and not a flag, because
 * start-up code calls the hook before RAM has been cleared. */
#define ARCPROF_RECORDING 0xC5C5C5C5

/* A hook may search this many slots from an arc's home slot without passing the table's end. */
#define ARCPROF_HOOK_PROBES 8

#if defined(__aarch64__)
#define ARCPROF_AARCH64
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#define ARCPROF_CORTEX_M
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_ISA_THUMB == 2
#define ARCPROF_CORTEX_AR /* Cortex-A or Cortex-R, with 32-bit code */
#endif

#if (defined(ARCPROF_CORTEX_M) || defined(ARCPROF_CORTEX_AR)) && __ARM_ARCH_ISA_THUMB == 2 &&      \
    !defined(ARCPROF_OWN_LOCK)
/* This hook searches the table itself, and does not call arcprof_hook(). */
#define ARCPROF_THUMB2_HOOK
#endif

/* An ARMv7-R processor has no timer of its own. */
#if defined(ARCPROF_AARCH64) ||                                                                    \
    (defined(ARCPROF_CORTEX_AR) && (__ARM_ARCH_PROFILE == 'A' || __ARM_ARCH >= 8))
#define ARCPROF_GENERIC_TIMER
#endif

#if defined(ARCPROF_GENERIC_TIMER) || defined(__riscv) || defined(__XTENSA__)
#define ARCPROF_TIMER_TAKES_REGISTERS
#endif

#endif
