/* Turns the profile's tree of sampled addresses into a tree of functions. One address may give
 * several frames: the functions that left the stack by a tail call, its own, and those that are
 * inlined there. */
#ifndef ANALYZER_RESOLVE_STACKS_H
#define ANALYZER_RESOLVE_STACKS_H

#include "analyzer/resolve/functions.h"

/* `values` gives, for each frame of the source profile, the value of the samples that end there.
 * Appends a struct sample for each of those to `samples`, and returns a new array of struct frame.
 * That is empty unless the resolved profile has stacks. */
GArray *resolve_stacks(struct function_table *functions, const double *values, GArray *samples);

#endif
