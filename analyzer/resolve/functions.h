/* Finds the functions that stand for a location. Each is added when it is first asked for. */
#ifndef ANALYZER_RESOLVE_FUNCTIONS_H
#define ANALYZER_RESOLVE_FUNCTIONS_H

#include "analyzer/resolve/location.h"

struct function_table;

struct function_table *function_table_new(const struct resolved_profile *profile);
/* Adds the idle functions if the options ask for them, marks those whose counts may be incomplete,
 * gives `tables` the functions and the inlinings, and frees the table. */
void function_table_finish(struct function_table *table, struct profile_tables *tables);

const struct resolved_profile *function_table_profile(const struct function_table *table);

/* The function that holds the location, or the unknown code or mark that takes its place. */
uint32_t function_at(struct function_table *table, const struct location *location);

/* The same, but under -l the line, and under --inlines the innermost inlined function. If `end` is
 * not NULL and the line ends before it, it is lowered to the end of the line. */
uint32_t innermost_function_at(struct function_table *table, const struct location *location,
                               uint64_t *end);

/* Appends the functions (uint32_t) that a stack shows for the location, outermost first. */
void append_functions_at(struct function_table *table, const struct location *location,
                         GArray *functions);

uint32_t function_of_mark(struct function_table *table, uint64_t mark);

/* Starts to load the memory that looking up an address of the executable will read. */
void function_table_prefetch(const struct function_table *table, uint64_t address);

#endif
