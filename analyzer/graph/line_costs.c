#include "analyzer/graph/line_costs.h"

#include "analyzer/graph/figures.h"
#include "analyzer/graph/sort.h"

static struct line_cost *add_cost(GArray *costs, const struct graph *graph, uint32_t row,
                                  uint64_t address)
{
    const struct graph_row *owner = &graph->rows[row];
    struct line_cost cost = {.row = row};
    if (owner->symbol != GMON_NONE)
        cost.position = image_position(program_image(graph->program, owner->module), address);
    g_array_append_val(costs, cost);
    return &g_array_index(costs, struct line_cost, costs->len - 1);
}

static void add_spot(GArray *costs, const struct graph *graph, struct graph_spot rest)
{
    do {
        struct graph_spot line = graph_spot_take_line(graph, &rest);
        add_cost(costs, graph, line.row, line.address)->self = line.self;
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
        g_array_sized_new(false, false, sizeof(struct line_cost), graph->spot_count + 1);
    for (uint32_t i = 0; i < graph->row_count; i++) {
        const struct graph_row *row = &graph->rows[i];
        uint64_t calls = graph_row_all_calls(row);
        if (calls)
            add_cost(costs, graph, i, row->address)->executions = calls;
    }
    for (uint32_t i = 0; i < graph->spot_count; i++)
        add_spot(costs, graph, graph->spots[i]);
    for (uint32_t i = 0; i < graph->block_count; i++) {
        const struct graph_block *block = &graph->blocks[i];
        add_cost(costs, graph, block->row, block->address)->executions = block->count;
    }
    /* Other writers round a call's address down, often into the line before. */
    for (uint32_t i = 0; i < graph->site_count; i++) {
        const struct graph_site *site = &graph->sites[i];
        if (site->thread != GMON_NONE && site->count)
            add_cost(costs, graph, graph->arcs[site->arc].caller, site->address)->calls_made =
                site->count;
    }
    join_equal_lines(costs);
    return costs;
}
