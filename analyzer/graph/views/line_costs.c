#include "analyzer/graph/views/line_costs.h"

#include "analyzer/base/sort.h"

static struct line_cost *add_cost(GArray *costs, const struct graph *graph, uint32_t row,
                                  uint64_t address)
{
    struct line_cost cost = {.row = row};
    if (graph_function(graph, row)->symbol != GMON_NONE)
        cost.position = module_position(graph_row_module(graph, row), address);
    g_array_append_val(costs, cost);
    return &g_array_index(costs, struct line_cost, costs->len - 1);
}

static void add_sample(GArray *costs, const struct graph *graph, struct sample rest)
{
    if (!graph_row_passes(&graph->rows[rest.function], FILTER_FLAT))
        return;
    do {
        struct sample line = graph_sample_take_line(graph, &rest);
        add_cost(costs, graph, line.function, line.address)->self = line.value;
    } while (rest.address < rest.end);
}

static int compare_costs(const void *left, const void *right)
{
    const struct line_cost *a = left, *b = right;
    if (a->row != b->row)
        return COMPARE(a->row, b->row);
    if (a->position.file != b->position.file)
        return g_strcmp0(a->position.file, b->position.file);
    return COMPARE(a->position.line, b->position.line);
}

static void join_equal_lines(GArray *costs)
{
    g_array_sort(costs, compare_costs);
    struct line_cost *all = &g_array_index(costs, struct line_cost, 0);
    guint count = 0;
    for (guint i = 0; i < costs->len; i++) {
        if (count == 0 || compare_costs(&all[count - 1], &all[i]) != 0) {
            all[count++] = all[i];
            continue;
        }
        struct line_cost *sum = &all[count - 1];
        sum->self += all[i].self;
        sum->executions = MAX(sum->executions, all[i].executions);
        sum->calls_made = gmon_saturating_add(sum->calls_made, all[i].calls_made);
    }
    g_array_set_size(costs, count);
}

GArray *graph_line_costs(const struct graph *graph)
{
    GArray *costs =
        g_array_sized_new(false, false, sizeof(struct line_cost), graph->tables.sample_count + 1);
    for (uint32_t i = 0; i < graph->row_count; i++) {
        const struct graph_row *row = &graph->rows[i];
        uint64_t calls = graph_row_all_calls(row);
        if (calls)
            add_cost(costs, graph, i, graph_function(graph, i)->address)->executions = calls;
    }
    for (uint32_t i = 0; i < graph->tables.sample_count; i++)
        add_sample(costs, graph, graph->tables.samples[i]);
    for (uint32_t i = 0; i < graph->tables.block_count; i++) {
        const struct basic_block *block = &graph->tables.blocks[i];
        add_cost(costs, graph, block->function, block->address)->executions = block->count;
    }
    /* A call of no thread comes from a writer that rounds its address down, often by a line. */
    for (uint32_t i = 0; i < graph->tables.call_count; i++) {
        const struct call *call = &graph->tables.calls[i];
        if (graph->call_arcs[i] != GMON_NONE && call->thread != GMON_NONE && call->count)
            add_cost(costs, graph, call->caller, call->address)->calls_made = call->count;
    }
    join_equal_lines(costs);
    return costs;
}

/* A wait has no code, so it is put on the innermost line of the user's own that led to it. */
static void add_wait(GArray *costs, const struct graph *graph, struct sample wait)
{
    const struct frame *frames = graph->tables.frames;
    uint32_t at = wait.frame;
    while (at != GMON_NONE && !graph_row_module(graph, frames[at].function)->is_own_code)
        at = frames[at].parent;
    if (at == GMON_NONE)
        return;
    struct line_cost *cost = add_cost(costs, graph, frames[at].function, frames[at].address);
    cost->row = wait.function;
    cost->self = wait.value;
}

struct source_position *graph_hottest_lines(const struct graph *graph, const uint32_t *rows,
                                            uint32_t count)
{
    g_autofree uint32_t *place_of = new_indexes(graph->row_count);
    for (uint32_t i = 0; i < count; i++)
        place_of[rows[i]] = i;
    g_autoptr(GArray) costs = g_array_sized_new(false, false, sizeof(struct line_cost), 1);
    for (uint32_t i = 0; i < graph->tables.sample_count; i++) {
        struct sample sample = graph_counted_sample(graph, i);
        if (place_of[sample.function] != GMON_NONE && sample.value > 0)
            (sample.wait ? add_wait : add_sample)(costs, graph, sample);
    }
    join_equal_lines(costs);

    struct source_position *lines = g_new0(struct source_position, (size_t)count + 1);
    g_autofree double *most = g_new0(double, (size_t)count + 1);
    for (guint i = 0; i < costs->len; i++) {
        const struct line_cost *cost = &g_array_index(costs, struct line_cost, i);
        uint32_t place = place_of[cost->row];
        if (cost->position.file && cost->self > most[place]) {
            most[place] = cost->self;
            lines[place] = cost->position;
        }
    }
    return lines;
}
