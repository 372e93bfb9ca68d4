#include "analyzer/plan/sites.h"

struct search {
    struct sites *sites;
    struct code_map *map;
    GHashTable *imports; /* from a GOT slot to the number of its import plus 1 */
};

static bool as_import(struct search *search, struct site *site, uint32_t slot, uint32_t plt)
{
    if (slot % sizeof(uint64_t) != 0 || !plan_ranges_hold(search->map->module->got, slot) ||
        plan_offsets_hold(search->map->module->special_calls, slot)) {
        site->kind = SITE_HIDDEN;
        return !instruction_is_call(&site->instruction);
    }
    GArray *imports = search->sites->imports;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(search->imports, GUINT_TO_POINTER(slot)));
    if (number == 0) {
        g_array_append_val(imports, ((struct arcprof_import){slot, 0}));
        number = imports->len;
        g_hash_table_insert(search->imports, GUINT_TO_POINTER(slot), GUINT_TO_POINTER(number));
    }
    if (plt)
        g_array_index(imports, struct arcprof_import, number - 1).plt = plt;
    site->kind = SITE_IMPORT;
    site->callee = number - 1;
    return true;
}

static bool classify_direct(struct search *search, struct site *site)
{
    const struct code_map *map = search->map;
    uint32_t target = site->instruction.target;
    bool is_call = site->instruction.kind == INSTRUCTION_CALL;
    if (plan_ranges_hold(map->module->plt, target))
        return as_import(search, site, map->decoder->find_slot(map->module, target), target);
    site->callee = code_function_holding(map, target);
    if (site->callee == NO_FUNCTION) {
        site->kind = is_call ? SITE_DIRECT : SITE_HIDDEN;
        return plan_range_holds(map->module->code.range, target);
    }
    const struct code_function *callee = code_function(map, site->callee);
    bool is_own = !is_call && site->callee == code_function(map, site->function)->owner;
    site->kind = is_own ? SITE_LOOP : SITE_DIRECT;
    return callee->is_callable &&
           (is_own ? target <= callee->patch_point : target == callee->range.start);
}

static bool is_plain_flow(const struct code_map *map, uint32_t from, uint32_t to)
{
    while (from < to)
        if (code_is(map, ++from, BYTE_IS_TARGET))
            return false;
    return true;
}

/* In a fixed module, a table of functions is used just as a jump table is. */
static bool uses_jump_table(const struct code_map *map, const struct code_branch *branch)
{
    if (branch->source.kind != SOURCE_TABLE || branch->source.offset == NO_OFFSET)
        return branch->source.kind == SOURCE_TABLE;
    const uint8_t *entry = plan_module_bytes(map->module, branch->source.offset, sizeof(uint64_t));
    uint64_t target =
        entry ? gmon_load_uint(entry, sizeof(uint64_t), false) - map->module->base : 0;
    uint32_t first = code_function_holding(map, (uint32_t)target);
    return first != NO_FUNCTION &&
           (target != code_function(map, first)->range.start ||
            !code_function(map, first)->is_callable ||
            (first == branch->function && code_function(map, first)->forbids_entry_stub));
}

/* An indirect jump is a tail call if the frame is gone and it has nowhere to go in its function. */
static bool classify_indirect(struct search *search, struct site *site,
                              const struct code_branch *branch)
{
    const struct code_map *map = search->map;
    const struct branch_source *source = &branch->source;
    uint32_t offset = site->instruction.offset;
    if (site->instruction.is_far && source->kind == SOURCE_MEMORY &&
        plan_ranges_hold(map->module->got, source->offset) &&
        is_plain_flow(map, source->loaded_at, offset))
        return as_import(search, site, source->offset, 0);
    if (instruction_is_call(&site->instruction) || uses_jump_table(map, branch) ||
        !(source->follows_epilogue || plan_module_is_frameless(map->module, offset)))
        return false;
    const struct code_function *function = code_function(map, site->function);
    bool may_stay = function->has_frameless_labels ||
                    code_function(map, function->owner)->has_frameless_labels ||
                    (source->kind == SOURCE_UNKNOWN && function->unmatched_tables > 0);
    site->kind = may_stay ? SITE_HIDDEN : SITE_INDIRECT_TAIL;
    return true;
}

static void match_tables(const struct code_map *map)
{
    for (guint i = 0; i < map->branches->len; i++) {
        const struct code_branch *branch = &g_array_index(map->branches, struct code_branch, i);
        struct code_function *function = code_function(map, branch->function);
        if (function->unmatched_tables > 0 && uses_jump_table(map, branch))
            function->unmatched_tables--;
    }
}

void sites_find(struct sites *sites, struct code_map *map)
{
    *sites = (struct sites){
        .all = g_array_sized_new(false, false, sizeof(struct site), map->branches->len),
        .imports = g_array_new(false, false, sizeof(struct arcprof_import)),
    };
    g_autoptr(GHashTable) imports = g_hash_table_new(NULL, NULL);
    struct search search = {sites, map, imports};
    match_tables(map);
    for (guint i = 0; i < map->branches->len; i++) {
        const struct code_branch *branch = &g_array_index(map->branches, struct code_branch, i);
        struct site site = {branch->instruction, .function = branch->function,
                            .callee = NO_FUNCTION};
        if (!(instruction_is_direct_branch(&site.instruction)
                  ? classify_direct(&search, &site)
                  : classify_indirect(&search, &site, branch)))
            continue;
        if (site_has_counter(&site))
            site.counter = sites->counter_count++;
        g_array_append_val(sites->all, site);
    }
}

void sites_clear(struct sites *sites)
{
    g_array_unref(sites->all);
    g_array_unref(sites->imports);
}

static int compare_offset(const void *offset, const void *site)
{
    uint32_t left = *(const uint32_t *)offset,
             right = ((const struct site *)site)->instruction.offset;
    return (left > right) - (left < right);
}

const struct site *sites_lookup(const struct sites *sites, uint32_t offset)
{
    return sites->all->len == 0 ? NULL
                                : bsearch(&offset, sites->all->data, sites->all->len,
                                          sizeof(struct site), compare_offset);
}
