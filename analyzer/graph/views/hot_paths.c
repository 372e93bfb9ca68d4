#include "analyzer/graph/views/hot_paths.h"

#include "analyzer/base/sort.h"
#include "analyzer/graph/views/hot_rows.h"

/* A function joins its parent's line if it has this part of that line's time. */
#define NEARLY_ALL 0.99

/* These two limits keep the time linear in a tree of any depth. */
enum { LONGEST_RECURSION = 64, MOST_CALLERS = 128 };

enum { ROOT }; /* The first node stands above all roots, and has no label. */

struct node {
    uint32_t parent, label;
    bool recurs;
    double self, total;
    uint64_t calls;
    struct source_position called_at;
};

/* Where a label leads from a node: to a child, or in a recursion back to an ancestor. */
struct edge {
    uint32_t from, label, to;
};

struct tree {
    GArray *nodes, *edges;
    struct child_index edge_index;
};

#define NODE(tree, i) (&g_array_index((tree)->nodes, struct node, i))

static struct tree tree_new(void)
{
    struct tree tree = {.nodes = g_array_new(false, false, sizeof(struct node)),
                        .edges = g_array_new(false, false, sizeof(struct edge)),
                        .edge_index = child_index_new()};
    g_array_append_vals(tree.nodes, &(struct node){.parent = ROOT, .label = GMON_NONE}, 1);
    return tree;
}

static void tree_clear(struct tree *tree)
{
    g_array_unref(tree->nodes);
    g_array_unref(tree->edges);
    child_index_clear(&tree->edge_index);
}

static bool is_edge(const void *edges, uint32_t index, const void *key)
{
    const struct edge *a = (const struct edge *)edges + index, *b = key;
    return a->from == b->from && a->label == b->label;
}

/* Returns the node on the path to `from` that the same call led to before, or else a new child. */
static uint32_t find_target(struct tree *tree, uint32_t from, uint32_t label)
{
    uint32_t caller = NODE(tree, from)->label, at = from;
    for (int i = 0; i < LONGEST_RECURSION && at != ROOT; i++, at = NODE(tree, at)->parent) {
        struct node *node = NODE(tree, at);
        if (node->label == label && (at == from || NODE(tree, node->parent)->label == caller)) {
            node->recurs = true;
            return at;
        }
    }
    return g_array_append_vals(tree->nodes, &(struct node){.parent = from, .label = label}, 1)
               ->len -
           1;
}

static uint32_t follow(struct tree *tree, uint32_t from, uint32_t label)
{
    struct edge edge = {from, label, GMON_NONE};
    uint32_t index = child_index_find_or_add(&tree->edge_index, from, row_hash(from, label),
                                             is_edge, tree->edges->data, &edge, tree->edges->len);
    if (index == tree->edges->len) {
        edge.to = find_target(tree, from, label);
        g_array_append_val(tree->edges, edge);
    }
    return g_array_index(tree->edges, struct edge, index).to;
}

/* Returns a new array that tells which nodes are start-up frames. */
static bool *find_start_up(const struct call_paths *paths)
{
    const struct graph *graph = paths->graph;
    bool *is_start_up = g_new0(bool, (size_t)paths->count + 1);
    for (uint32_t i = 0; i < paths->count; i++) {
        uint32_t parent = paths->nodes[i].parent, row = paths->nodes[i].label;
        if (row >= graph->row_count)
            continue;
        /* In a stripped program, _start is known only by what it calls. */
        if (parent != GMON_NONE && paths->nodes[parent].parent == GMON_NONE &&
            g_str_has_prefix(graph_function(graph, row)->raw_name, "__libc_start_main"))
            is_start_up[parent] = true;
        if (parent == GMON_NONE || is_start_up[parent])
            is_start_up[i] = row_is_start_up(graph, row) || row_is_unnamed_in_libc(graph, row);
    }
    return is_start_up;
}

static uint64_t most_total(const void *tree, uint32_t node)
{
    return descending(NODE((const struct tree *)tree, node)->total);
}

/* Only the first two levels have calls, and a root has the most, so a parent stays first. */
static uint64_t most_calls(const void *tree, uint32_t node)
{
    return ~NODE((const struct tree *)tree, node)->calls;
}

/* A line while the lines are chosen. The first stands for ROOT. */
struct chain {
    uint32_t head, tail;                                           /* nodes */
    uint32_t parent, first_child, last_child, next_sibling, depth; /* 0 where there is none */
};

#define CHAIN(chains, i) (&g_array_index(chains, struct chain, i))

