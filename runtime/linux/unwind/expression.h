/* Evaluates the DWARF expressions that .eh_frame may hold (DWARF 5, 2.5.1 and 6.4.2). */
#ifndef RUNTIME_LINUX_UNWIND_EXPRESSION_H
#define RUNTIME_LINUX_UNWIND_EXPRESSION_H

#include "runtime/linux/unwind/memory.h"

/* What an expression can refer to. `read_register` fails for a register whose value is unknown. */
struct arcprof_expression_scope {
    struct arcprof_memory *memory;
    bool (*read_register)(void *context, unsigned column, uintptr_t *value);
    void *context;
};

/* Evaluates the expression at `address`, which begins with its length. If `initial` is not NULL, it
 * is pushed first. Returns false for an expression that is damaged, that reads what cannot be read,
 * or that runs too long. */
bool arcprof_expression_evaluate(const struct arcprof_expression_scope *scope, uintptr_t address,
                                 const uintptr_t *initial, uintptr_t *result);

#endif
