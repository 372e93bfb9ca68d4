#include "analyzer/resolve/location.h"

#include "analyzer/resolve/module/stored_module.h"

bool location_is_runtime(const struct resolved_profile *profile, const struct location *location)
{
    return profile->source->run.recorded && location->symbol != GMON_NONE &&
           location_symbol(location)->roles & SYMBOL_ROLE_RUNTIME;
}

bool location_continues_call(const struct resolved_profile *profile, const struct location *from,
                             const struct location *to)
{
    if (profile->options.clones_apart || from->module != to->module)
        return false;
    const struct symbol *first = location_symbol(from), *second = location_symbol(to);
    return first && second && first->parent == second->parent && second->is_part && !first->is_part;
}

void find_tail_calls(const struct resolved_profile *profile, const struct location *call,
                     const struct location *callee, GArray *symbols)
{
    const struct module *module = call->module;
    if (symbols->len > 0)
        g_array_set_size(symbols, 0);
    bool same_module = module == callee->module;
    if (call->symbol == GMON_NONE || !module->is_own_code ||
        (same_module && callee->symbol == GMON_NONE))
        return;
    bool leaves = !same_module || location_symbol(callee)->kind == SYMBOL_PLT_STUB;
    module_tail_call_path(module, call->address + 1, leaves ? GMON_NONE : callee->symbol, symbols);
    for (guint i = 0; i < symbols->len; i++) {
        struct gmon_tail_call step = {
            .address = call->address + 1,
            .callee = leaves ? STORED_CALLEE_ELSEWHERE : location_symbol(callee)->address,
            .jumper = module->symbols[g_array_index(symbols, uint32_t, i)].address,
            .module = module->index,
            .step = i};
        g_array_append_val(profile->tail_calls, step);
    }
}
