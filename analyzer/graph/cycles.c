/* Finds the cycles, and an order with callees before callers, by Tarjan's algorithm.
 * The walk takes functions by address and arcs from the latest seen, as gprof's does: the order of
 * sums decides their rounding, and that breaks ties in a report. */
#include "analyzer/graph/builder.h"

#define FINISHED UINT32_MAX

/* All that the walk needs of a row lies side by side in one array of words, since each step must
 * wait for its memory before it knows the next. A node is known by its place in that array. */
struct node {
    uint32_t row;
    uint32_t position; /* 0 before it is reached, then 1 + its place in `open`, then FINISHED */
    uint32_t callees_left;
    uint32_t callees[]; /* GMON_NONE for an arc that makes no cycle */
};

#define NODE_WORDS (sizeof(struct node) / sizeof(uint32_t))

struct step {
    struct node *node;
    uint32_t lowest; /* the position of the earliest open node that this one is known to reach */
};

struct walk {
    struct builder *builder;
    uint32_t *words, *node_of_row;
    struct step *path;
    uint32_t *open; /* rows whose component is not finished, in the order reached */
    uint32_t depth, open_count, finished_count, member_count;
};

static struct node *node_at(const struct walk *walk, uint32_t place)
{
    return (struct node *)(walk->words + place);
}

static void make_nodes(struct walk *walk)
{
    const struct builder *builder = walk->builder;
    for (uint32_t i = 0; i < builder->live_rows; i++) {
        walk->node_of_row[i] = ROW(builder, i)->first_out + i * (uint32_t)NODE_WORDS;
        *node_at(walk, walk->node_of_row[i]) = (struct node){i, 0, ROW(builder, i)->out_count};
    }
    for (uint32_t i = 0; i < builder->arcs->len; i++) {
        const struct graph_arc *arc = ARC(builder, builder->graph->arcs_out[i]);
        walk->words[i + (arc->caller + 1) * NODE_WORDS] =
            arc_propagates(builder, arc) ? walk->node_of_row[arc->callee] : GMON_NONE;
    }
}

static void prefetch_callees(const struct walk *walk, const struct node *node)
{
    enum { MOST = 8 };
    for (uint32_t i = node->callees_left - MIN(node->callees_left, MOST); i < node->callees_left;
         i++)
        if (node->callees[i] != GMON_NONE)
            prefetch(node_at(walk, node->callees[i]));
}

static void enter(struct walk *walk, struct node *node)
{
    walk->open[walk->open_count++] = node->row;
    node->position = walk->open_count;
    walk->path[walk->depth++] = (struct step){node, node->position};
    prefetch_callees(walk, node);
}

/* The rows of `open` from `start` on make one component. */
static void finish_component(struct walk *walk, uint32_t start)
{
    struct builder *builder = walk->builder;
    uint32_t count = walk->open_count - start;
    const uint32_t *rows = walk->open + start;
    for (uint32_t i = 0; i < count; i++)
        node_at(walk, walk->node_of_row[rows[i]])->position = FINISHED;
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
    enum { FAR = 8, NEAR = 4 };
    struct step step = walk->path[--walk->depth];
    if (walk->depth >= FAR) {
        prefetch(walk->path[walk->depth - FAR].node);
        prefetch_callees(walk, walk->path[walk->depth - NEAR].node);
    }
    if (step.lowest == step.node->position)
        finish_component(walk, step.lowest - 1);
    else
        walk->path[walk->depth - 1].lowest = MIN(walk->path[walk->depth - 1].lowest, step.lowest);
}

static void walk_from(struct walk *walk, struct node *root)
{
    if (root->position == 0)
        enter(walk, root);
    while (walk->depth > 0) {
        struct step *step = &walk->path[walk->depth - 1];
        if (step->node->callees_left == 0) {
            leave(walk);
            continue;
        }
        uint32_t place = step->node->callees[--step->node->callees_left];
        if (place == GMON_NONE)
            continue;
        struct node *callee = node_at(walk, place);
        if (callee->position == 0)
            enter(walk, callee);
        else
            step->lowest = MIN(step->lowest, callee->position);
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

void find_cycles(struct builder *builder)
{
    size_t count = builder->live_rows;
    g_autofree uint32_t *words = g_new(uint32_t, count * NODE_WORDS + builder->arcs->len);
    g_autofree uint32_t *node_of_row = g_new(uint32_t, count), *open = g_new(uint32_t, count);
    g_autofree struct step *path = g_new(struct step, count);
    struct walk walk = {
        .builder = builder, .words = words, .node_of_row = node_of_row, .path = path, .open = open};
    builder->bottom_up = g_new(uint32_t, count);
    builder->graph->members = g_new(uint32_t, count);
    make_nodes(&walk);
    for (size_t i = 0; i < count && walk.finished_count < count; i++)
        walk_from(&walk, node_at(&walk, node_of_row[builder->graph->by_address[i]]));
    if (builder->cycles->len > 0) {
        number_cycles(builder);
        count_calls_of_cycles(builder);
    }
}
