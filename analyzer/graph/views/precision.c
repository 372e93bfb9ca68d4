#include "analyzer/graph/views/precision.h"

#include <math.h>

/* Twice the standard error of a share of one half, in percentage points, for one sample. */
#define POINTS_AT_95_PERCENT 98.0
#define CLEAR_STANDARD_ERRORS 2

/* A filter that leaves out time makes the shares those of fewer samples. */
static double part_left_by_filters(const struct graph *graph)
{
    double whole = graph->selection->totals.value;
    if (!any_symspecs_given(graph->options->filters) || whole <= 0)
        return 1;
    return MIN(MIN(graph->flat_total, graph->graph_total) / whole, 1);
}

struct precision graph_precision(const struct graph *graph)
{
    struct hits hits = graph->selection->totals.hits;
    double part = part_left_by_filters(graph), count = round(hits.all * part);
    /* Filters may have kept any of the biased hits. */
    double biased = MIN(hits.in_step + hits.busy_start + hits.delayed, count);
    if (count < 1 || biased > count * TOLERABLE_BIAS)
        return (struct precision){.hits = count, .biased_hits = biased};
    double variance = count + (double)graph->profile->source->run.bin_variance * part;
    return (struct precision){count, biased, true,
                              (POINTS_AT_95_PERCENT * sqrt(variance) + 100 * biased) / count};
}

/* Returns the CPU time that is missing from the samples without a mark. A runtime does not mark a
 * shortfall of a few samples, which may be chance. But those add up over many short runs on a busy
 * machine, which begin and end between the kernel's ticks. */
static double unmarked_shortfall(const struct graph *graph)
{
    const struct totals *totals = &graph->selection->totals;
    double shortfall = totals->cpu_seconds * graph->metric.rate - totals->run_value;
    double error = sqrt(totals->run_hits + (double)totals->thread_count);
    return shortfall > CLEAR_STANDARD_ERRORS * error ? shortfall : 0;
}

struct coverage graph_coverage(const struct graph *graph)
{
    const struct totals *totals = &graph->selection->totals;
    double shortfall = graph->metric.has_cpu_time ? unmarked_shortfall(graph) : 0;
    return (struct coverage){totals->run_value + shortfall, totals->unsampled_value + shortfall};
}
