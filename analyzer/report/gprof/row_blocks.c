#include "analyzer/report/gprof/row_blocks.h"

#include "analyzer/graph/sort.h"

static uint64_t row_of(const void *blocks, uint32_t index)
{
    return ((const struct graph_block *)blocks)[index].row;
}

struct row_blocks *row_blocks_new(const struct graph *graph)
{
    uint32_t count = graph->options->by_line ? graph->block_count : 0;
    g_autofree uint32_t *order = sorted_indexes(count, row_of, graph->blocks);

    struct row_blocks *rows =
        g_malloc0(graph->row_count * sizeof *rows + count * sizeof(struct graph_block) + 1);
    struct graph_block *copies = (struct graph_block *)(rows + graph->row_count);
    for (uint32_t i = 0; i < count; i++) {
        copies[i] = graph->blocks[order[i]];
        if (rows[copies[i].row].count++ == 0)
            rows[copies[i].row].first = &copies[i];
    }
    return rows;
}
