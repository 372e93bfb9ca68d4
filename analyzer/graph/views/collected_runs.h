/* What a comparison keeps of each run, so that the run's graph can be freed. */
#ifndef ANALYZER_GRAPH_VIEWS_COLLECTED_RUNS_H
#define ANALYZER_GRAPH_VIEWS_COLLECTED_RUNS_H

#include "analyzer/graph/views/paths.h"
#include "analyzer/graph/views/significance.h"
#include "gmon/base/row_index.h"

/* Collecting sets the name and the flags. The comparison sets the figures and the verdicts. */
struct compared_function {
    const char *name;
    /* False for a side only if that lacks the function, and sampling cannot have missed it. */
    bool present[SIDES];
    bool is_frame_only; /* it is a cycle or a gap, which occurs in paths but has no figures */
    bool is_no_code;    /* such as unsampled time, which is never blamed */
    bool is_wait;
    bool is_start_up;       /* see row_is_start_up() */
    bool may_be_incomplete; /* its count, on either side */
    uint64_t calls[SIDES];
    double self[SIDES], total[SIDES];
    struct verdict self_verdict, total_verdict;
    bool calls_differ; /* by more than they vary between the runs of a side */
};

/* What one run has of one function. */
struct figures {
    double self, total;
    uint64_t calls;
};

struct collected_runs {
    GArray *functions;    /* struct compared_function, in the order first seen */
    GPtrArray *runs;      /* for each, a GArray of struct figures for the functions seen by then */
    GArray *paths[SIDES]; /* struct path_node, with the sum of the side's self times */
    struct row_index by_name;
    struct child_index by_parent;
    GStringChunk *names;
    /* By side, and by whether it is a wait: the time, and the sum of its variances. */
    double time[SIDES][2], variance[SIDES][2];
};

#define COLLECTED_FUNCTION(collected, i)                                                           \
    (&g_array_index((collected)->functions, struct compared_function, i))
#define RUN_FIGURES(run, i) (&g_array_index(run, struct figures, i))

struct collected_runs *collected_runs_new(void);
void collected_runs_free(struct collected_runs *collected);

/* The old runs must come first. */
void collected_runs_add(struct collected_runs *collected, enum side side,
                        const struct graph *graph);

#endif
