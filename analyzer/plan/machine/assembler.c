#include "analyzer/plan/machine/assembler.h"

static const guint entry_sizes[ARCPROF_PLAN_TABLES] = {
    [ARCPROF_PLAN_STUBS] = 1,
    [ARCPROF_PLAN_STUB_BRANCHES] = sizeof(uint32_t),
    [ARCPROF_PLAN_STUB_PAGES] = sizeof(uint32_t),
    [ARCPROF_PLAN_STUB_COUNTERS] = sizeof(uint32_t),
    [ARCPROF_PLAN_BRANCH_PATCHES] = sizeof(struct arcprof_patch),
    [ARCPROF_PLAN_BYTE_PATCHES] = sizeof(struct arcprof_patch),
    [ARCPROF_PLAN_ORIGINS] = sizeof(struct arcprof_origin),
    [ARCPROF_PLAN_FUNCTIONS] = sizeof(struct arcprof_planned_function),
    [ARCPROF_PLAN_IMPORTS] = sizeof(struct arcprof_import),
    [ARCPROF_PLAN_SITES] = sizeof(struct arcprof_site),
    [ARCPROF_PLAN_CALLER_CACHES] = sizeof(uint32_t),
};

void assembler_init(struct assembler *assembler, const struct plan_module *module,
                    uint32_t cells_size)
{
    *assembler = (struct assembler){.module = module, .cells_size = cells_size};
    for (int i = 0; i < ARCPROF_PLAN_TABLES; i++)
        assembler->tables[i] = g_array_new(false, false, entry_sizes[i]);
}

void assembler_clear(struct assembler *assembler)
{
    for (int i = 0; i < ARCPROF_PLAN_TABLES; i++)
        g_array_unref(assembler->tables[i]);
}

void assembler_restart(struct assembler *assembler)
{
    for (int i = 0; i < ARCPROF_PLAN_TABLES; i++)
        g_array_set_size(assembler->tables[i], 0);
}

void assembler_relocate_next(struct assembler *assembler, enum arcprof_plan_table table)
{
    uint32_t here = assembler_here(assembler);
    g_array_append_val(assembler->tables[table], here);
}

void assembler_set_origin(struct assembler *assembler, uint32_t offset)
{
    GArray *origins = assembler->tables[ARCPROF_PLAN_ORIGINS];
    struct arcprof_origin origin = {assembler_here(assembler), offset};
    struct arcprof_origin *last =
        origins->len ? &g_array_index(origins, struct arcprof_origin, origins->len - 1) : NULL;
    if (last && last->stub == origin.stub)
        last->offset = offset;
    else if (!last || last->offset != offset)
        g_array_append_val(origins, origin);
}

void assembler_patch(struct assembler *assembler, enum arcprof_plan_table table, uint32_t offset,
                     uint32_t value)
{
    g_array_append_val(assembler->tables[table], ((struct arcprof_patch){offset, value}));
}

static struct arcprof_plan describe_module(const struct assembler *assembler)
{
    const struct plan_module *module = assembler->module;
    struct plan_range code = module->code.range;
    struct arcprof_plan plan = {
        .version = ARCPROF_PLAN_VERSION,
        .base = module->base,
        .code_checksum = arcprof_plan_checksum(module->code.bytes, code.end - code.start),
        .machine = module->machine,
        .module_size = module->size,
        .code_start = code.start,
        .code_end = code.end,
        .plt_start = UINT32_MAX,
        .cells_size = assembler->cells_size,
        .guards_branches = module->guards_branches,
    };
    /* Only the first section of stubs serves lazy binding. */
    if (module->plt->len > 0) {
        plan.plt_start = g_array_index(module->plt, struct plan_range, 0).start;
        plan.plt_end = g_array_index(module->plt, struct plan_range, 0).end;
    }
    return plan;
}

GBytes *assembler_finish(const struct assembler *assembler)
{
    struct arcprof_plan plan = describe_module(assembler);
    uint64_t size = sizeof plan;
    for (int i = 0; i < ARCPROF_PLAN_TABLES; i++) {
        plan.tables[i].offset = (uint32_t)size;
        plan.tables[i].count = assembler->tables[i]->len;
        size += (uint64_t)assembler->tables[i]->len * entry_sizes[i];
        size += -size % sizeof(uint64_t);
    }
    if (size > PLAN_LARGEST_MODULE)
        return NULL;
    plan.size = (uint32_t)size;
    char *bytes = g_malloc0(size);
    memcpy(bytes, &plan, sizeof plan);
    for (int i = 0; i < ARCPROF_PLAN_TABLES; i++)
        if (plan.tables[i].count > 0)
            memcpy(bytes + plan.tables[i].offset, assembler->tables[i]->data,
                   (size_t)plan.tables[i].count * entry_sizes[i]);
    ((struct arcprof_plan *)bytes)->checksum = arcprof_plan_own_checksum((void *)bytes);
    return g_bytes_new_take(bytes, size);
}
