/* Decodes every function of a module once. */
#ifndef ANALYZER_PLAN_SCAN_H
#define ANALYZER_PLAN_SCAN_H

#include "analyzer/plan/code/code_map.h"

/* An offset that code refers to, other than by a branch. */
struct code_reference {
    uint64_t target;
    uint32_t function; /* that refers to it, or NO_FUNCTION */
    enum code_reference_kind {
        REFERS_TO_ADDRESS,
        REFERS_TO_POINTER_TABLE, /* an indirect jump takes its target from there */
        READS_BYTES,
        MAY_REFER_TO_FUNCTION, /* a guess, which counts only for a function's start or its own label
                                */
        MAY_BRANCH,            /* a guess from code that cannot be decoded */
    } kind;
};

/* Fills in the map's branches and the marks of its instructions, and appends to `references`. Fails
 * as plan_module_read() does. */
bool code_map_scan(struct code_map *map, GArray *references, GError **error);

#endif
