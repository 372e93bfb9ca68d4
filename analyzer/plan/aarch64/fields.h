/* The forms of AArch64 instruction that the planner deals with. Each instruction is one word, and a
 * mask tells its form. */
#ifndef ANALYZER_PLAN_AARCH64_FIELDS_H
#define ANALYZER_PLAN_AARCH64_FIELDS_H

#include "analyzer/plan/machine/module.h"
#include "analyzer/symbols/object/byte_reader.h"

enum { INSTRUCTION_SIZE = 4, PAGE_BITS = 12 };

static inline uint32_t word_at(const struct plan_module *module, uint32_t offset)
{
    return (uint32_t)gmon_load_uint(plan_module_code(module, offset), INSTRUCTION_SIZE, false);
}

static inline uint32_t field(uint32_t word, unsigned low, unsigned width)
{
    return word >> low & ((1U << width) - 1);
}

/* The register that most instructions write, and their first source. */
static inline uint32_t result_register(uint32_t word)
{
    return field(word, 0, 5);
}

static inline uint32_t base_register(uint32_t word)
{
    return field(word, 5, 5);
}

#define IS_B_OR_BL(word) (((word) & 0x7c000000) == 0x14000000)
#define IS_B_COND(word) (((word) & 0xff000000) == 0x54000000)
#define IS_CBZ_OR_CBNZ(word) (((word) & 0x7e000000) == 0x34000000)
#define IS_TBZ_OR_TBNZ(word) (((word) & 0x7e000000) == 0x36000000)
#define IS_BRANCH_TO_REGISTER(word) (((word) & 0xfe000000) == 0xd6000000)
#define IS_BR_OR_BLR(word) (((word) & 0xffdffc1f) == 0xd61f0000) /* without authentication */
#define IS_ADR(word) (((word) & 0x9f000000) == 0x10000000)
#define IS_ADRP(word) (((word) & 0x9f000000) == 0x90000000)
#define IS_LOAD_LITERAL(word) (((word) & 0x3b000000) == 0x18000000)
#define IS_ADD_IMMEDIATE(word) (((word) & 0xffc00000) == 0x91000000)
#define IS_ADD_REGISTER(word) (((word) & 0xbf000000) == 0x8b000000) /* or SUB */
#define IS_MOVE_REGISTER(word) (((word) & 0xffe0ffe0) == 0xaa0003e0)
#define IS_LOAD_OR_STORE(word) (((word) & 0x0a000000) == 0x08000000)
#define IS_LOAD_WITH_OFFSET(word) (((word) & 0xffc00000) == 0xf9400000)
#define IS_ADD_TO_SP(word) (((word) & 0xff8003ff) == 0x910003ff)
/* LDP and LDR from the stack that then add to SP, of general and of vector registers. */
#define IS_POP(word) (((word) & 0x3be003e0) == 0x28c003e0 || ((word) & 0x3b700fe0) == 0x384007e0)
#define IS_LOAD_FROM_SP(word) (((word) & 0x0e4003e0) == 0x084003e0)
#define IS_EXCLUSIVE(word) (((word) & 0x3f800000) == 0x08000000)
#define IS_EXCEPTION(word) (((word) & 0xff000000) == 0xd4000000)
#define IS_SCALABLE_VECTOR(word) (((word) & 0x1e000000) == 0x04000000)

/* The distance that ADR holds in bytes, or ADRP in pages. */
static inline uint64_t address_distance(uint32_t word)
{
    return sign_extend(field(word, 5, 19) << 2 | field(word, 29, 2), 21);
}

/* The offset of the page that an ADRP at `offset` computes. A module's base starts a page. */
static inline uint64_t page_of_adrp(uint32_t word, uint32_t offset)
{
    return ((offset >> PAGE_BITS) + address_distance(word)) << PAGE_BITS;
}

#endif
