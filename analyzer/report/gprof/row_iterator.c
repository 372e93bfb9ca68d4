/* Each loop here asks for the memory that the next one reads. */
#include "analyzer/report/gprof/row_iterator.h"

#define MOST_ARCS (16 * PREFETCH_BATCH)
#define SHORT_NAME 32

struct batch {
    uint32_t count;
    uint32_t items[MOST_ARCS];
};

static void fetch_rows(const struct graph *graph, const struct batch *rows)
{
    for (uint32_t i = 0; i < rows->count; i++) {
        prefetch(&graph->rows[rows->items[i]]);
        prefetch(&graph->rows[rows->items[i]].passes);
        prefetch(graph_function(graph, rows->items[i]));
        prefetch(&graph_function(graph, rows->items[i])->readable_name);
    }
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct function *function = graph_function(graph, rows->items[i]);
        const char *name = function->readable_name ? function->readable_name : function->raw_name;
        prefetch(name);
        prefetch((const char *)((uintptr_t)name + SHORT_NAME));
    }
}

static const uint32_t *arcs_of(const struct graph *graph, uint32_t index, enum arc_side side,
                               uint32_t *count)
{
    const struct graph_row *row = &graph->rows[index];
    *count = side == ARCS_IN ? row->in_count : row->out_count;
    return side == ARCS_IN ? graph->arcs_in + row->first_in : graph->arcs_out + row->first_out;
}

static void fetch_arcs(const struct graph *graph, const struct batch *rows, enum arc_side side,
                       struct batch *arcs)
{
    uint32_t count;
    for (uint32_t i = 0; i < rows->count; i++)
        prefetch(arcs_of(graph, rows->items[i], side, &count));
    arcs->count = 0;
    for (uint32_t i = 0; i < rows->count; i++) {
        const uint32_t *list = arcs_of(graph, rows->items[i], side, &count);
        for (uint32_t a = 0; a < count && arcs->count < MOST_ARCS; a++) {
            arcs->items[arcs->count++] = list[a];
            prefetch(&graph->arcs[list[a]]);
            prefetch(&graph->arcs[list[a]].counted);
            prefetch(&graph->arc_times[list[a]]);
        }
    }
}

void row_iterator_prefetch(const struct row_iterator *iterator)
{
    const struct graph *graph = iterator->graph;
    struct batch rows, ends;
    rows.count = 0;
    for (size_t i = iterator->position;
         i < MIN(iterator->count, iterator->position + PREFETCH_BATCH); i++)
        if (iterator->entries[i] < graph->row_count)
            rows.items[rows.count++] = iterator->entries[i];
    fetch_rows(graph, &rows);
    for (enum arc_side side = ARCS_IN; iterator->with_arcs && side <= ARCS_OUT; side++) {
        fetch_arcs(graph, &rows, side, &ends);
        for (uint32_t i = 0; i < ends.count; i++) {
            const struct arc *arc = &graph->arcs[ends.items[i]];
            ends.items[i] = side == ARCS_IN ? arc->caller : arc->callee;
        }
        fetch_rows(graph, &ends);
    }
}
