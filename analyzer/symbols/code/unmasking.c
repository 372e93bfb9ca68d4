#include "analyzer/symbols/code/unmasking.h"

#include <elf.h>

enum role { UNMASKS, BARRIER, WAITS };
enum { MOST_BARRIERS = 2, WAIT_DISTANCE = 16 };

/* The bytes of an instruction are read as a little-endian number. */
static const struct {
    uint16_t machine;
    uint8_t role, size;
    uint32_t mask, value;
} patterns[] = {
    {EM_ARM, UNMASKS, 2, 0xFFFC, 0xB660},             /* cpsie */
    {EM_ARM, UNMASKS, 4, 0xFFFCFFF0, 0x8810F380},     /* msr primask, basepri or faultmask */
    {EM_ARM, UNMASKS, 4, 0xF1FFFFF0, 0x8100F380},     /* msr cpsr_c */
    {EM_ARM, UNMASKS, 4, 0xFFFFFE3F, 0xF1080000},     /* A32 cpsie */
    {EM_ARM, UNMASKS, 4, 0xFDF1F000, 0xE121F000},     /* A32 msr cpsr_c */
    {EM_ARM, BARRIER, 4, 0xFFC0FFFF, 0x8F40F3BF},     /* dsb, dmb, isb */
    {EM_ARM, BARRIER, 4, 0xFFFFFFC0, 0xF57FF040},     /* the same in A32 */
    {EM_ARM, WAITS, 2, 0xFFEF, 0xBF20},               /* wfe, wfi */
    {EM_ARM, WAITS, 4, 0xFFFFFFFE, 0xE320F002},       /* the same in A32 */
    {EM_AARCH64, UNMASKS, 4, 0xFFFFF0FF, 0xD50340FF}, /* msr daifclr */
    {EM_AARCH64, UNMASKS, 4, 0xFFFFFFE0, 0xD51B4220}, /* msr daif */
    {EM_AARCH64, BARRIER, 4, 0xFFFFF09F, 0xD503309F}, /* dsb, dmb, isb */
    {EM_AARCH64, WAITS, 4, 0xFFFFFFDF, 0xD503205F},   /* wfe, wfi */
    {EM_RISCV, UNMASKS, 4, 0xDFF0307F, 0x10001073},   /* csrrw of mstatus or sstatus */
    {EM_RISCV, UNMASKS, 4, 0xDFF0307F, 0x10002073},   /* csrrs of those */
    {EM_RISCV, WAITS, 4, 0xFFFFFFFF, 0x10500073},     /* wfi */
    {EM_XTENSA, UNMASKS, 3, 0xFFFF0F, 0x006000},      /* rsil 0 */
    {EM_XTENSA, UNMASKS, 3, 0xFFFF0F, 0x13E600},      /* wsr ps */
    {EM_XTENSA, BARRIER, 3, 0xFFFFCF, 0x002000},      /* rsync and the like */
};

/* Returns the size of the instruction of this role that ends at `end`, or 0 if there is none. */
static unsigned match(const struct object *object, enum role role, uint64_t end)
{
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        unsigned size = patterns[i].size;
        if (patterns[i].machine != object->machine || patterns[i].role != role || end < size)
            continue;
        const uint8_t *bytes = object_code_bytes(object, end - size, size);
        if (bytes && (gmon_load_uint(bytes, size, false) & patterns[i].mask) == patterns[i].value)
            return size;
    }
    return 0;
}

bool unmasks_interrupts_before(const struct object *object, uint64_t address)
{
    for (unsigned barriers = 0; barriers < MOST_BARRIERS; barriers++)
        address -= match(object, BARRIER, address);
    if (!match(object, UNMASKS, address))
        return false;
    for (unsigned back = 2; back <= WAIT_DISTANCE && back < address; back += 2)
        if (match(object, WAITS, address - back))
            return false;
    return true;
}
