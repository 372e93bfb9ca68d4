#include "analyzer/plan/code/entrances.h"

#include "analyzer/base/address_order.h"
#include "analyzer/plan/code/scan.h"

static void note_jump(struct code_map *map, uint32_t from, uint32_t index, uint32_t target)
{
    if (index == NO_FUNCTION || index == from)
        return;
    struct code_function *function = code_function(map, index), *jumper = code_function(map, from);
    function->has_several_jumpers |= function->jumper != NO_FUNCTION && function->jumper != from;
    function->jumper = from;
    if (target > function->patch_point) {
        function->is_entered_inside = true;
        jumper->jumps_into_previous |= jumper->previous == index;
    }
}

static void note_branches(struct code_map *map)
{
    for (guint i = 0; i < map->branches->len; i++) {
        const struct code_branch *branch = &g_array_index(map->branches, struct code_branch, i);
        uint32_t target = branch->instruction.target, index;
        if (!instruction_is_direct_branch(&branch->instruction) ||
            (index = code_function_holding(map, target)) == NO_FUNCTION)
            continue;
        struct code_function *function = code_function(map, index);
        bool is_call = branch->instruction.kind == INSTRUCTION_CALL;
        if (!is_call)
            note_jump(map, branch->function, index, target);
        function->is_called |= is_call && target == function->range.start;
        /* A branch that skips only the landing instruction is no site, but enters the function. */
        function->has_unseen_callers |= (is_call || index != branch->function) &&
                                        target > function->range.start &&
                                        target <= function->patch_point;
    }
}

/* Returns the target of the entry at `at`, or NO_OFFSET if that is no entry of a jump table. */
static uint32_t table_target(const struct code_map *map, const struct code_reference *table,
                             uint64_t at, size_t size)
{
    const uint8_t *bytes = plan_module_bytes(map->module, at, size);
    if (!bytes)
        return NO_OFFSET;
    uint64_t value = gmon_load_uint(bytes, size, false);
    uint64_t target = table->kind == REFERS_TO_POINTER_TABLE ? value - map->module->base
                                                             : (uint32_t)(table->target + value);
    return code_is(map, target, BYTE_STARTS_INSTRUCTION) ? (uint32_t)target : NO_OFFSET;
}

/* Reads what may be a jump table, up to `end`. It is taken for one if it leads into the function
 * that refers to it, and is not just a list of functions. Any other function whose start it holds
 * may be called through it. */
static void read_table(struct code_map *map, const struct code_reference *table, uint64_t end)
{
    struct code_function *function = code_function(map, table->function);
    size_t size = table->kind == REFERS_TO_POINTER_TABLE ? sizeof(uint64_t) : sizeof(uint32_t);
    bool leads_inside = false, restarts = false, lists_functions = true;
    uint32_t target;
    for (uint64_t at = table->target;
         at + size <= end && (target = table_target(map, table, at, size)) != NO_OFFSET;
         at += size) {
        *code_marks(map, target) |= BYTE_IS_TARGET | BYTE_IS_IN_JUMP_TABLE;
        leads_inside |= plan_range_holds(function->range, target);
        restarts |= target >= function->range.start && target <= function->patch_point;
        note_jump(map, table->function, code_function_holding(map, target), target);
        uint32_t other = code_function_starting_at(map, target);
        lists_functions &= other != NO_FUNCTION;
        if (other != NO_FUNCTION)
            code_function(map, other)->is_pointed_to = true;
    }
    if (lists_functions && table->kind == REFERS_TO_POINTER_TABLE)
        return;
    function->unmatched_tables += leads_inside;
    /* A case that starts the function again would look like a call. */
    function->forbids_entry_stub |= restarts;
}

/* A table ends where the next thing that the code refers to begins. */
static void read_tables(struct code_map *map, const GArray *references)
{
    g_autoptr(GArray) tables = g_array_new(false, false, sizeof(struct code_reference));
    for (guint i = 0; i < references->len; i++) {
        const struct code_reference *reference =
            &g_array_index(references, struct code_reference, i);
        if (reference->kind == REFERS_TO_POINTER_TABLE ||
            (reference->kind == REFERS_TO_ADDRESS && map->decoder->has_relative_tables &&
             table_target(map, reference, reference->target, sizeof(uint32_t)) != NO_OFFSET))
            g_array_append_vals(tables, reference, 1);
    }
    address_sort(tables);
    for (guint i = 0; i < tables->len; i++) {
        const struct code_reference *table = &g_array_index(tables, struct code_reference, i);
        read_table(map, table, i + 1 < tables->len ? table[1].target : UINT64_MAX);
    }
}

