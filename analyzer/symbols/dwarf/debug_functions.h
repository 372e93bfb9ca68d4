/* The functions that DWARF describes, with their inlined code and their call sites. A unit's
 * functions are listed when one is first needed, and only that one is read in full. */
#ifndef ANALYZER_SYMBOLS_DEBUG_FUNCTIONS_H
#define ANALYZER_SYMBOLS_DEBUG_FUNCTIONS_H

#include "analyzer/symbols/dwarf/debug_info.h"

/* One copy of a function inlined into another. */
struct inlined_copy {
    Dwarf_Die die;
    uint32_t parent;           /* the copy around it, or GMON_NONE */
    uint32_t depth;            /* from 1 */
    struct inline_frame frame; /* use inlined_copy_name() and inlined_copy_frame() */
    bool has_positions;
};

/* A span gives the innermost copy from `address` up to the next span. */
struct inlined_span {
    uint64_t address;
    uint32_t copy; /* GMON_NONE for the function's own code */
};

struct debug_function {
    Dwarf_Die die;
    struct debug_unit *unit;
    /* NULL until debug_function_at() has returned it. */
    GArray *copies;     /* struct inlined_copy */
    GArray *spans;      /* struct inlined_span, ascending */
    GArray *call_sites; /* Dwarf_Die */
};

struct unit_functions {
    GPtrArray *all;   /* struct debug_function */
    GArray *ranges;   /* the code of those functions, ascending */
    bool with_nested; /* the functions inside other functions and types have been listed too */
};

/* The function whose code holds `address`, or NULL. */
struct debug_function *debug_function_at(struct debug_info *info, uint64_t address);

/* Each reads the debug information only the first time. `copy` is one of those of `function`. */
const char *inlined_copy_name(struct inlined_copy *copy);
struct inline_frame inlined_copy_frame(struct debug_info *info,
                                       const struct debug_function *function,
                                       struct inlined_copy *copy);

#endif
