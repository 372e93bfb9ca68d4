/* gprof's estimate for time that has no stack: a function's time goes to its callers in proportion
 * to their calls, and a cycle counts as one function. Every sum keeps gprof's order. */
#include "analyzer/graph/builder.h"
#include "analyzer/graph/read_ahead.h"

/* What callers hand down to a function or to a cycle. */
struct standing {
    double weight; /* the part of its time that the time filter counts; 1 without a filter */
    bool shown;
    bool has_callers;
};

struct propagation {
    struct builder *builder;
    double *weights; /* by row */
    struct cycle_time {
        struct standing standing;
        double self, children;
    } * cycles;
};

static bool is_internal(const struct graph_arc *arc)
{
    return arc->caller == arc->callee || arc->within_cycle;
}

/* The part of its callee's `calls` that an arc stands for. Inlined code has only the one arc. */
static double share_of(const struct graph_arc *arc, uint64_t calls)
{
    if (!arc->counted)
        return 1;
    return calls ? (double)arc->count / (double)calls : 0;
}

static void inherit(const struct propagation *state, uint32_t index, uint64_t calls,
                    struct standing *standing)
{
    const struct builder *builder = state->builder;
    const struct graph_row *row = ROW(builder, index);
    uint64_t without_caller = row->calls;
    for (uint32_t i = row->in_count; i-- > 0;) {
        const struct graph_arc *arc = ARC(builder, builder->graph->arcs_in[row->first_in + i]);
        if (arc->caller != index)
            without_caller -= MIN(arc->count, without_caller);
        if (is_internal(arc) || !arc_propagates(builder, arc))
            continue;
        standing->has_callers = true;
        standing->shown = standing->shown || ROW(builder, arc->caller)->shown;
        standing->weight += state->weights[arc->caller] * share_of(arc, calls);
    }
    if (without_caller > 0 && row->cycle == GMON_NONE && graph_row_passes(row, FILTER_TIME))
        standing->weight += (double)without_caller / (double)calls;
}

static void filter_row(const struct propagation *state, uint32_t index, struct standing standing)
{
    struct builder *builder = state->builder;
    struct graph_row *row = ROW(builder, index);
    row->shown = graph_row_passes(row, FILTER_GRAPH) ||
                 (standing.shown && !in_list(builder->excluded, index, FILTER_GRAPH));
    if (standing.weight == 0)
        standing.weight = graph_row_passes(row, FILTER_TIME);
    else if (is_left_out(builder, index, FILTER_TIME))
        standing.weight = 0;
    state->weights[index] = standing.weight;
    row->graph_self = row->self * standing.weight;
    builder->graph->graph_total += row->graph_self;
}

/* `members` are by address. */
static void filter_cycle(const struct propagation *state, uint32_t number, const uint32_t *members)
{
    const struct builder *builder = state->builder;
    struct graph_cycle *cycle = CYCLE(builder, number);
    struct cycle_time *time = &state->cycles[number];
    const uint32_t *as_reached = builder->graph->members + cycle->first_member;
    for (uint32_t m = 0; m < cycle->member_count; m++) {
        read_arcs_ahead(builder->graph, as_reached, cycle->member_count, m, ARCS_IN);
        inherit(state, as_reached[m], cycle->calls, &time->standing);
    }
    for (uint32_t m = cycle->member_count; m-- > 0;)
        filter_row(state, members[m], time->standing);

    for (uint32_t m = 0; m < cycle->member_count; m++) {
        const struct graph_row *member = ROW(builder, as_reached[m]);
        bool counts = state->weights[as_reached[m]] != 0;
        time->self += counts ? member->self : 0;
        /* With no caller to inherit from, a cycle follows its members. */
        if (!time->standing.has_callers) {
            time->standing.shown = time->standing.shown || member->shown;
            time->standing.weight = MAX(time->standing.weight, counts);
        }
    }
    cycle->shown = time->standing.shown;
    cycle->graph_self = time->self * time->standing.weight;
}

static void filter_top_down(const struct propagation *state)
{
    const struct builder *builder = state->builder;
    for (uint32_t left = builder->live_rows; left > 0;) {
        uint32_t index = builder->bottom_up[left - 1];
        const struct graph_row *row = ROW(builder, index);
        if (row->cycle != GMON_NONE) {
            left -= CYCLE(builder, row->cycle)->member_count;
            filter_cycle(state, row->cycle, builder->bottom_up + left);
            continue;
        }
        struct standing standing = {0};
        inherit(state, index, row->calls, &standing);
        filter_row(state, index, standing);
        left--;
    }
}

static void charge_caller(const struct propagation *state, struct graph_arc *arc)
{
    const struct builder *builder = state->builder;
    const struct graph_row *callee = ROW(builder, arc->callee);
    double self = callee->self, children = callee->children;
    uint64_t calls = callee->calls;
    if (callee->cycle != GMON_NONE) {
        self = state->cycles[callee->cycle].self;
        children = state->cycles[callee->cycle].children;
        calls = CYCLE(builder, callee->cycle)->calls;
    }
    double share = share_of(arc, calls), weight = state->weights[arc->caller];
    self *= share;
    children *= share;
    arc->self = self * weight;
    arc->children = children * weight;

    struct graph_row *caller = ROW(builder, arc->caller);
    caller->children += self + children;
    caller->graph_children += weight * (self + children);
    if (caller->cycle != GMON_NONE) {
        state->cycles[caller->cycle].children += self + children;
        CYCLE(builder, caller->cycle)->graph_children += weight * (self + children);
    }
}

static void charge_bottom_up(const struct propagation *state)
{
    const struct builder *builder = state->builder;
    for (uint32_t position = 0; position < builder->live_rows; position++) {
        read_arcs_ahead(builder->graph, builder->bottom_up, builder->live_rows, position, ARCS_OUT);
        uint32_t index = builder->bottom_up[position];
        const struct graph_row *row = ROW(builder, index);
        for (uint32_t i = row->out_count; i-- > 0 && state->weights[index] != 0;) {
            struct graph_arc *arc = ARC(builder, builder->graph->arcs_out[row->first_out + i]);
            if (!is_internal(arc) && arc_propagates(builder, arc) &&
                state->weights[arc->callee] != 0)
                charge_caller(state, arc);
        }
    }
}

void propagate_time(struct builder *builder)
{
    g_autofree double *weights = g_new(double, builder->live_rows);
    g_autofree struct cycle_time *cycles = g_new0(struct cycle_time, builder->cycles->len);
    struct propagation state = {builder, weights, cycles};
    filter_top_down(&state);
    charge_bottom_up(&state);
}
