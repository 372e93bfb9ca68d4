/* The functions of a module, and the ways in which control passes into and between them. */
#ifndef ANALYZER_PLAN_CODE_MAP_H
#define ANALYZER_PLAN_CODE_MAP_H

#include "analyzer/plan/machine/machine.h"

#define NO_FUNCTION UINT32_MAX

/* What is known of each byte of the code. */
enum byte_mark {
    BYTE_STARTS_INSTRUCTION = 1,
    BYTE_IS_TARGET = 2, /* control may arrive here from elsewhere */
    BYTE_IS_IN_JUMP_TABLE = 4,
    BYTE_IS_DEAD = 8, /* padding that never runs */
};

/* The range of one entry of the unwind table. Functions name each other by index. */
struct code_function {
    struct plan_range range;
    uint32_t previous;    /* the one before it in the unwind table */
    uint32_t patch_point; /* its first instruction after those that branches must land on */
    uint32_t jumper;      /* one of the other functions that jump into it */
    /* Itself, unless it is a fragment such as f.cold, which only its owner jumps to. */
    uint32_t owner;
    uint32_t unmatched_tables; /* its jump tables less the jumps that are seen to use one */

    bool is_opaque;   /* it could not be decoded or must not be changed */
    bool is_callable; /* it starts as a function does, so a stub may run before it */
    bool is_called, has_several_jumpers, is_entered_inside, jumps_into_previous;
    /* It is exported, its address is taken, or code that cannot be changed leads to it. */
    bool has_unseen_callers;
    bool is_pointed_to;
    bool
        has_frameless_labels; /* an indirect jump might stay inside it, yet look like a tail call */
    bool forbids_entry_stub;
    bool runs_into_next; /* its last instruction is no branch */
};

/* A call, an indirect branch, or a jump that leaves its function or goes back to its start. */
struct code_branch {
    struct instruction instruction;
    struct branch_source source; /* of an indirect branch */
    uint32_t function;
};

struct code_map {
    const struct plan_module *module; /* borrowed */
    const struct decoder *decoder;
    GArray *functions; /* struct code_function, ascending and disjoint */
    GArray *branches;  /* struct code_branch, ascending */
    uint8_t *marks;    /* see code_marks() */
};

/* Lists the functions, and leaves the rest to code_map_scan(). */
void code_map_init(struct code_map *map, const struct plan_module *module,
                   const struct decoder *decoder);
void code_map_clear(struct code_map *map);

static inline struct code_function *code_function(const struct code_map *map, uint32_t index)
{
    return &g_array_index(map->functions, struct code_function, index);
}

/* These return NO_FUNCTION if there is none. */
uint32_t code_function_holding(const struct code_map *map, uint32_t offset);
uint32_t code_function_starting_at(const struct code_map *map, uint32_t offset);

/* The bits of enum byte_mark for an offset in the code. */
static inline uint8_t *code_marks(const struct code_map *map, uint32_t offset)
{
    return &map->marks[offset - map->module->code.range.start];
}

/* False for any offset outside the code. */
static inline bool code_is(const struct code_map *map, uint64_t offset, enum byte_mark mark)
{
    return plan_range_holds(map->module->code.range, offset) &&
           *code_marks(map, (uint32_t)offset) & mark;
}

#endif
