/* Finds the cycles, and an order with callees before callers, by Tarjan's algorithm.
 * The walk takes functions by address and arcs from the latest seen, as gprof's does: the order of
 * sums decides their rounding, and that breaks ties in a report. */
#include "analyzer/graph/builder.h"

#define FINISHED UINT32_MAX

/* All that the walk needs of a row, side by side. */
struct node {
    uint32_t first, end; /* a range of `callees` */
    uint32_t position;   /* 0 before it is reached, then 1 + its place in `open`, then FINISHED */
};

struct step {
    uint32_t row;
    uint32_t first, end; /* the range of `callees` that is still to be followed */
    uint32_t lowest;     /* the earliest open row that this one is known to reach */
};

struct walk {
    struct builder *builder;
    const uint32_t *callees; /* beside `arcs_out`; GMON_NONE for an arc that makes no cycle */
    struct step *path;
    uint32_t *open; /* rows whose component is not finished, in the order reached */
    struct node *nodes;
    uint32_t depth, open_count, finished_count, member_count;
};

static void enter(struct walk *walk, uint32_t row)
{
    walk->open[walk->open_count++] = row;
    struct node *node = &walk->nodes[row];
    node->position = walk->open_count;
    walk->path[walk->depth++] = (struct step){row, node->first, node->end, node->position};
    for (uint32_t i = node->first; i < node->end; i++)
        if (walk->callees[i] != GMON_NONE)
            prefetch(&walk->nodes[walk->callees[i]]);
}

/* The rows of `open` from `start` on make one component. */
static void finish_component(struct walk *walk, uint32_t start)
{
    struct builder *builder = walk->builder;
    uint32_t count = walk->open_count - start;
    const uint32_t *rows = walk->open + start;
    for (uint32_t i = 0; i < count; i++)
        walk->nodes[rows[i]].position = FINISHED;
    uint32_t *in_order = builder->bottom_up + walk->finished_count;
    memcpy(in_order, rows, count * sizeof *rows);
    if (count > 1) {
        struct graph_cycle cycle = {.first_member = walk->member_count, .member_count = count};
        g_array_append_val(builder->cycles, cycle);
        memcpy(builder->graph->members + walk->member_count, rows, count * sizeof *rows);
        walk->member_count += count;
        sort_rows_by_address(builder, in_order, count);
    }
    walk->finished_count += count;
    walk->open_count = start;
}

static void leave(struct walk *walk)
{
    struct step step = walk->path[--walk->depth];
    if (step.lowest == walk->nodes[step.row].position)
        finish_component(walk, step.lowest - 1);
    else
        walk->path[walk->depth - 1].lowest = MIN(walk->path[walk->depth - 1].lowest, step.lowest);
}

static void walk_from(struct walk *walk, uint32_t root)
{
    enter(walk, root);
    while (walk->depth > 0) {
        struct step *step = &walk->path[walk->depth - 1];
        if (step->first == step->end) {
            leave(walk);
            continue;
        }
        uint32_t callee = walk->callees[--step->end];
        if (callee == GMON_NONE)
            continue;
        if (walk->nodes[callee].position == 0)
            enter(walk, callee);
        else
            step->lowest = MIN(step->lowest, walk->nodes[callee].position);
    }
}

static int compare_cycles(const void *left, const void *right, void *context)
{
    const struct builder *builder = context;
    const struct graph_cycle *a = left, *b = right;
    const uint32_t *members = builder->graph->members;
    return compare_addresses(ROW(builder, members[a->first_member]),
                             ROW(builder, members[b->first_member]));
}

/* Cycles are numbered by the address of the member that the walk reached first. */
static void number_cycles(struct builder *builder)
{
    g_array_sort_with_data(builder->cycles, compare_cycles, builder);
    for (uint32_t c = 0; c < builder->cycles->len; c++)
        for (uint32_t m = 0; m < CYCLE(builder, c)->member_count; m++)
            ROW(builder, builder->graph->members[CYCLE(builder, c)->first_member + m])->cycle = c;
}

static void count_calls_of_cycles(struct builder *builder)
{
    g_autofree uint32_t *cycle_of = g_new(uint32_t, builder->live_rows); /* fits the cache */
    for (uint32_t i = 0; i < builder->live_rows; i++)
        cycle_of[i] = ROW(builder, i)->cycle;
    for (uint32_t i = 0; i < builder->arcs->len; i++) {
        struct graph_arc *arc = ARC(builder, i);
        uint32_t number = cycle_of[arc->callee];
        if (number == GMON_NONE || arc->caller == arc->callee)
            continue;
        struct graph_cycle *cycle = CYCLE(builder, number);
        arc->within_cycle = cycle_of[arc->caller] == number;
        uint64_t *calls = arc->within_cycle ? &cycle->recursive_calls : &cycle->calls;
        *calls = gmon_saturating_add(*calls, arc->count);
    }
}

/* The walk cannot overlap its waits for memory, as this loop does. */
static uint32_t *list_callees(const struct builder *builder)
{
    uint32_t *callees = g_new(uint32_t, builder->arcs->len);
    for (uint32_t i = 0; i < builder->arcs->len; i++) {
        const struct graph_arc *arc = ARC(builder, builder->graph->arcs_out[i]);
        callees[i] = arc_propagates(builder, arc) ? arc->callee : GMON_NONE;
    }
    return callees;
}

void find_cycles(struct builder *builder)
{
    size_t count = builder->live_rows;
    g_autofree struct step *path = g_new(struct step, count);
    g_autofree uint32_t *open = g_new(uint32_t, count);
    g_autofree struct node *nodes = g_new0(struct node, count);
    for (size_t i = 0; i < count; i++) {
        nodes[i].first = ROW(builder, i)->first_out;
        nodes[i].end = nodes[i].first + ROW(builder, i)->out_count;
    }
    g_autofree uint32_t *callees = list_callees(builder);
    struct walk walk = {
        .builder = builder, .callees = callees, .path = path, .open = open, .nodes = nodes};
    builder->bottom_up = g_new(uint32_t, count);
    builder->graph->members = g_new(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        if (nodes[builder->graph->by_address[i]].position == 0)
            walk_from(&walk, builder->graph->by_address[i]);
    if (builder->cycles->len > 0) {
        number_cycles(builder);
        count_calls_of_cycles(builder);
    }
}
