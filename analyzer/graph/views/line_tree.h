/* Call paths by source line, in preorder. Paths that differ only in addresses within a line, or in
 * code that has no lines, are one here, which makes the tree several times smaller. */
#ifndef ANALYZER_GRAPH_VIEWS_LINE_TREE_H
#define ANALYZER_GRAPH_VIEWS_LINE_TREE_H

#include "analyzer/graph/views/paths.h"

struct line_location {
    uint32_t label;
    struct source_position position; /* no file where the code has no line */
};

struct line_node {
    uint32_t location, thread;
    uint32_t depth; /* 0 for a root */
    double self;
};

struct line_tree {
    struct line_location *locations;
    struct line_node *nodes; /* each is followed by its descendants, which share its thread */
    uint32_t location_count, node_count;
};

/* `paths` must have been made with PATHS_BY_ADDRESS. */
struct line_tree *line_tree_new(const struct call_paths *paths);
void line_tree_free(struct line_tree *tree);
typedef struct line_tree LineTree; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineTree, line_tree_free)

#endif
