#include "analyzer/graph/views/hot_rows.h"

#include "analyzer/base/sort.h"

/* True for the function in which the kernel starts a new thread. */
static bool is_clone(const char *name)
{
    static const char *const names[] = {"clone",        "clone3",        "__clone",      "__clone3",
                                        "__GI___clone", "__GI___clone3", "thread_start", NULL};
    return g_strv_contains(names, name);
}

static bool is_called_only_by_clone(const struct graph *graph, const struct graph_row *row)
{
    for (uint32_t i = 0; i < row->in_count; i++) {
        uint32_t caller = graph->arcs[graph->arcs_in[row->first_in + i]].caller;
        if (!is_clone(graph_function(graph, caller)->raw_name))
            return false;
    }
    return true;
}

bool row_is_start_up(const struct graph *graph, uint32_t row)
{
    static const char *const names[] = {"_start", "_start_c", "libc_start_main_stage2", NULL};
    const char *name = graph_function(graph, row)->raw_name;
    if (g_str_has_prefix(name, "__libc_start_") || g_strv_contains(names, name))
        return true;
    /* Programs often give these two names to functions of their own, which have other callers. */
    if (strcmp(name, "start_thread") == 0 || strcmp(name, "thread_start") == 0)
        return is_called_only_by_clone(graph, &graph->rows[row]);
    return is_clone(name) &&
           (graph->rows[row].calls == 0 || !graph_row_module(graph, row)->is_own_code);
}

bool row_is_unnamed_in_libc(const struct graph *graph, uint32_t row)
{
    const struct function *function = graph_function(graph, row);
    const struct module *module = graph_row_module(graph, row);
    return g_str_has_prefix(module->name, "libc.so") && function->symbol != GMON_NONE &&
           module->symbols[function->symbol].kind == SYMBOL_UNNAMED;
}

static uint64_t most_self(const void *rows, uint32_t row)
{
    return descending(((const struct graph_row *)rows)[row].graph_self);
}

static uint64_t most_total(const void *rows, uint32_t row)
{
    return descending(graph_row_total((const struct graph_row *)rows + row));
}

static uint64_t most_calls(const void *rows, uint32_t row)
{
    return ~graph_row_all_calls((const struct graph_row *)rows + row);
}

static bool is_listed(const struct graph *graph, uint32_t index)
{
    const struct graph_row *row = &graph->rows[index];
    if (!row->shown || row->graph_self > 0)
        return row->shown;
    bool says_something = graph_row_all_calls(row) ||
                          (graph_row_total(row) > 0 && !row_is_unnamed_in_libc(graph, index));
    return says_something && !row_is_start_up(graph, index);
}

GArray *hot_rows_new(const struct graph *graph, enum hot_order order)
{
    /* Each row starts with the least important key. */
    static sort_key *const keys[][3] = {[HOT_BY_SELF] = {most_calls, most_total, most_self},
                                        [HOT_BY_TOTAL] = {most_calls, most_self, most_total},
                                        [HOT_BY_CALLS] = {most_total, most_self, most_calls}};
    GArray *rows = g_array_sized_new(false, false, sizeof(uint32_t), graph->row_count + 1);
    for (uint32_t i = 0; i < graph->row_count; i++)
        if (is_listed(graph, i))
            g_array_append_val(rows, i);
    for (size_t i = 0; i < G_N_ELEMENTS(keys[order]); i++)
        sort_by_key((uint32_t *)rows->data, rows->len, keys[order][i], graph->rows);
    return rows;
}
