#include "analyzer/graph/views/unnamed_code.h"

static double share_of(const struct graph *graph, double value)
{
    return graph->selection->totals.value > 0 ? value / graph->selection->totals.value : 0;
}

static bool is_unnamed(const struct resolved_profile *profile, const struct function *function)
{
    if (function->module >= profile->module_count)
        return false;
    const struct module *module = resolved_module(profile, function->module);
    return function->kind == FUNCTION_UNKNOWN ||
           (function->symbol != GMON_NONE &&
            module->symbols[function->symbol].kind == SYMBOL_UNNAMED);
}

double *unnamed_shares_new(const struct graph *graph)
{
    const struct resolved_profile *profile = graph->profile;
    const struct profile_tables *tables = &graph->selection->tables;
    double *shares = g_new0(double, profile->module_count);
    for (uint32_t i = 0; i < tables->sample_count; i++) {
        const struct function *function = &tables->functions[tables->samples[i].function];
        if (is_unnamed(profile, function))
            shares[function->module] += share_of(graph, tables->samples[i].value);
    }
    for (uint32_t i = 0; i < graph->row_count && graph->options->grouping == GROUP_NONE; i++) {
        const struct function *function = graph_function(graph, i);
        if (is_unnamed(profile, function) && graph_row_module(graph, i)->is_own_code)
            shares[function->module] =
                MAX(shares[function->module], share_of(graph, graph_row_total(&graph->rows[i])));
    }
    return shares;
}

double share_outside_modules(const struct graph *graph)
{
    const struct profile_tables *tables = &graph->selection->tables;
    double value = 0;
    for (uint32_t i = 0; i < tables->sample_count; i++)
        if (tables->functions[tables->samples[i].function].module == GMON_MODULE_UNKNOWN)
            value += tables->samples[i].value;
    return share_of(graph, value);
}