static uint32_t add_chain(GArray *chains, uint32_t parent, uint32_t node)
{
    uint32_t index = chains->len;
    struct chain *above = CHAIN(chains, parent);
    struct chain chain = {.head = node, .tail = node, .parent = parent, .depth = above->depth + 1};
    *(above->last_child ? &CHAIN(chains, above->last_child)->next_sibling : &above->first_child) =
        index;
    above->last_child = index;
    g_array_append_val(chains, chain);
    return index;
}

/* Takes the nodes from the heaviest down, which meets a parent before its children. Lines above
 * `first_joined_depth` hold one function each. */
static GArray *choose_chains(const struct tree *tree, uint32_t most_lines,
                             uint32_t first_joined_depth)
{
    uint32_t count = tree->nodes->len;
    g_autofree uint32_t *order = sorted_indexes(count, most_calls, tree);
    sort_by_key(order, count, most_total, tree);
    g_autofree uint32_t *chain_of = new_indexes(count);
    GArray *chains = g_array_set_size(g_array_new(false, true, sizeof(struct chain)), 1);
    chain_of[ROOT] = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct node *node = NODE(tree, order[i]);
        uint32_t parent = chain_of[node->parent];
        if (order[i] == ROOT || parent == GMON_NONE || CHAIN(chains, parent)->tail != node->parent)
            continue;
        struct chain *above = CHAIN(chains, parent);
        if (above->depth > first_joined_depth && !above->first_child && node->total > 0 &&
            node->total >= NEARLY_ALL * NODE(tree, above->head)->total) {
            above->tail = order[i];
            chain_of[order[i]] = parent;
        } else if (chains->len <= most_lines) {
            chain_of[order[i]] = add_chain(chains, parent, order[i]);
        }
    }
    return chains;
}

static void add_line(struct hot_paths *hot, const struct tree *tree, const struct chain *chain)
{
    const struct node *head = NODE(tree, chain->head);
    struct path_line line = {.depth = chain->depth - 1,
                             .is_last = !chain->next_sibling,
                             .first_label = hot->labels->len,
                             .total = head->total,
                             .calls = head->calls,
                             .called_at = head->called_at};
    for (uint32_t at = chain->tail; at != head->parent; at = NODE(tree, at)->parent)
        line.label_count++;
    g_array_set_size(hot->labels, line.first_label + line.label_count);
    for (uint32_t at = chain->tail, i = hot->labels->len; at != head->parent;
         at = NODE(tree, at)->parent) {
        g_array_index(hot->labels, uint32_t, --i) = NODE(tree, at)->label;
        line.self += NODE(tree, at)->self;
        line.recurs |= NODE(tree, at)->recurs;
    }
    g_array_append_val(hot->lines, line);
}

/* Takes over `paths`, and clears the tree. */
static struct hot_paths *hot_paths_new(struct call_paths *paths, struct tree *tree,
                                       uint32_t most_lines, uint32_t first_joined_depth)
{
    for (uint32_t i = tree->nodes->len; i-- > 1;) {
        NODE(tree, i)->total += NODE(tree, i)->self;
        NODE(tree, NODE(tree, i)->parent)->total += NODE(tree, i)->total;
    }
    struct hot_paths *hot = g_new(struct hot_paths, 1);
    *hot = (struct hot_paths){paths, g_array_new(false, false, sizeof(struct path_line)),
                              g_array_new(false, false, sizeof(uint32_t))};
    g_autoptr(GArray) chains = choose_chains(tree, most_lines, first_joined_depth);
    for (uint32_t at = CHAIN(chains, 0)->first_child; at != 0;) {
        add_line(hot, tree, CHAIN(chains, at));
        uint32_t next = CHAIN(chains, at)->first_child;
        for (; next == 0 && at != 0; at = CHAIN(chains, at)->parent)
            next = CHAIN(chains, at)->next_sibling;
        at = next;
    }
    tree_clear(tree);
    return hot;
}

struct hot_paths *hot_paths_from_top(const struct graph *graph, uint32_t most_lines)
{
    struct call_paths *paths = call_paths_new(graph, PATHS_BY_LABEL);
    g_autofree bool *is_start_up = find_start_up(paths);
    g_autofree uint32_t *node_of = g_new(uint32_t, (size_t)paths->count + 1);
    struct tree tree = tree_new();
    for (uint32_t i = 0; i < paths->count; i++) {
        const struct path_node *path = &paths->nodes[i];
        bool is_root = path->parent == GMON_NONE || is_start_up[path->parent];
        if (is_start_up[i] && path->self <= 0)
            continue;
        node_of[i] = follow(&tree, is_root ? ROOT : node_of[path->parent], path->label);
        NODE(&tree, node_of[i])->self += path->self;
    }
    return hot_paths_new(paths, &tree, most_lines, 0);
}

