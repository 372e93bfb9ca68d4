/* From an address to its rule, through a cache that all threads share without a lock. */
#ifndef RUNTIME_LINUX_UNWIND_LOOKUP_H
#define RUNTIME_LINUX_UNWIND_LOOKUP_H

#include "runtime/linux/unwind/rule.h"

/* `pc` is a return address, or else the instruction that a signal interrupted. */
struct arcprof_rule arcprof_rule_for(uintptr_t pc, bool is_return, arcprof_unwind_lookup *lookup,
                                     struct arcprof_memory *memory);

#endif
