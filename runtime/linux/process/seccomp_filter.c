#include "runtime/linux/process/seccomp_filter.h"

#include <elf.h>

/* The kernel's AUDIT_ARCH value: the ELF machine, and bits for little-endian and for 64 bits. */
#if defined __x86_64__
#define MACHINE EM_X86_64
#elif defined __i386__
#define MACHINE EM_386
#elif defined __aarch64__
#define MACHINE EM_AARCH64
#elif defined __arm__
#define MACHINE EM_ARM
#else
#define MACHINE EM_RISCV
#endif
#define ARCHITECTURE (MACHINE | 0x40000000U | (sizeof(long) == 8 ? 0x80000000U : 0))

enum {
    /* The instructions that filters use to decide by the number. Any other gives no answer. */
    LOAD = 0x20,
    AND = 0x54,
    JUMP = 0x05,
    IF_EQUAL = 0x15,
    IF_ABOVE = 0x25,
    IF_AT_LEAST = 0x35,
    IF_ANY_BIT = 0x45,
    RETURN = 0x06,

    OFFSET_OF_NUMBER = 0,
    OFFSET_OF_ARCHITECTURE = 4,

    ACTION_SHIFT = 16,
    ALLOW = 0x7fff,
    ALLOW_AND_LOG = 0x7ffc,
};

static bool is_condition(uint16_t code)
{
    return code == IF_EQUAL || code == IF_ABOVE || code == IF_AT_LEAST || code == IF_ANY_BIT;
}

static bool holds(uint16_t code, uint32_t value, uint32_t constant)
{
    return code == IF_EQUAL      ? value == constant
           : code == IF_ABOVE    ? value > constant
           : code == IF_AT_LEAST ? value >= constant
                                 : (value & constant) != 0;
}

/* Jumps go forward only, so the loop ends. */
bool arcprof_filter_allows(const struct arcprof_filter *filter, long number)
{
    uint32_t value = 0;
    for (uint64_t at = 0; filter->instructions && at < filter->length; at++) {
        const struct arcprof_filter_instruction *next = &filter->instructions[at];
        uint32_t constant = next->constant;
        if (next->code == RETURN)
            return constant >> ACTION_SHIFT == ALLOW || constant >> ACTION_SHIFT == ALLOW_AND_LOG;
        if (next->code == LOAD && constant == OFFSET_OF_NUMBER)
            value = (uint32_t)number;
        else if (next->code == LOAD && constant == OFFSET_OF_ARCHITECTURE)
            value = ARCHITECTURE;
        else if (next->code == AND)
            value &= constant;
        else if (next->code == JUMP)
            at += constant;
        else if (is_condition(next->code))
            at += holds(next->code, value, constant) ? next->if_true : next->if_false;
        else
            return false;
    }
    return false;
}
