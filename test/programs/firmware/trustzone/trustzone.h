/* What the two security states of the test firmware agree on. */
#ifndef TEST_PROGRAMS_FIRMWARE_TRUSTZONE_H
#define TEST_PROGRAMS_FIRMWARE_TRUSTZONE_H

#include <stdint.h>

/* The start of the Cortex-M33's non-secure firmware, as test/support/boards.py has it. */
#define NON_SECURE_CODE 0x28000000
/* Where secure_boot.ld puts the secure function that non-secure code may call. */
#define SECURE_GATEWAY 0x10001000

/* Code that takes two instructions for each of the turns in r0. */
#define SPIN "1: subs r0, #1\n bne 1b\n"

enum attribution { NON_SECURE_MEMORY = 1, NON_SECURE_CALLABLE = 3 };

/* Sets a region of the Security Attribution Unit, and turns that on. All other memory is secure. */
static inline void attribute_memory(uint32_t region, uintptr_t start, uint32_t size,
                                    enum attribution attribution)
{
    enum { CONTROL, NUMBER = 2, BASE, LIMIT };
    volatile uint32_t *unit = (uint32_t *)0xE000EDD0;
    unit[NUMBER] = region;
    unit[BASE] = start;
    unit[LIMIT] = (start + size - 32) | attribution;
    unit[CONTROL] = 1;
    __asm__ volatile("dsb\n isb" ::: "memory");
}

#endif
