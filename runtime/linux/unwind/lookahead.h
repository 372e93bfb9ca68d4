/* Corrects the rule for an interrupted instruction, on machines with a link register.
 *
 * Some compilers make .eh_frame true only at calls. Clang describes no epilogue on AArch64 before
 * version 15, nor on RISC-V, and describes a prologue only after its last instruction. Followed as
 * they stand, such rules skip or repeat a caller. So this follows the code ahead to the next call
 * or return, where the frame is known, and works back from there. */
#ifndef RUNTIME_LINUX_UNWIND_LOOKAHEAD_H
#define RUNTIME_LINUX_UNWIND_LOOKAHEAD_H

#include "runtime/linux/unwind/rule.h"

/* `rule` is what `fde`, of `table`, says about `pc`. It is left alone if the code ahead cannot be
 * followed. */
void arcprof_rule_correct(struct arcprof_rule *rule, const struct arcprof_unwind_table *table,
                          const struct arcprof_fde *fde, uintptr_t pc);

#endif