static void note_pointer(struct code_map *map, uint32_t target)
{
    if (!plan_range_holds(map->module->code.range, target))
        return;
    uint32_t index = code_function_holding(map, target);
    /* A word that leads into the middle of an instruction is some other number. */
    if (index == NO_FUNCTION || code_is(map, target, BYTE_STARTS_INSTRUCTION))
        *code_marks(map, target) |= BYTE_IS_TARGET;
    if (index == NO_FUNCTION)
        return;
    struct code_function *function = code_function(map, index);
    if (target == function->range.start)
        function->is_pointed_to = true;
    else if (code_is(map, target, BYTE_STARTS_INSTRUCTION) &&
             !code_is(map, target, BYTE_IS_IN_JUMP_TABLE) && !function->has_frameless_labels)
        function->has_frameless_labels = plan_module_is_frameless(map->module, target);
}

static void note_unseen_caller(struct code_map *map, uint32_t target)
{
    if (code_is(map, target, BYTE_STARTS_INSTRUCTION))
        *code_marks(map, target) |= BYTE_IS_TARGET;
    uint32_t index = code_function_starting_at(map, target);
    if (index != NO_FUNCTION)
        code_function(map, index)->has_unseen_callers = true;
}

static void note_reference(struct code_map *map, const struct code_reference *reference)
{
    uint32_t target = (uint32_t)reference->target, index;
    if (!plan_range_holds(map->module->code.range, target))
        return;
    if (reference->kind == MAY_BRANCH)
        note_unseen_caller(map, target);
    else if (reference->kind == REFERS_TO_ADDRESS ||
             (reference->kind == MAY_REFER_TO_FUNCTION &&
              (code_function_starting_at(map, target) != NO_FUNCTION ||
               code_function_holding(map, target) == reference->function)))
        note_pointer(map, target);
    else if (reference->kind == READS_BYTES &&
             (index = code_function_holding(map, target)) != NO_FUNCTION)
        code_function(map, index)->is_opaque = true;
}

static void note_offsets(struct code_map *map, const GArray *offsets,
                         void (*note)(struct code_map *, uint32_t))
{
    for (guint i = 0; i < offsets->len; i++)
        note(map, g_array_index(offsets, uint32_t, i));
}

static void note_special_convention(struct code_map *map, uint32_t offset)
{
    uint32_t index = code_function_starting_at(map, offset);
    if (index != NO_FUNCTION)
        code_function(map, index)->forbids_entry_stub = true;
}

/* A compiler describes a cold part right after its function, and puts its code elsewhere. So a
 * function that only the one before it jumps to is such a part, unless it looks like the next
 * function in every way. */
static bool is_part_of_previous(const struct code_map *map, uint32_t index)
{
    const struct code_function *function = code_function(map, index);
    bool is_pointed_to =
        function->is_pointed_to && !code_is(map, function->range.start, BYTE_IS_IN_JUMP_TABLE);
    if (function->previous == NO_FUNCTION || function->jumper != function->previous ||
        function->has_several_jumpers || function->is_called || is_pointed_to)
        return false;
    return !function->is_callable ||
           (!function->has_unseen_callers &&
            (function->previous + 1 != index || function->is_entered_inside ||
             function->jumps_into_previous));
}

static void classify(struct code_map *map, uint32_t index)
{
    struct code_function *function = code_function(map, index);
    const struct decoder *decoder = map->decoder;
    function->is_callable =
        plan_module_is_frameless(map->module, function->range.start) &&
        !(decoder->reads_flags && decoder->reads_flags(map->module, function->range));
    if (is_part_of_previous(map, index)) {
        function->is_callable = false;
        function->owner = function->previous;
    }
    function->has_unseen_callers |= function->is_pointed_to;
}

/* Padding that a branch leads into runs from there on. */
static void revive_padding(const struct code_map *map)
{
    bool is_alive = false;
    uint8_t *end = code_marks(map, map->module->code.range.end);
    for (uint8_t *marks = map->marks; marks < end; marks++) {
        is_alive = *marks & BYTE_IS_DEAD && (is_alive || *marks & BYTE_IS_TARGET);
        if (is_alive)
            *marks &= (uint8_t)~BYTE_IS_DEAD;
    }
}

bool code_map_complete(struct code_map *map, GError **error)
{
    g_autoptr(GArray) references = g_array_new(false, false, sizeof(struct code_reference));
    if (!code_map_scan(map, references, error))
        return false;
    note_branches(map);
    read_tables(map, references);
    for (guint i = 0; i < references->len; i++)
        note_reference(map, &g_array_index(references, struct code_reference, i));
    note_offsets(map, map->module->pointers, note_pointer);
    note_offsets(map, map->module->exports, note_unseen_caller);
    note_offsets(map, map->module->early_functions, note_unseen_caller);
    note_offsets(map, map->module->special_calls, note_special_convention);
    for (guint i = 0; i < map->functions->len; i++)
        classify(map, i);
    revive_padding(map);
    return true;
}
