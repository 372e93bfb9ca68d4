/* Finds the rule for an address, through a cache that all threads share without a lock. */
#ifndef RUNTIME_LINUX_UNWIND_LOOKUP_H
#define RUNTIME_LINUX_UNWIND_LOOKUP_H

#include "runtime/linux/unwind/rule.h"

/* Returns the table of the module that holds `address`, or NULL. It is asked only about readable
 * addresses whose rule is not cached, so it can afford to record a new module. A NULL is never
 * cached, so it is asked about generated code in every walk. */
typedef const struct arcprof_unwind_table *arcprof_unwind_lookup(uintptr_t address);

/* Empties the cache of rules. Call it when a module has been unloaded. */
void arcprof_unwind_forget(void);

/* For other processes: from now on, the cache serves those whose modules have this hash. */
void arcprof_unwind_use_layout(uintptr_t hash);

/* `pc` is a return address, or else the instruction that a signal interrupted. */
struct arcprof_rule arcprof_rule_for(uintptr_t pc, bool is_return, arcprof_unwind_lookup *lookup,
                                     struct arcprof_memory *memory);

#endif
