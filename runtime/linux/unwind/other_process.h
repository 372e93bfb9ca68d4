/* The recorder compiles this folder a second time, with ARCPROF_UNWINDS_OTHER_PROCESSES defined, to
 * walk the stacks of other processes. Every address is then one of the other process, and the
 * recorder supplies the two functions below. */
#ifndef RUNTIME_LINUX_UNWIND_OTHER_PROCESS_H
#define RUNTIME_LINUX_UNWIND_OTHER_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct arcprof_rule;

/* Returns a copy of `size` bytes at `address`, aligned as they are, or NULL if they cannot be read.
 * The copy need last only until the next call. */
const void *arcprof_other_bytes(uintptr_t address, size_t size);

/* Returns false unless a table other than .eh_frame, such as Go's, has the rule for `address`. */
bool arcprof_other_rule(uintptr_t address, struct arcprof_rule *rule);

#endif
