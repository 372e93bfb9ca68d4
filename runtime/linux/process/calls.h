/* Counts the calls that the hook does not find in its table, and reads the counts back. */
#ifndef RUNTIME_LINUX_CALLS_H
#define RUNTIME_LINUX_CALLS_H

#include <stdbool.h>
#include <stdint.h>

/* True if the calling thread's present table has this arc. */
bool arcprof_calls_has_arc(uintptr_t caller, uintptr_t callee);

/* Counts a call as the hook would, from inside a guard. */
void arcprof_calls_count(uintptr_t caller, uintptr_t callee);

typedef void arcprof_call_visitor(void *context, uintptr_t callee, uint64_t count);

/* Visits the counts of this process, at run-time addresses. A callee may come many times. */
void arcprof_calls_visit(arcprof_call_visitor *visit, void *context);

#endif
