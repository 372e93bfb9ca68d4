#include "analyzer/graph/graph.h"

struct sample graph_counted_sample(const struct graph *graph, uint32_t index)
{
    struct sample sample = graph->tables.samples[index];
    uint32_t row = sample.function;
    if (sample.frame != GMON_NONE)
        sample.value = graph->stacks.counts[sample.frame] ? sample.value : 0;
    else if (graph->estimate.rows && graph->stackless_self[row] > 0)
        sample.value = sample.value * graph->estimate.rows[row].self / graph->stackless_self[row];
    else
        sample.value = 0;
    sample.whole_value = sample.value;
    return sample;
}

struct sample graph_sample_take_line(const struct graph *graph, struct sample *rest)
{
    struct sample line = *rest;
    if (graph_function(graph, line.function)->symbol != GMON_NONE && line.end > line.address &&
        line.end - line.address > 1) {
        const struct module *module = graph_row_module(graph, line.function);
        line.end = MIN(module_position_end(module, line.address), rest->end);
        line.value *= (double)(line.end - line.address) / (double)(rest->end - line.address);
    }
    rest->address = line.end;
    rest->value -= line.value;
    return line;
}
