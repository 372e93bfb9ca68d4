/* Makes the plain arrays of which the analyzer's tables consist. */
#ifndef ANALYZER_BASE_ARRAYS_H
#define ANALYZER_BASE_ARRAYS_H

#include <glib.h>
#include <stdint.h>

/* Returns a new array of `count` indexes that are all UINT32_MAX, which stands for none. */
uint32_t *new_indexes(size_t count);

/* Frees the GArray but not its elements, which it returns, and sets `count` to their number. */
void *take_elements(GArray *array, uint32_t *count);

#endif
