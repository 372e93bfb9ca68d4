/* The heaviest part of the tree of call paths, from the top down or from a function up, in as many
 * lines as a screen has room for.
 *
 * Functions that hand nearly all their time to the next share one line. A recursion goes round
 * once: a call that is on the path already leads back to where it was. The C library's start-up
 * frames are left out. */
#ifndef ANALYZER_GRAPH_VIEWS_HOT_PATHS_H
#define ANALYZER_GRAPH_VIEWS_HOT_PATHS_H

#include "analyzer/graph/views/paths.h"

struct path_line {
    uint32_t depth;
    bool is_last;                      /* no sibling follows it */
    bool recurs;                       /* deeper rounds of a recursion were added to it */
    uint32_t first_label, label_count; /* a range of `labels`, from the parent's side on */
    double total;                      /* of the first of them */
    double self;                       /* of all of them; only from the top down */

    /* These are set only for callers: `calls` at depths 0 and 1, and `called_at` at depth 1. */
    uint64_t calls;
    struct source_position called_at; /* the line whose calls took the most time */
};

struct hot_paths {
    struct call_paths *paths;
    GArray *lines;  /* struct path_line; each is followed by its children, the heaviest first */
    GArray *labels; /* uint32_t, as in struct path_node */
};

struct hot_paths *hot_paths_from_top(const struct graph *graph, uint32_t most_lines);

/* The roots are the rows that pass FILTER_CALLERS, and a line's children are its callers. A sample
 * counts once, for the innermost of those rows on its stack. */
struct hot_paths *hot_paths_of_callers(const struct graph *graph, uint32_t most_lines);

void hot_paths_free(struct hot_paths *hot);
typedef struct hot_paths HotPaths; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HotPaths, hot_paths_free)

#endif
