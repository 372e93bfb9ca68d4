#include "analyzer/graph/views/line_tree.h"

#include "gmon/base/row_index.h"

struct locator {
    const struct call_paths *paths;
    GArray *locations;            /* struct line_location */
    struct row_index by_position; /* of `locations` */
    struct row_index by_address;  /* of the first node with each label and address */
};

/* Path nodes that become one node of the tree. They are linked through `next`. */
struct group {
    uint32_t first, depth;
};

struct merger {
    const struct path_node *nodes;
    const uint32_t *location_of;  /* by node */
    uint32_t *first_child, *next; /* by node; `next` links siblings until they join groups */
    GArray *pending;              /* a stack of struct group */
    uint32_t *last_group;         /* by location: where on that stack its latest group was put */
};

static bool is_same_location(const void *locations, uint32_t index, const void *key)
{
    const struct line_location *a = (const struct line_location *)locations + index, *b = key;
    return a->label == b->label && a->position.file == b->position.file &&
           a->position.line == b->position.line;
}

static bool is_same_address(const void *nodes, uint32_t index, const void *key)
{
    const struct path_node *a = (const struct path_node *)nodes + index, *b = key;
    return a->label == b->label && a->address == b->address;
}

static uint32_t find_location(struct locator *locator, uint32_t node)
{
    struct line_location key = {locator->paths->nodes[node].label,
                                call_paths_position(locator->paths, node)};
    uint64_t hash =
        row_hash((uintptr_t)key.position.file, (uint64_t)key.label << 32 | key.position.line);
    GArray *locations = locator->locations;
    uint32_t found = row_index_find_or_add(&locator->by_position, hash, is_same_location,
                                           locations->data, &key, locations->len);
    if (found == locations->len)
        g_array_append_val(locations, key);
    return found;
}

/* Returns the first node that is known to have the location of `node`, which may be that node.
 * Under --inlines, the line at an address also depends on the frames above. */
static uint32_t first_node_like(struct locator *locator, uint32_t node)
{
    const struct path_node *nodes = locator->paths->nodes;
    if (locator->paths->graph->profile->options.inlines)
        return node;
    return row_index_find_or_add(&locator->by_address,
                                 row_hash(nodes[node].label, nodes[node].address), is_same_address,
                                 nodes, &nodes[node], node);
}

/* Fills in the tree's locations, and returns a new array of that of each node of `paths`. */
static uint32_t *locate_nodes(struct line_tree *tree, const struct call_paths *paths)
{
    struct locator locator = {.paths = paths,
                              .locations = g_array_new(false, false, sizeof(struct line_location))};
    uint32_t *location_of = new_indexes(paths->count);
    for (uint32_t i = 0; i < paths->count; i++) {
        uint32_t first = first_node_like(&locator, i);
        location_of[i] = first < i ? location_of[first] : find_location(&locator, i);
    }
    row_index_clear(&locator.by_position);
    row_index_clear(&locator.by_address);
    tree->locations = take_elements(locator.locations, &tree->location_count);
    return location_of;
}

/* Adds `node` to the group of its location among the pending groups from `base` on, or to a new
 * group there. */
static void join_group(struct merger *merger, uint32_t node, uint32_t depth, guint base)
{
    struct group *groups = (void *)merger->pending->data;
    uint32_t location = merger->location_of[node], place = merger->last_group[location];
    if (place >= base && place < merger->pending->len &&
        merger->location_of[groups[place].first] == location) {
        merger->next[node] = groups[place].first;
        groups[place].first = node;
    } else {
        merger->next[node] = GMON_NONE;
        merger->last_group[location] = merger->pending->len;
        g_array_append_val(merger->pending, ((struct group){node, depth}));
    }
}

/* Makes one node of the last pending group, and groups its members' children in its place. */
static struct line_node merge_next_group(struct merger *merger)
{
    guint base = merger->pending->len - 1;
    struct group group = g_array_index(merger->pending, struct group, base);
    g_array_set_size(merger->pending, base);
    struct line_node merged = {merger->location_of[group.first], merger->nodes[group.first].thread,
                               group.depth, 0};
    for (uint32_t member = group.first; member != GMON_NONE; member = merger->next[member]) {
        merged.self += merger->nodes[member].self;
        for (uint32_t child = merger->first_child[member], sibling; child != GMON_NONE;
             child = sibling) {
            sibling = merger->next[child];
            join_group(merger, child, group.depth + 1, base);
        }
    }
    return merged;
}

struct line_tree *line_tree_new(const struct call_paths *paths)
{
    struct line_tree *tree = g_new0(struct line_tree, 1);
    g_autofree uint32_t *location_of = locate_nodes(tree, paths);
    g_autofree uint32_t *first_child = new_indexes(paths->count), *next = new_indexes(paths->count);
    g_autofree uint32_t *last_group = new_indexes(tree->location_count);
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(struct group));
    struct merger merger = {paths->nodes, location_of, first_child, next, pending, last_group};
    /* Roots are not merged, which keeps the threads apart. */
    for (uint32_t i = paths->count; i-- > 0;) {
        uint32_t parent = paths->nodes[i].parent;
        if (parent == GMON_NONE) {
            g_array_append_val(pending, ((struct group){i, 0}));
        } else {
            next[i] = first_child[parent];
            first_child[parent] = i;
        }
    }
    tree->nodes = g_new(struct line_node, paths->count);
    while (pending->len > 0)
        tree->nodes[tree->node_count++] = merge_next_group(&merger);
    return tree;
}

void line_tree_free(struct line_tree *tree)
{
    g_free(tree->locations);
    g_free(tree->nodes);
    g_free(tree);
}
