#include "analyzer/report/gprof/row_blocks.h"

#include "analyzer/base/sort.h"

static uint64_t row_of(const void *blocks, uint32_t index)
{
    return ((const struct basic_block *)blocks)[index].function;
}

struct row_blocks *row_blocks_new(const struct graph *graph)
{
    uint32_t count = graph->profile->options.by_line ? graph->tables.block_count : 0;
    g_autofree uint32_t *order = sorted_indexes(count, row_of, graph->tables.blocks);

    struct row_blocks *rows =
        g_malloc0(graph->row_count * sizeof *rows + count * sizeof(struct basic_block) + 1);
    struct basic_block *copies = (struct basic_block *)(rows + graph->row_count);
    for (uint32_t i = 0; i < count; i++) {
        copies[i] = graph->tables.blocks[order[i]];
        if (rows[copies[i].function].count++ == 0)
            rows[copies[i].function].first = &copies[i];
    }
    return rows;
}
