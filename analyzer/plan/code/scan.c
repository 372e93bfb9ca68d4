#include "analyzer/plan/code/scan.h"

enum { SMALLEST_ALIGNMENT = 8, LONGEST_PADDING = 4096 };

struct scan {
    struct code_map *map;
    GArray *references;
    GArray *instructions; /* of the function in hand */
    GArray *offsets;      /* for the decoder to append to */
    const char *refusal;
};

static void add_reference(struct scan *scan, uint32_t function, uint32_t target,
                          enum code_reference_kind kind)
{
    if (target != NO_OFFSET)
        g_array_append_val(scan->references, ((struct code_reference){target, function, kind}));
}

static void add_offsets(struct scan *scan, uint32_t function, enum code_reference_kind kind)
{
    for (guint i = 0; i < scan->offsets->len; i++) {
        uint32_t target = g_array_index(scan->offsets, uint32_t, i);
        if (plan_range_holds(scan->map->module->code.range, target))
            add_reference(scan, function, target, kind);
    }
    g_array_set_size(scan->offsets, 0);
}

static void guess_targets(struct scan *scan, struct plan_range range)
{
    scan->map->decoder->guess_targets(scan->map->module, range, scan->offsets);
    add_offsets(scan, NO_FUNCTION, MAY_BRANCH);
}

/* The C library jumps over a LOCK prefix while it has one thread. */
static bool lands_on_instruction(const struct code_map *map, uint32_t target)
{
    enum { LOCK = 0xf0 };
    return code_is(map, target, BYTE_STARTS_INSTRUCTION) ||
           (code_is(map, target - 1, BYTE_STARTS_INSTRUCTION) &&
            map->module->machine == EM_X86_64 &&
            *plan_module_code(map->module, target - 1) == LOCK);
}

/* False if the range holds something other than code: its instructions do not fill it exactly, or
 * one of its branches lands inside an instruction. */
static bool decode_function(struct scan *scan, struct plan_range range)
{
    struct code_map *map = scan->map;
    GArray *all = scan->instructions;
    guint count = 0;
    for (uint32_t at = range.start; at < range.end; count++) {
        if (count == all->len)
            g_array_set_size(all, 2 * count + 1);
        struct instruction *next = &g_array_index(all, struct instruction, count);
        if (!map->decoder->decode(map->module, at, range.end, next))
            return false;
        *code_marks(map, at) |= BYTE_STARTS_INSTRUCTION;
        at += next->length;
    }
    g_array_set_size(all, count);
    for (guint i = 0; i < count; i++) {
        const struct instruction *next = &g_array_index(all, struct instruction, i);
        if (instruction_is_direct_branch(next) && plan_range_holds(range, next->target) &&
            !lands_on_instruction(map, next->target))
            return false;
    }
    return true;
}

/* A function that is passed to memcpy() is run or checked somewhere else, as by a JIT compiler. */
static void check_for_copy(struct scan *scan, const struct code_branch *branch,
                           const struct instruction *call)
{
    const struct code_map *map = scan->map;
    const struct plan_module *module = map->module;
    uint32_t slot = branch->source.offset;
    if (instruction_is_direct_branch(call) && plan_ranges_hold(module->plt, call->target))
        slot = map->decoder->find_slot(module, call->target);
    if (slot == NO_OFFSET || !plan_offsets_hold(module->copying_slots, slot))
        return;
    uint32_t source =
        map->decoder->find_second_argument(module, (void *)scan->instructions->data, call);
    if (code_function_holding(map, source) != NO_FUNCTION)
        scan->refusal = "it copies its own code";
}

static void scan_branch(struct scan *scan, uint32_t index, const struct instruction *next)
{
    struct code_map *map = scan->map;
    const struct code_function *function = code_function(map, index);
    struct code_branch branch = {*next, {.offset = NO_OFFSET}, index};
    if (!instruction_is_direct_branch(next)) {
        branch.source =
            map->decoder->find_source(map->module, (void *)scan->instructions->data, next);
        if (branch.source.kind == SOURCE_TABLE)
            add_reference(scan, index, branch.source.offset, REFERS_TO_POINTER_TABLE);
    } else if (plan_range_holds(map->module->code.range, next->target)) {
        *code_marks(map, next->target) |= BYTE_IS_TARGET;
        if (next->target > function->patch_point && next->target < function->range.end)
            return;
    }
    check_for_copy(scan, &branch, next);
    g_array_append_val(map->branches, branch);
}

/* Padding is dead up to the first byte that turns out to be a target. */
static void mark_dead(const struct code_map *map, struct plan_range range)
{
    for (uint32_t at = range.start; at < range.end; at++)
        *code_marks(map, at) |= BYTE_IS_DEAD;
}

