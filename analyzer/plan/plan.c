#include "analyzer/plan/plan.h"

#include "analyzer/plan/code/entrances.h"
#include "analyzer/plan/stubs.h"

static GBytes *plan_code(struct code_map *map, const struct encoder *encoder, GError **error)
{
    struct sites sites;
    struct detours detours;
    sites_find(&sites, map);
    detours_choose(&detours, map, &sites, encoder);
    GBytes *plan = stubs_write(&sites, &detours, encoder);
    detours_clear(&detours);
    sites_clear(&sites);
    if (!plan)
        gmon_fail(error, GMON_ERROR_INPUT, "its stubs would take more than 1 GiB");
    return plan;
}

GBytes *plan_make(const struct elf_file *file, GError **error)
{
    struct plan_module module;
    GBytes *plan = NULL;
    if (plan_module_read(&module, file, error)) {
        bool is_x86 = module.machine == EM_X86_64;
        struct code_map map;
        code_map_init(&map, &module, is_x86 ? &x86_64_decoder : &aarch64_decoder);
        if (code_map_complete(&map, error))
            plan = plan_code(&map, is_x86 ? &x86_64_encoder : &aarch64_encoder, error);
        code_map_clear(&map);
    }
    plan_module_clear(&module);
    return plan;
}
