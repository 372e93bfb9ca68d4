#include "analyzer/plan/stubs.h"

/* The places in a detour's stub that other stubs jump to. */
struct labels {
    uint32_t moved;     /* the moved instructions, after any counting */
    uint32_t uncounted; /* for a detour at a patch point: the function from its very start */
    uint32_t cache;     /* as in struct arcprof_planned_function */
};

struct writer {
    struct assembler assembler;
    const struct code_map *map;
    const struct sites *sites;
    const struct detours *detours;
    const struct encoder *encoder;
    struct labels *labels; /* for each detour */
};

static void jump_to_module(struct writer *writer, uint32_t offset)
{
    writer->encoder->jump(&writer->assembler, (struct destination){IN_MODULE, offset});
}

static void jump_to_stub(struct writer *writer, uint32_t offset)
{
    writer->encoder->jump(&writer->assembler, (struct destination){IN_STUB_AREA, offset});
}

/* The number of the detour at the entry of a site's callee, or NO_DETOUR. */
static uint32_t callees_detour(const struct writer *writer, const struct site *site)
{
    bool has_callee =
        (site->kind == SITE_DIRECT || site->kind == SITE_LOOP) && site->callee != NO_FUNCTION;
    return has_callee ? writer->detours->functions[site->callee].detour : NO_DETOUR;
}

static uint32_t callees_stub(const struct writer *writer, const struct site *site)
{
    const struct labels *labels = &writer->labels[callees_detour(writer, site)];
    return site->instruction.target == code_function(writer->map, site->callee)->range.start
               ? labels->uncounted
               : labels->moved;
}

static void jump_to_callee(struct writer *writer, const struct site *site)
{
    if (site->kind == SITE_IMPORT)
        writer->encoder->call_import(
            &writer->assembler,
            g_array_index(writer->sites->imports, struct arcprof_import, site->callee).slot,
            site->callee);
    else if (callees_detour(writer, site) != NO_DETOUR)
        jump_to_stub(writer, callees_stub(writer, site));
    else
        jump_to_module(writer, site->instruction.target);
}

/* Does the rest of a moved branch, once a call has set its return address or a condition holds. */
static void write_transfer(struct writer *writer, const struct instruction *branch)
{
    const struct site *site = sites_lookup(writer->sites, branch->offset);
    if (site && site->kind == SITE_INDIRECT_TAIL) {
        writer->encoder->jump_with_note(&writer->assembler, branch);
    } else if (site && site->kind != SITE_HIDDEN) {
        if (site_has_counter(site))
            writer->encoder->count_site(&writer->assembler, site->counter);
        jump_to_callee(writer, site);
    } else if (instruction_is_direct_branch(branch)) {
        jump_to_module(writer, branch->target);
    } else if (branch->kind == INSTRUCTION_INDIRECT_CALL) {
        writer->encoder->end_indirect_call(&writer->assembler, branch);
    } else {
        writer->encoder->move(&writer->assembler, branch);
    }
}

static void write_moved_instruction(struct writer *writer, const struct instruction *next)
{
    struct assembler *assembler = &writer->assembler;
    uint32_t start = assembler_here(assembler);
    assembler_set_origin(assembler, next->offset);
    if (next->kind < INSTRUCTION_CALL || next->kind == INSTRUCTION_RETURN) {
        writer->encoder->move(assembler, next);
        return;
    }
    if (next->kind == INSTRUCTION_CONDITIONAL_JUMP)
        writer->encoder->begin_condition(assembler, next);
    if (instruction_is_call(next))
        writer->encoder->begin_call(assembler, next);
    write_transfer(writer, next);
    if (next->kind == INSTRUCTION_CONDITIONAL_JUMP)
        writer->encoder->end_condition(assembler, start);
}

/* Runs the module's instructions from `start` to `end`, and goes on from there. */
static void write_moved(struct writer *writer, uint32_t start, uint32_t end)
{
    const struct code_map *map = writer->map;
    struct instruction next = {.kind = INSTRUCTION_PLAIN};
    for (; start < end && map->decoder->decode(map->module, start, end, &next);
         start += next.length)
        write_moved_instruction(writer, &next);
    if (!instruction_ends_flow(&next) && !instruction_is_call(&next)) {
        assembler_set_origin(&writer->assembler, end);
        jump_to_module(writer, end);
    }
}

static const struct detour *detour_at(const struct writer *writer, uint32_t index)
{
    return &g_array_index(writer->detours->all, struct detour, index);
}

static uint32_t begin_stub(struct writer *writer)
{
    writer->encoder->align(&writer->assembler);
    return assembler_here(&writer->assembler);
}

static uint32_t write_entry_count(struct writer *writer, uint32_t function, struct labels *labels)
{
    GArray *caches = writer->assembler.tables[ARCPROF_PLAN_CALLER_CACHES];
    uint32_t counter = writer->sites->counter_count + caches->len * ARCPROF_CACHE_COUNTERS;
    if (writer->encoder->has_caller_caches)
        labels->cache = g_array_append_val(caches, function)->len;
    return writer->encoder->count_entry(&writer->assembler, function, counter);
}

