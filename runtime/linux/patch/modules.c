#include "runtime/linux/patch/modules.h"

#include "gmon/format/counters_format.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"

#include <stdatomic.h>

static ARCPROF_LARGE struct arcprof_patched_module modules[ARCPROF_MOST_MODULES];
static atomic_uint module_count;

struct arcprof_patched_module *arcprof_patched_module_add(void)
{
    unsigned index = 0;
    while (index < module_count && modules[index].end)
        index++;
    if (index == ARCPROF_MOST_MODULES)
        return NULL;
    modules[index] = (struct arcprof_patched_module){0};
    if (index == module_count)
        module_count++;
    return &modules[index];
}

struct arcprof_patched_module *arcprof_patched_module_next(struct arcprof_patched_module *module)
{
    for (module = module ? module + 1 : modules; module < modules + module_count; module++)
        if (module->end)
            return module;
    return NULL;
}

struct arcprof_patched_module *arcprof_patched_module_at(uintptr_t address)
{
    struct arcprof_patched_module *module = NULL;
    while ((module = arcprof_patched_module_next(module)) &&
           (address < module->base || address >= module->end))
        continue;
    return module;
}

struct arcprof_patched_module *arcprof_patched_module_of_stub(uintptr_t address)
{
    struct arcprof_patched_module *module = NULL;
    while ((module = arcprof_patched_module_next(module)) &&
           address - (uintptr_t)module->cells >= module->stub_area_size)
        continue;
    return module;
}

uint64_t arcprof_patched_target(uintptr_t address)
{
    const struct arcprof_patched_module *module = arcprof_patched_module_at(address);
    return module && module->number && address - module->base <= UINT32_MAX
               ? (uint64_t)module->number << 32 | (address - module->base)
               : ARCPROF_TARGET_VARIES;
}

/* Returns NULL if `module` is NULL or has no stubs. */
static const struct arcprof_origin *find_origin(const struct arcprof_patched_module *module,
                                                uintptr_t pc)
{
    uint32_t count = module ? module->plan->tables[ARCPROF_PLAN_ORIGINS].count : 0;
    if (count == 0)
        return NULL;
    const struct arcprof_origin *origin = arcprof_plan_table(module->plan, ARCPROF_PLAN_ORIGINS);
    for (; count > 1; count -= count / 2)
        origin += origin[count / 2].stub <= pc - (uintptr_t)module->cells ? count / 2 : 0;
    return origin;
}

uintptr_t arcprof_patched_later_copy(uintptr_t pc, uintptr_t address)
{
    enum { MOST_ORIGINS_OF_A_STUB = 16 };
    const struct arcprof_patched_module *module = arcprof_patched_module_of_stub(pc);
    const struct arcprof_origin *origin = find_origin(module, pc);
    if (!origin || address <= module->base + origin->offset)
        return address;
    const struct arcprof_origin *end = arcprof_plan_table(module->plan, ARCPROF_PLAN_ORIGINS);
    end += module->plan->tables[ARCPROF_PLAN_ORIGINS].count;
    for (int i = 0; i < MOST_ORIGINS_OF_A_STUB && ++origin < end; i++)
        if (origin->offset < ARCPROF_ORIGIN_FRAMED && module->base + origin->offset == address)
            return (uintptr_t)module->cells + origin->stub;
    return address;
}

struct arcprof_stub_state arcprof_patched_find_stub(uintptr_t pc)
{
    const struct arcprof_patched_module *module = arcprof_patched_module_of_stub(pc);
    const struct arcprof_origin *origin = find_origin(module, pc);
    if (!origin)
        return (struct arcprof_stub_state){ARCPROF_NOT_IN_STUB, pc};
    return (struct arcprof_stub_state){
        origin->offset == ARCPROF_ORIGIN_FRAMELESS ? ARCPROF_STUB_COUNTS
        : origin->offset == ARCPROF_ORIGIN_FRAMED  ? ARCPROF_STUB_COUNTS_IN_FRAME
                                                   : ARCPROF_STUB_RUNS_MOVED_CODE,
        module->base + origin->offset};
}

/* Only on x86-64 is a call moved, and only when the jump to its stub covers a part of it. */
bool arcprof_patched_follows_moved_call(uintptr_t pc)
{
    enum { JUMP = 0xe9, JUMP_SIZE = 5, FARTHEST = 2 * JUMP_SIZE + 2 };
    const struct arcprof_patched_module *module = arcprof_patched_module_at(pc);
    if (!module || !module->plan || pc - module->base < module->plan->code_start + FARTHEST ||
        pc - module->base > module->plan->code_end)
        return false;
    for (const uint8_t *jump = (const uint8_t *)pc - FARTHEST; (uintptr_t)jump + JUMP_SIZE <= pc;
         jump++) {
        int32_t distance;
        __builtin_memcpy(&distance, jump + 1, sizeof distance);
        if (*jump == JUMP &&
            (uintptr_t)jump + JUMP_SIZE + (uintptr_t)(intptr_t)distance - (uintptr_t)module->cells <
                module->stub_area_size)
            return true;
    }
    return false;
}

uintptr_t arcprof_patched_uncounted_entry(uintptr_t address)
{
    const struct arcprof_patched_module *module = arcprof_patched_module_at(address);
    const struct arcprof_planned_function *function =
        module && module->plan ? arcprof_plan_function(module->plan, address - module->base) : NULL;
    return function && function->uncounted_entry
               ? (uintptr_t)module->cells + function->uncounted_entry
               : address;
}

bool arcprof_patched_code_id(uintptr_t start, uint8_t id[ARCPROF_CODE_ID_SIZE])
{
    const struct arcprof_patched_module *module = arcprof_patched_module_at(start);
    if (module && module->plan)
        arcprof_copy(id, module->code_id, sizeof module->code_id);
    return module && module->plan;
}
