#include "analyzer/graph/line_costs.h"

#include "analyzer/graph/sort.h"

static struct image *image_of(const struct graph *graph, uint32_t row)
{
    const struct graph_row *found = &graph->rows[row];
    return found->symbol == GMON_NONE ? NULL : program_image(graph->program, found->module);
}

static struct line_cost *add_cost(GArray *costs, const struct graph *graph, uint32_t row,
                                  uint64_t address)
{
    struct image *image = image_of(graph, row);
    struct line_cost cost = {.row = row};
    if (image)
        cost.position = image_position(image, address);
    g_array_append_val(costs, cost);
    return &g_array_index(costs, struct line_cost, costs->len - 1);
}

/* A bin that covers several lines is shared among them by their bytes. */
static void add_spot(GArray *costs, const struct graph *graph, const struct graph_spot *spot)
{
    struct image *image = image_of(graph, spot->row);
    uint64_t end = MAX(spot->end, gmon_saturating_add(spot->address, 1));
    for (uint64_t address = spot->address, next; address < end; address = next) {
        next = image ? MIN(image_position_end(image, address), end) : end;
        add_cost(costs, graph, spot->row, address)->self =
            spot->self * (double)(next - address) / (double)(end - spot->address);
    }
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
        uint64_t calls = gmon_saturating_add(row->calls, row->recursive_calls);
        if (calls)
            add_cost(costs, graph, i, row->address)->executions = calls;
    }
    for (uint32_t i = 0; i < graph->spot_count; i++)
        add_spot(costs, graph, &graph->spots[i]);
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