static void write_detour(struct writer *writer, uint32_t index)
{
    const struct detour *detour = detour_at(writer, index);
    const struct function_plan *plan = &writer->detours->functions[detour->function];
    uint32_t start = (uint32_t)detour->start;
    uint32_t function_start = code_function(writer->map, detour->function)->range.start;
    struct assembler *assembler = &writer->assembler;
    struct labels *labels = &writer->labels[index];
    uint32_t stub = begin_stub(writer);
    if (plan->detour == index && plan->counts_entry)
        stub = write_entry_count(writer, function_start, labels);
    writer->encoder->patch_jump(assembler, detour->island ? detour->island : start, stub);
    if (detour->island)
        writer->encoder->patch_near_jump(assembler, start, detour->island);
    labels->moved = labels->uncounted = assembler_here(assembler);
    write_moved(writer, start, detour->end);
    if (plan->detour == index && start != function_start) {
        labels->uncounted = begin_stub(writer);
        write_moved(writer, function_start, detour->end);
    }
}

/* The stub runs the first instructions of a callee that has a detour, which saves a jump. */
static void write_site(struct writer *writer, const struct site *site)
{
    struct assembler *assembler = &writer->assembler;
    if (site->kind == SITE_LOOP) {
        writer->encoder->redirect(assembler, &site->instruction, callees_stub(writer, site));
        return;
    }
    writer->encoder->redirect(assembler, &site->instruction, begin_stub(writer));
    writer->encoder->count_site(assembler, site->counter);
    uint32_t detour = callees_detour(writer, site);
    if (detour == NO_DETOUR)
        jump_to_callee(writer, site);
    else
        write_moved(writer, site->instruction.target, detour_at(writer, detour)->end);
}

static void write_detours(struct writer *writer)
{
    writer->encoder->begin(&writer->assembler);
    for (guint i = 0; i < writer->detours->all->len; i++)
        write_detour(writer, i);
}

/* The sites' stubs are in the order of the code, so that those of a hot function share lines and
 * pages. Most detours are never taken, and would only thin them out. */
static void write_sites(struct writer *writer)
{
    for (guint i = 0; i < writer->sites->all->len; i++)
        if (detours_redirect(writer->detours, site_at(writer->sites, i)))
            write_site(writer, site_at(writer->sites, i));
}

static void list_functions(struct writer *writer)
{
    for (guint i = 0; i < writer->map->functions->len; i++) {
        const struct function_plan *plan = &writer->detours->functions[i];
        struct arcprof_planned_function function = {
            code_function(writer->map, i)->range.start,
            plan->counts_entry ? writer->labels[plan->detour].uncounted : 0,
            (plan->is_exact ? ARCPROF_FUNCTION_EXACT : 0U) |
                (plan->hides_tail_calls ? ARCPROF_FUNCTION_HIDES_TAIL_CALLS : 0U) |
                (code_function(writer->map, i)->runs_into_next ? ARCPROF_FUNCTION_RUNS_INTO_NEXT
                                                               : 0U),
            plan->counts_entry ? writer->labels[plan->detour].cache : 0,
        };
        if (code_function(writer->map, i)->is_callable)
            g_array_append_val(writer->assembler.tables[ARCPROF_PLAN_FUNCTIONS], function);
    }
}

static void list_sites(struct writer *writer)
{
    for (guint i = 0; i < writer->sites->all->len; i++) {
        const struct site *site = site_at(writer->sites, i);
        const struct instruction *branch = &site->instruction;
        struct arcprof_site entry = {
            branch->offset + branch->length,
            site->kind == SITE_IMPORT ? site->callee : branch->target,
            (site->kind == SITE_IMPORT ? ARCPROF_SITE_IMPORT : 0U) |
                (instruction_is_call(branch) ? 0U : ARCPROF_SITE_JUMP),
        };
        if (site_has_counter(site))
            g_array_append_val(writer->assembler.tables[ARCPROF_PLAN_SITES], entry);
    }
    const GArray *imports = writer->sites->imports;
    g_array_append_vals(writer->assembler.tables[ARCPROF_PLAN_IMPORTS], imports->data,
                        imports->len);
}

GBytes *stubs_write(const struct sites *sites, const struct detours *detours,
                    const struct encoder *encoder)
{
    g_autofree struct labels *labels = g_new0(struct labels, detours->all->len);
    struct writer writer = {.map = detours->map, sites, detours, encoder, labels};
    uint32_t cells_size = import_cell_offset(sites->imports->len);
    assembler_init(&writer.assembler, detours->map->module,
                   cells_size + -cells_size % encoder->page_size);
    /* The size of a stub does not depend on any label, so a first pass finds them all. */
    write_detours(&writer);
    assembler_restart(&writer.assembler);
    write_detours(&writer);
    write_sites(&writer);
    list_functions(&writer);
    list_sites(&writer);
    GBytes *plan = assembler_finish(&writer.assembler);
    assembler_clear(&writer.assembler);
    return plan;
}
