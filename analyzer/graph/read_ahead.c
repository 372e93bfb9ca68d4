/* Each loop asks for what the next one reads. */
#include "analyzer/graph/read_ahead.h"
#include "analyzer/graph/builder.h"

#define MOST_ARCS (16 * READ_AHEAD_BATCH)
#define SHORT_NAME 32

struct batch {
    uint32_t count;
    uint32_t items[MOST_ARCS];
};

static bool start_batch(const struct graph *graph, const uint32_t *rows, size_t count,
                        size_t position, struct batch *batch)
{
    if (position % READ_AHEAD_BATCH != 0)
        return false;
    batch->count = 0;
    for (size_t i = position; i < MIN(count, position + READ_AHEAD_BATCH); i++)
        if (rows[i] < graph->row_count)
            batch->items[batch->count++] = rows[i];
    return true;
}

static void fetch_rows(const struct graph *graph, const struct batch *rows)
{
    for (uint32_t i = 0; i < rows->count; i++) {
        const struct graph_row *row = &graph->rows[rows->items[i]];
        prefetch(row);
        prefetch(&row->self);
        prefetch(&row->out_count);
    }
}

static void fetch_named_rows(const struct graph *graph, const struct batch *rows)
{
    fetch_rows(graph, rows);
    for (uint32_t i = 0; i < rows->count; i++)
        prefetch(DETAILS(graph, rows->items[i]));
    for (uint32_t i = 0; i < rows->count; i++) {
        const char *name = DETAILS(graph, rows->items[i])->name;
        name = name ? name : graph->rows[rows->items[i]].raw_name;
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
            prefetch(&graph->arcs[list[a]].children);
        }
    }
}

void read_rows_ahead(const struct graph *graph, const uint32_t *rows, size_t count, size_t position)
{
    struct batch batch;
    if (start_batch(graph, rows, count, position, &batch))
        fetch_named_rows(graph, &batch);
}

void read_arcs_ahead(const struct graph *graph, const uint32_t *rows, size_t count, size_t position,
                     enum arc_side side)
{
    struct batch batch, arcs;
    if (!start_batch(graph, rows, count, position, &batch))
        return;
    fetch_rows(graph, &batch);
    fetch_arcs(graph, &batch, side, &arcs);
}

void read_entries_ahead(const struct graph *graph, const uint32_t *rows, size_t count,
                        size_t position)
{
    struct batch batch, ends;
    if (!start_batch(graph, rows, count, position, &batch))
        return;
    fetch_named_rows(graph, &batch);
    for (enum arc_side side = ARCS_IN; side <= ARCS_OUT; side++) {
        fetch_arcs(graph, &batch, side, &ends);
        for (uint32_t i = 0; i < ends.count; i++) {
            const struct graph_arc *arc = &graph->arcs[ends.items[i]];
            ends.items[i] = side == ARCS_IN ? arc->caller : arc->callee;
        }
        fetch_named_rows(graph, &ends);
    }
}
