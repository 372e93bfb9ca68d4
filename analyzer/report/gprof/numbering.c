/* Entries are numbered by time. Among equals, cycles come first, then names without a leading
 * underscore, and then they go by calls, name and address. */
#include "analyzer/report/gprof/numbering.h"

#include "analyzer/base/sort.h"

static const char *name_key(const void *graph, uint32_t row)
{
    return graph_function(graph, row)->raw_name;
}

static uint64_t underscore_key(const void *graph, uint32_t row)
{
    return *name_key(graph, row) == '_';
}

static uint64_t calls_key(const void *graph, uint32_t row)
{
    return ~((const struct graph *)graph)->rows[row].calls;
}

static uint64_t time_key(const void *context, uint32_t entry)
{
    const struct graph *graph = context;
    if (entry < graph->row_count)
        return descending(graph_row_total(&graph->rows[entry]));
    const struct graph_cycle *cycle = &graph->cycles[entry - graph->row_count];
    return descending(cycle->graph_self + cycle->graph_children);
}

/* The same order, for a function that has no time and no calls. */
static bool idle_function_precedes(const struct graph *graph, const struct function *idle,
                                   uint32_t entry)
{
    if (entry >= graph->row_count || time_key(graph, entry) != descending(0))
        return false;
    const struct function *function = graph_function(graph, entry);
    if ((*idle->raw_name == '_') != (*function->raw_name == '_'))
        return *function->raw_name == '_';
    if (graph->rows[entry].calls > 0)
        return false;
    int order = strcmp(idle->raw_name, function->raw_name);
    return (order ? order : compare_function_addresses(idle, function)) < 0;
}

/* Returns a new array of how many idle functions would come just before each of the `count` entries
 * of `order`. gprof skips their numbers, so we do. It could not print a measured graph at all. */
static uint32_t *count_idle_functions(const struct graph *graph, const uint32_t *order,
                                      uint32_t count)
{
    uint32_t *idle_before = g_new0(uint32_t, (size_t)count + 1);
    if (graph->measured || !graph->selection->has_executable)
        return idle_before;
    for (uint32_t idle = graph->row_count; idle < graph->tables.function_count; idle++) {
        if (!function_is_in_symbol_table(graph_function(graph, idle)))
            continue;
        uint32_t low = 0, high = count;
        while (low < high) {
            uint32_t middle = low + (high - low) / 2;
            if (idle_function_precedes(graph, graph_function(graph, idle), order[middle]))
                high = middle;
            else
                low = middle + 1;
        }
        idle_before[low]++;
    }
    return idle_before;
}

struct numbering numbering_new(const struct graph *graph)
{
    uint32_t rows = graph->row_count, cycles = graph->cycle_count, count = rows + cycles;
    struct numbering numbering = {g_new(uint32_t, (size_t)count + 1),
                                  g_new(uint32_t, (size_t)count + 1),
                                  g_memdup2(graph->by_address, rows * sizeof(uint32_t))};
    sort_by_string(numbering.by_name, rows, name_key, graph);

    uint32_t *order = numbering.by_number;
    for (uint32_t i = 0; i < count; i++)
        order[i] = i < cycles ? rows + i : numbering.by_name[i - cycles];
    sort_by_key(order + cycles, rows, calls_key, graph);
    sort_by_key(order + cycles, rows, underscore_key, graph);
    sort_by_key(order, count, time_key, graph);

    g_autofree uint32_t *idle_before = count_idle_functions(graph, order, count);
    for (uint32_t i = 0, number = 0; i < count; i++) {
        number += idle_before[i] + 1;
        numbering.numbers[order[i]] = number;
    }
    return numbering;
}

void numbering_clear(struct numbering *numbering)
{
    g_clear_pointer(&numbering->numbers, g_free);
    g_clear_pointer(&numbering->by_number, g_free);
    g_clear_pointer(&numbering->by_name, g_free);
}