/* Returns whether control can run off the function's end. */
static bool scan_instructions(struct scan *scan, uint32_t index)
{
    struct code_function *function = code_function(scan->map, index);
    uint32_t padding_start = NO_OFFSET;
    bool runs_on = true;
    for (guint i = 0; i < scan->instructions->len; i++) {
        const struct instruction *next = &g_array_index(scan->instructions, struct instruction, i);
        if (next->kind == INSTRUCTION_PADDING)
            continue;
        /* A NOP that aligns nothing may be a landing pad for exceptions. */
        if (padding_start != NO_OFFSET && next->offset % SMALLEST_ALIGNMENT == 0)
            mark_dead(scan->map, (struct plan_range){padding_start, next->offset});
        padding_start = instruction_ends_flow(next) ? next->offset + next->length : NO_OFFSET;
        runs_on = !instruction_ends_flow(next) && !instruction_is_call(next);
        if (next->kind == INSTRUCTION_LANDING && next->offset == function->patch_point)
            function->patch_point += next->length;
        if (next->uses_counter_register)
            scan->refusal = PLAN_USES_COUNTER_REGISTER;
        function->forbids_entry_stub |= next->disturbs_hooks;
        if (next->reference)
            add_reference(scan, index, next->target,
                          next->reference == REFERENCE_LOAD ? READS_BYTES : REFERS_TO_ADDRESS);
        if (next->kind >= INSTRUCTION_CALL && next->kind != INSTRUCTION_RETURN)
            scan_branch(scan, index, next);
    }
    if (padding_start != NO_OFFSET)
        mark_dead(scan->map, (struct plan_range){padding_start, function->range.end});
    return runs_on;
}

/* Returns the end of the padding at the start of a gap between functions. */
static uint32_t skip_padding(const struct code_map *map, struct plan_range gap)
{
    struct instruction next;
    uint32_t end = MIN(gap.end, gap.start + LONGEST_PADDING);
    while (gap.start < end && map->decoder->decode(map->module, gap.start, gap.end, &next) &&
           next.kind == INSTRUCTION_PADDING)
        gap.start += next.length;
    return gap.start;
}

static void scan_function(struct scan *scan, uint32_t index)
{
    struct code_map *map = scan->map;
    struct code_function *function = code_function(map, index);
    *code_marks(map, function->range.start) |= BYTE_IS_TARGET;
    function->is_opaque = function->is_opaque || !decode_function(scan, function->range);
    if (function->is_opaque) {
        guess_targets(scan, function->range);
        return;
    }
    function->runs_into_next = scan_instructions(scan, index);
    const struct instruction *all = (void *)scan->instructions->data;
    if (map->decoder->find_addresses)
        map->decoder->find_addresses(map->module, all, scan->instructions->len, scan->offsets);
    add_offsets(scan, index, MAY_REFER_TO_FUNCTION);

    struct plan_range gap = {function->range.end, function->range.end};
    if (index + 1 < map->functions->len)
        gap.end = code_function(map, index + 1)->range.start;
    uint32_t padding_end = skip_padding(map, gap);
    if (function->runs_into_next)
        add_reference(scan, index, padding_end, MAY_BRANCH);
    else if (padding_end == gap.end && instruction_ends_flow(&all[scan->instructions->len - 1]))
        mark_dead(map, gap);
}

/* Code that the unwind table leaves out can call any function too. */
static void scan_gaps(struct scan *scan, struct plan_range section)
{
    const struct code_map *map = scan->map;
    struct plan_range code = map->module->code.range;
    uint32_t at = MAX(section.start, code.start), end = MIN(section.end, code.end);
    for (guint i = 0; at < end; i++) {
        struct plan_range next =
            i < map->functions->len ? code_function(map, i)->range : (struct plan_range){end, end};
        if (at < next.start && !code_is(map, at, BYTE_IS_DEAD))
            guess_targets(scan, (struct plan_range){at, MIN(next.start, end)});
        at = MAX(at, next.end);
    }
}

bool code_map_scan(struct code_map *map, GArray *references, GError **error)
{
    g_autoptr(GArray) instructions = g_array_new(false, false, sizeof(struct instruction));
    g_autoptr(GArray) offsets = g_array_new(false, false, sizeof(uint32_t));
    struct scan scan = {map, references, instructions, offsets, NULL};
    for (guint i = 0; i < map->functions->len && !scan.refusal; i++)
        scan_function(&scan, i);
    const GArray *sections = map->module->executable;
    for (guint i = 0; i < sections->len; i++) {
        struct plan_range section = g_array_index(sections, struct plan_range, i);
        if (!plan_ranges_hold(map->module->plt, section.start))
            scan_gaps(&scan, section);
    }
    return !scan.refusal || gmon_fail(error, GMON_ERROR_INPUT, "%s", scan.refusal);
}