static bool is_asked_for(const struct graph *graph, uint32_t label)
{
    return label < graph->row_count && graph->rows[label].shown &&
           graph_row_passes(&graph->rows[label], FILTER_CALLERS);
}

/* Adds the roots and the callers that were counted, since those may have no samples. */
static void add_counted_callers(struct tree *tree, const struct graph *graph)
{
    for (uint32_t i = 0; i < graph->row_count; i++) {
        const struct graph_row *row = &graph->rows[i];
        if (!is_asked_for(graph, i) || !graph_row_all_calls(row))
            continue;
        uint32_t root = follow(tree, ROOT, i);
        NODE(tree, root)->calls = graph_row_all_calls(row);
        for (uint32_t j = 0; j < row->in_count; j++) {
            const struct arc *arc = &graph->arcs[graph->arcs_in[row->first_in + j]];
            uint32_t caller = arc->count > 0 ? follow(tree, root, arc->caller) : root;
            if (caller != root)
                NODE(tree, caller)->calls = arc->count;
        }
    }
}

/* Returns a new array of each path's nearest caller that is another function, or GMON_NONE. */
static uint32_t *find_other_callers(const struct call_paths *paths)
{
    g_autofree bool *is_start_up = find_start_up(paths);
    uint32_t *callers = new_indexes(paths->count);
    for (uint32_t i = 0; i < paths->count; i++) {
        uint32_t parent = paths->nodes[i].parent;
        if (parent != GMON_NONE && !is_start_up[parent])
            callers[i] =
                paths->nodes[parent].label == paths->nodes[i].label ? callers[parent] : parent;
    }
    return callers;
}

/* Time that a direct caller's calls from one line took. */
struct site_time {
    uint32_t node;
    struct source_position position;
    double time;
};

static int compare_sites(const void *left, const void *right)
{
    const struct site_time *a = left, *b = right;
    if (a->node != b->node)
        return COMPARE(a->node, b->node);
    int order = g_strcmp0(a->position.file, b->position.file);
    return order ? order : COMPARE(a->position.line, b->position.line);
}

static void keep_heaviest_sites(struct tree *tree, GArray *sites)
{
    g_array_sort(sites, compare_sites);
    const struct site_time *all = (const void *)sites->data;
    double most = 0, sum = 0;
    for (guint i = 0; i < sites->len; i++) {
        most = i > 0 && all[i].node == all[i - 1].node ? most : 0;
        sum = all[i].time + (i > 0 && compare_sites(&all[i], &all[i - 1]) == 0 ? sum : 0);
        if (sum > most)
            NODE(tree, all[i].node)->called_at = all[i].position;
        most = MAX(most, sum);
    }
}

/* Adds the callers of the path `index` to the tree, and `time` to the last of them. */
static void add_callers(struct tree *tree, const struct call_paths *paths, const uint32_t *callers,
                        uint32_t index, double time, GArray *sites)
{
    uint32_t node = follow(tree, ROOT, paths->nodes[index].label), at = callers[index];
    for (int depth = 1; depth <= MOST_CALLERS && at != GMON_NONE; depth++, at = callers[at]) {
        node = follow(tree, node, paths->nodes[at].label);
        if (depth == 1)
            g_array_append_vals(sites,
                                &(struct site_time){node, call_paths_position(paths, at), time}, 1);
    }
    NODE(tree, node)->self += time;
}

struct hot_paths *hot_paths_of_callers(const struct graph *graph, uint32_t most_lines)
{
    struct call_paths *paths = call_paths_new(graph, PATHS_BY_ADDRESS);
    g_autofree uint32_t *callers = find_other_callers(paths);
    g_autofree double *below = g_new0(double, (size_t)paths->count + 1);
    g_autoptr(GArray) sites = g_array_new(false, false, sizeof(struct site_time));
    struct tree tree = tree_new();
    add_counted_callers(&tree, graph);
    for (uint32_t i = paths->count; i-- > 0;) {
        const struct path_node *path = &paths->nodes[i];
        double time = below[i] + path->self;
        if (time > 0 && is_asked_for(graph, path->label))
            add_callers(&tree, paths, callers, i, time, sites);
        else if (path->parent != GMON_NONE)
            below[path->parent] += time;
    }
    keep_heaviest_sites(&tree, sites);
    return hot_paths_new(paths, &tree, most_lines, 1);
}

void hot_paths_free(struct hot_paths *hot)
{
    call_paths_free(hot->paths);
    g_array_unref(hot->lines);
    g_array_unref(hot->labels);
    g_free(hot);
}
