/* GCC describes every instruction, so looking ahead in the C library must give the frame that its
 * rules give. Prints how many instructions were compared, and how many differed. */
#include "modules.h"
#include "runtime/linux/unwind/instruction.h"
#include "runtime/linux/unwind/lookahead.h"
#include "runtime/linux/unwind/machine.h"

#include <stdio.h>

static long compared, different;

/* A register that has been saved but not yet changed is in both places. */
static bool may_be_same(uint8_t location, int32_t offset, uint8_t other, int32_t other_offset)
{
    return location != other || location == ARCPROF_UNCHANGED || offset == other_offset;
}

static void compare_at(const struct arcprof_unwind_table *table, const struct arcprof_fde *fde,
                       uintptr_t pc)
{
    struct arcprof_rule exact = arcprof_rule_at(fde, pc, ARCPROF_FP_COLUMN), ours = exact;
    arcprof_rule_correct(&ours, table, fde, pc);
    if (exact.kind != ARCPROF_RULE_OFFSET || ours.cfa_register != exact.cfa_register)
        return;
    compared++;
    if (ours.cfa_offset != exact.cfa_offset ||
        !may_be_same(ours.fp_location, ours.fp_offset, exact.fp_location, exact.fp_offset) ||
        !may_be_same(ours.return_location, ours.return_offset, exact.return_location,
                     exact.return_offset)) {
        different++;
        fprintf(stderr, "%#lx\n", (unsigned long)(pc - table->base));
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    dl_iterate_phdr(add_module, argv[0]);
    const struct arcprof_unwind_table *table = find_table((uintptr_t)dl_iterate_phdr);
    const struct arcprof_index_entry *entries = (const void *)table->index;
    for (size_t i = 0; i < table->count; i++) {
        struct arcprof_memory memory = {0};
        struct arcprof_fde fde;
        if (!arcprof_fde_find(table, &memory, table->base + (uintptr_t)entries[i].function, &fde))
            continue;
        for (uintptr_t pc = fde.start; pc - fde.start < fde.size;
             pc += arcprof_decode(&memory, pc).length)
            compare_at(table, &fde, pc);
    }
    printf("%ld %ld\n", compared, different);
    return 0;
}
