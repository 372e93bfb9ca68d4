/* Finds the caller and the callee of each recorded call, and under -c of each call in the code. */
#ifndef ANALYZER_RESOLVE_CALLS_H
#define ANALYZER_RESOLVE_CALLS_H

#include "analyzer/resolve/functions.h"

/* Sets the calls of `tables`. A jump from one half of a split function to the other is no call,
 * though the hook records it as one, and is left out. */
void resolve_calls(struct function_table *functions, struct profile_tables *tables);

#endif
