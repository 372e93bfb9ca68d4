/* The tree of call paths that flame graphs and stack formats show: the sampled stacks, and
 * an estimate from the call counts for the samples that have no stacks.
 *
 * The self times of a row's nodes add up to its graph_self. Rows that the graph filter hides become
 * a gap beneath a shown caller, so that the caller keeps its total, and are dropped elsewhere. */
#ifndef ANALYZER_GRAPH_VIEWS_PATHS_H
#define ANALYZER_GRAPH_VIEWS_PATHS_H

#include "analyzer/graph/views/path_node.h"

/* What keeps two nodes with one parent and one label apart. Each includes those before it. */
enum path_detail { PATHS_BY_LABEL, PATHS_BY_THREAD, PATHS_BY_ADDRESS };

struct call_paths {
    const struct graph *graph;
    struct path_node *nodes; /* parents first; every leaf has time */
    uint32_t count;
};

struct call_paths *call_paths_new(const struct graph *graph, enum path_detail detail);
void call_paths_free(struct call_paths *paths);
typedef struct call_paths CallPaths; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallPaths, call_paths_free)

/* Sets `stack` (uint32_t) to the nodes from `node` up to its root. */
void call_paths_stack(const struct path_node *nodes, uint32_t node, GArray *stack);

/* Returns the source line that a node was running or calling from. */
struct source_position call_paths_position(const struct call_paths *paths, uint32_t node);

/* The labels that an export lists, numbered from 0: the exported rows, and the other labels that
 * the paths use. */
struct path_labels {
    uint32_t count;
    uint32_t *label_of;  /* by number */
    uint32_t *number_of; /* by label; GMON_NONE if not listed */
    const char **names;  /* by number */
    GStringChunk *made_names;
};

struct path_labels *path_labels_new(const struct call_paths *paths);
/* Leaves out the rows that have no time, which saves demangling their names. */
struct path_labels *path_labels_with_time(const struct call_paths *paths);
void path_labels_free(struct path_labels *labels);
typedef struct path_labels PathLabels; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PathLabels, path_labels_free)

static inline const char *path_label_name(const struct path_labels *labels, uint32_t label)
{
    return labels->names[labels->number_of[label]];
}

#endif
