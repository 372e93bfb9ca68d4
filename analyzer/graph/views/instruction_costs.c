#include "analyzer/graph/views/instruction_costs.h"

#include "analyzer/base/address_order.h"
#include "analyzer/base/sort.h"

static uint64_t by_address(const void *samples, uint32_t index)
{
    return ((const struct sample *)samples)[index].address;
}

static uint64_t by_row(const void *samples, uint32_t index)
{
    return ((const struct sample *)samples)[index].function;
}

static void add_sample(GArray *pieces, const struct graph *graph, const uint32_t *index)
{
    const struct sample *sample = &graph->tables.samples[*index];
    uint32_t row = sample->function;
    if (graph_function(graph, row)->symbol == GMON_NONE ||
        !graph_row_passes(&graph->rows[row], FILTER_FLAT))
        return;
    uint32_t symbol = module_symbol_at(graph_row_module(graph, row), sample->address);
    struct sampled_code *last =
        pieces->len ? &g_array_index(pieces, struct sampled_code, pieces->len - 1) : NULL;
    if (last && last->row == row && last->symbol == symbol)
        last->sample_count++;
    else if (symbol != GMON_NONE)
        g_array_append_vals(pieces, &(struct sampled_code){row, symbol, index, 1}, 1);
}

struct instruction_costs *instruction_costs_new(const struct graph *graph)
{
    uint32_t count = graph->tables.sample_count;
    struct instruction_costs costs = {g_array_new(false, false, sizeof(struct sampled_code)),
                                      g_new0(uint32_t, (size_t)graph->row_count + 1),
                                      sorted_indexes(count, by_address, graph->tables.samples)};
    sort_by_key(costs.order, count, by_row, graph->tables.samples);
    for (uint32_t i = 0; i < count; i++)
        add_sample(costs.pieces, graph, &costs.order[i]);
    for (guint i = 0; i < costs.pieces->len; i++)
        costs.first_piece[g_array_index(costs.pieces, struct sampled_code, i).row + 1]++;
    for (uint32_t row = 0; row < graph->row_count; row++)
        costs.first_piece[row + 1] += costs.first_piece[row];
    return g_memdup2(&costs, sizeof costs);
}

void instruction_costs_free(struct instruction_costs *costs)
{
    g_array_unref(costs->pieces);
    g_free(costs->first_piece);
    g_free(costs->order);
    g_free(costs);
}

double *instruction_times(const struct graph *graph, const struct sampled_code *piece,
                          GArray *instructions)
{
    double *times = g_new0(double, instructions->len);
    for (uint32_t i = 0; i < piece->sample_count; i++) {
        const struct sample *sample = &graph->tables.samples[piece->samples[i]];
        uint32_t first = address_rank_before(instructions, sample->address);
        uint32_t end = MAX(address_rank(instructions, sample->end - 1), 1);
        first = MIN(first, end - 1); /* If none starts in the bin, it is the one around it. */
        for (uint32_t j = first; j < end; j++)
            times[j] += sample->value / (end - first);
    }
    return times;
}
