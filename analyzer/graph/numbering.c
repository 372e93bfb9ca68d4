/* The orders of the rows, and the [n] that reports know them by. */
#include "analyzer/graph/builder.h"
#include "analyzer/graph/sort.h"

int compare_addresses(const struct graph_row *a, const struct graph_row *b)
{
    return a->module != b->module ? COMPARE(a->module, b->module) : COMPARE(a->address, b->address);
}

static uint64_t address_key(const void *rows, uint32_t row)
{
    return ((const struct graph_row *)rows)[row].address;
}

static uint64_t module_key(const void *rows, uint32_t row)
{
    return ((const struct graph_row *)rows)[row].module;
}

static const char *name_key(const void *rows, uint32_t row)
{
    return ((const struct graph_row *)rows)[row].raw_name;
}

void sort_rows_by_address(const struct builder *builder, uint32_t *rows, uint32_t count)
{
    sort_by_key(rows, count, address_key, builder->rows->data);
    sort_by_key(rows, count, module_key, builder->rows->data);
}

void order_rows(struct builder *builder)
{
    struct graph *graph = builder->graph;
    uint32_t count = builder->live_rows;
    graph->by_address = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        graph->by_address[i] = i;
    sort_rows_by_address(builder, graph->by_address, count);
    graph->by_name = g_memdup2(graph->by_address, count * sizeof(uint32_t));
    sort_by_string(graph->by_name, count, name_key, builder->rows->data);
}

/* Entries are numbered by time; then cycles first; then names without a leading underscore; then
 * by calls, name and address. The three keys below take the numbers of `by_index`. */
static uint64_t time_key(const void *context, uint32_t entry)
{
    const struct builder *builder = context;
    if (entry < builder->live_rows)
        return descending(ROW(builder, entry)->graph_self + ROW(builder, entry)->graph_children);
    const struct graph_cycle *cycle = CYCLE(builder, entry - builder->live_rows);
    return descending(cycle->graph_self + cycle->graph_children);
}

static uint64_t underscore_key(const void *rows, uint32_t row)
{
    return *name_key(rows, row) == '_';
}

static uint64_t calls_key(const void *rows, uint32_t row)
{
    return ~((const struct graph_row *)rows)[row].calls;
}

/* The same order, for a row with no time and no calls. */
static bool idle_row_precedes(const struct builder *builder, const struct graph_row *idle,
                              uint32_t entry)
{
    if (entry >= builder->live_rows || time_key(builder, entry) != descending(0))
        return false;
    const struct graph_row *row = ROW(builder, entry);
    if ((*idle->raw_name == '_') != (*row->raw_name == '_'))
        return *row->raw_name == '_';
    if (row->calls > 0)
        return false;
    int order = strcmp(idle->raw_name, row->raw_name);
    return (order ? order : compare_addresses(idle, row)) < 0;
}

/* For each place in `by_index`, how many idle rows would come just before it. Their numbers are
 * skipped, as gprof skips them, but not in a measured graph, which gprof could not print. */
static uint32_t *count_idle_rows(const struct builder *builder, uint32_t count)
{
    uint32_t *idle_before = g_new0(uint32_t, (size_t)count + 1);
    if (builder->graph->measured)
        return idle_before;
    for (uint32_t idle = builder->live_rows; idle < builder->rows->len; idle++) {
        uint32_t low = 0, high = count;
        while (low < high) {
            uint32_t middle = low + (high - low) / 2;
            if (idle_row_precedes(builder, ROW(builder, idle), builder->graph->by_index[middle]))
                high = middle;
            else
                low = middle + 1;
        }
        idle_before[low]++;
    }
    return idle_before;
}

void number_rows(struct builder *builder)
{
    uint32_t rows = builder->live_rows, cycles = builder->cycles->len, count = rows + cycles;
    uint32_t *order = builder->graph->by_index = g_new(uint32_t, (size_t)count + 1);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i < cycles ? rows + i : builder->graph->by_name[i - cycles];
    sort_by_key(order + cycles, rows, calls_key, builder->rows->data);
    sort_by_key(order + cycles, rows, underscore_key, builder->rows->data);
    sort_by_key(order, count, time_key, builder);

    g_autofree uint32_t *idle_before = count_idle_rows(builder, count);
    uint32_t number = 0;
    for (uint32_t i = 0; i < count; i++) {
        number += idle_before[i] + 1;
        if (order[i] < rows)
            ROW(builder, order[i])->index = number;
        else
            CYCLE(builder, order[i] - rows)->index = number;
    }
}
