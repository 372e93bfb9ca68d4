/* Every sum here keeps gprof's order, so that it rounds as gprof's does. */
#include "analyzer/graph/phases/estimate.h"

/* What the callers of a function or cycle pass down to it. */
struct inheritance {
    double weight; /* the part of its time that the time filter counts; 1 without a filter */
    bool has_callers;
};

struct estimator {
    const struct arc_graph *graph;
    const struct cycles *cycles;
    const struct filters *filters;
    const double *self;
    double *weights;                /* by row, as in struct inheritance */
    struct time_split *cycle_times; /* before the cycle's weight is applied */
    struct call_times times;
};

/* The part of its callee's `calls` that an arc stands for. Inlined code has only the one arc. */
static double share_of(const struct arc *arc, uint64_t calls)
{
    if (!arc->counted)
        return 1;
    return calls ? (double)arc->count / (double)calls : 0;
}

/* Adds what the callers of `row` pass down. `calls` are those of the row, or of its cycle. */
static void inherit(const struct estimator *estimator, uint32_t row, uint64_t calls,
                    struct inheritance *inherited)
{
    const struct arc_graph *graph = estimator->graph;
    const struct arc_node *node = &graph->nodes[row];
    uint64_t without_caller = node->calls;
    for (uint32_t i = node->in_count; i-- > 0;) {
        const struct arc *arc = &graph->arcs[graph->arcs_in[node->first_in + i]];
        if (arc->caller != row)
            without_caller -= MIN(arc->count, without_caller);
        if (!arc_enters(graph, estimator->cycles, arc))
            continue;
        inherited->has_callers = true;
        inherited->weight += estimator->weights[arc->caller] * share_of(arc, calls);
    }
    if (without_caller > 0 && estimator->cycles->cycle_of[row] == GMON_NONE &&
        filter_passes(estimator->filters, FILTER_TIME, row))
        inherited->weight += (double)without_caller / (double)calls;
}

static void weigh_row(struct estimator *estimator, uint32_t row, double weight)
{
    const struct filters *filters = estimator->filters;
    if (weight == 0)
        weight = filter_passes(filters, FILTER_TIME, row);
    else if (filter_excludes(filters, FILTER_TIME, row) &&
             !filter_includes(filters, FILTER_TIME, row))
        weight = 0;
    estimator->weights[row] = weight;
    estimator->times.rows[row].self = estimator->self[row] * weight;
    estimator->times.total += estimator->times.rows[row].self;
}

static void weigh_cycle(struct estimator *estimator, uint32_t number, const uint32_t *by_address)
{
    const struct cycle *cycle = &estimator->cycles->list[number];
    const uint32_t *members = estimator->cycles->members + cycle->first_member;
    struct inheritance inherited = {0};
    struct node_iterator iterator = {estimator->graph, members, cycle->member_count, ARCS_IN, 0};
    for (uint32_t member; node_iterator_next(&iterator, &member);)
        inherit(estimator, member, cycle->calls, &inherited);
    for (uint32_t m = cycle->member_count; m-- > 0;)
        weigh_row(estimator, by_address[m], inherited.weight);

    double *self = &estimator->cycle_times[number].self;
    for (uint32_t m = 0; m < cycle->member_count; m++) {
        bool counts = estimator->weights[members[m]] != 0;
        *self += counts ? estimator->self[members[m]] : 0;
        /* A cycle that has no caller to inherit from follows its members. */
        if (!inherited.has_callers)
            inherited.weight = MAX(inherited.weight, counts);
    }
    estimator->times.cycles[number].self = *self * inherited.weight;
}

static void weigh_top_down(struct estimator *estimator)
{
    const struct cycles *cycles = estimator->cycles;
    for (uint32_t left = estimator->graph->row_count; left > 0;) {
        uint32_t row = cycles_next_top_down(cycles, &left);
        if (cycles->cycle_of[row] != GMON_NONE) {
            weigh_cycle(estimator, cycles->cycle_of[row], cycles->bottom_up + left);
            continue;
        }
        struct inheritance inherited = {0};
        inherit(estimator, row, estimator->graph->nodes[row].calls, &inherited);
        weigh_row(estimator, row, inherited.weight);
    }
}

static void charge_caller(struct estimator *estimator, uint32_t index)
{
    const struct arc *arc = &estimator->graph->arcs[index];
    struct call_times *times = &estimator->times;
    uint32_t cycle = estimator->cycles->cycle_of[arc->callee];
    struct time_split time =
        cycle != GMON_NONE
            ? estimator->cycle_times[cycle]
            : (struct time_split){estimator->self[arc->callee], times->flat_children[arc->callee]};
    double share = share_of(arc, cycle != GMON_NONE ? estimator->cycles->list[cycle].calls
                                                    : estimator->graph->nodes[arc->callee].calls);
    double weight = estimator->weights[arc->caller];
    time.self *= share;
    time.children *= share;
    times->arcs[index] = (struct time_split){time.self * weight, time.children * weight};

    times->flat_children[arc->caller] += time_total(time);
    times->rows[arc->caller].children += weight * time_total(time);
    uint32_t callers_cycle = estimator->cycles->cycle_of[arc->caller];
    if (callers_cycle != GMON_NONE) {
        estimator->cycle_times[callers_cycle].children += time_total(time);
        times->cycles[callers_cycle].children += weight * time_total(time);
    }
}

static void charge_bottom_up(struct estimator *estimator)
{
    const struct arc_graph *graph = estimator->graph;
    struct node_iterator iterator = {graph, estimator->cycles->bottom_up, graph->row_count,
                                     ARCS_OUT, 0};
    for (uint32_t row; node_iterator_next(&iterator, &row);) {
        const struct arc_node *node = &graph->nodes[row];
        for (uint32_t i = node->out_count; i-- > 0 && estimator->weights[row] != 0;) {
            uint32_t index = graph->arcs_out[node->first_out + i];
            if (arc_enters(graph, estimator->cycles, &graph->arcs[index]) &&
                estimator->weights[graph->arcs[index].callee] != 0)
                charge_caller(estimator, index);
        }
    }
}

struct call_times estimate_times(const struct arc_graph *graph, const struct cycles *cycles,
                                 const struct filters *filters, const double *self)
{
    g_autofree double *weights = g_new0(double, graph->row_count);
    g_autofree struct time_split *cycle_times = g_new0(struct time_split, cycles->count);
    struct estimator estimator = {
        graph, cycles, filters, self, weights, cycle_times, call_times_new(graph, cycles)};
    weigh_top_down(&estimator);
    charge_bottom_up(&estimator);
    return estimator.times;
}
