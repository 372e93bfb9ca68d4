/* This is Tarjan's algorithm, without recursion. It takes functions by address and arcs from the
 * latest seen, as gprof does, because the order of the sums decides their rounding, and that breaks
 * ties in a report. */
#include "analyzer/graph/phases/cycles.h"

#include "analyzer/base/sort.h"

#define FINISHED UINT32_MAX

/* Each step of the search must wait for its memory before it knows the next. So all that it needs
 * of a row lies side by side in one array of words, and a node is known by its offset there. */
struct node {
    uint32_t row;
    uint32_t position; /* 0 before it is reached, then 1 + its index in `open`, then FINISHED */
    uint32_t callees_left;
    uint32_t callees[]; /* GMON_NONE for an arc that makes no cycle */
};

#define NODE_WORDS (sizeof(struct node) / sizeof(uint32_t))

struct step {
    struct node *node;
    uint32_t lowest; /* the position of the earliest open node that this one is known to reach */
};

struct walk {
    const struct function *functions;
    struct cycles *cycles;
    GArray *found; /* struct cycle */
    uint32_t *words, *node_of_row;
    struct step *path;
    uint32_t *open; /* the rows whose component is not finished, in the order reached */
    uint32_t depth, open_count, finished_count, member_count;
};

int compare_function_addresses(const struct function *a, const struct function *b)
{
    return a->module != b->module ? COMPARE(a->module, b->module) : COMPARE(a->address, b->address);
}

static uint64_t address_key(const void *functions, uint32_t row)
{
    return ((const struct function *)functions)[row].address;
}

static uint64_t module_key(const void *functions, uint32_t row)
{
    return ((const struct function *)functions)[row].module;
}

static void sort_by_address(const struct function *functions, uint32_t *rows, uint32_t count)
{
    sort_by_key(rows, count, address_key, functions);
    sort_by_key(rows, count, module_key, functions);
}

static struct node *node_at(const struct walk *walk, uint32_t offset)
{
    return (struct node *)(walk->words + offset);
}

static void make_nodes(struct walk *walk, const struct arc_graph *graph)
{
    for (uint32_t i = 0; i < graph->row_count; i++) {
        walk->node_of_row[i] = graph->nodes[i].first_out + i * (uint32_t)NODE_WORDS;
        *node_at(walk, walk->node_of_row[i]) = (struct node){i, 0, graph->nodes[i].out_count};
    }
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        const struct arc *arc = &graph->arcs[graph->arcs_out[i]];
        walk->words[i + (arc->caller + 1) * NODE_WORDS] =
            arc_propagates(graph, arc) ? walk->node_of_row[arc->callee] : GMON_NONE;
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
    uint32_t count = walk->open_count - start;
    const uint32_t *rows = walk->open + start;
    for (uint32_t i = 0; i < count; i++)
        node_at(walk, walk->node_of_row[rows[i]])->position = FINISHED;
    uint32_t *in_order = walk->cycles->bottom_up + walk->finished_count;
    memcpy(in_order, rows, count * sizeof *rows);
    if (count > 1) {
        struct cycle cycle = {.first_member = walk->member_count, .member_count = count};
        g_array_append_val(walk->found, cycle);
        memcpy(walk->cycles->members + walk->member_count, rows, count * sizeof *rows);
        walk->member_count += count;
        sort_by_address(walk->functions, in_order, count);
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
        uint32_t offset = step->node->callees[--step->node->callees_left];
        if (offset == GMON_NONE)
            continue;
        struct node *callee = node_at(walk, offset);
        if (callee->position == 0)
            enter(walk, callee);
        else
            step->lowest = MIN(step->lowest, callee->position);
    }
}

static int compare_cycles(const void *left, const void *right, void *context)
{
    const struct walk *walk = context;
    const struct cycle *a = left, *b = right;
    const uint32_t *members = walk->cycles->members;
    return compare_function_addresses(&walk->functions[members[a->first_member]],
                                      &walk->functions[members[b->first_member]]);
}

static void count_calls_of_cycles(struct cycles *cycles, const struct arc_graph *graph)
{
    for (uint32_t c = 0; c < cycles->count; c++)
        for (uint32_t m = 0; m < cycles->list[c].member_count; m++)
            cycles->cycle_of[cycles->members[cycles->list[c].first_member + m]] = c;
    for (uint32_t i = 0; cycles->count > 0 && i < graph->arc_count; i++) {
        const struct arc *arc = &graph->arcs[i];
        if (cycles->cycle_of[arc->callee] == GMON_NONE || arc->caller == arc->callee)
            continue;
        struct cycle *cycle = &cycles->list[cycles->cycle_of[arc->callee]];
        uint64_t *calls =
            arc_is_within_cycle(cycles, arc) ? &cycle->recursive_calls : &cycle->calls;
        *calls = gmon_saturating_add(*calls, arc->count);
    }
}

struct cycles cycles_find(const struct arc_graph *graph, const struct function *functions)
{
    size_t count = graph->row_count;
    struct cycles cycles = {.members = g_new(uint32_t, count + 1),
                            .cycle_of = new_indexes(count),
                            .by_address = sorted_indexes(graph->row_count, address_key, functions),
                            .bottom_up = g_new(uint32_t, count + 1)};
    sort_by_key(cycles.by_address, graph->row_count, module_key, functions);

    g_autofree uint32_t *words = g_new(uint32_t, graph->arc_count + NODE_WORDS * count);
    g_autofree uint32_t *node_of_row = g_new(uint32_t, count), *open = g_new(uint32_t, count);
    g_autofree struct step *path = g_new(struct step, count);
    struct walk walk = {.functions = functions,
                        .cycles = &cycles,
                        .found = g_array_new(false, false, sizeof(struct cycle)),
                        .words = words,
                        .node_of_row = node_of_row,
                        .path = path,
                        .open = open};
    make_nodes(&walk, graph);
    for (size_t i = 0; i < count && walk.finished_count < count; i++)
        walk_from(&walk, node_at(&walk, node_of_row[cycles.by_address[i]]));
    g_array_sort_with_data(walk.found, compare_cycles, &walk);
    cycles.list = take_elements(walk.found, &cycles.count);
    count_calls_of_cycles(&cycles, graph);
    return cycles;
}

void cycles_clear(struct cycles *cycles)
{
    g_free(cycles->list);
    g_free(cycles->members);
    g_free(cycles->cycle_of);
    g_free(cycles->by_address);
    g_free(cycles->bottom_up);
    *cycles = (struct cycles){0};
}
