/* How the self time of functions is shared among threads or processes, here called workers. */
#ifndef ANALYZER_GRAPH_VIEWS_BALANCE_H
#define ANALYZER_GRAPH_VIEWS_BALANCE_H

#include "analyzer/graph/graph.h"

struct worker {
    uint32_t number;  /* what --thread or --process takes */
    const char *name; /* it lives as long as the graph */
    uint64_t size;    /* 1, but more for a pool of threads, and 0 for time of no known thread */
    uint32_t kind;    /* shared by the threads of one start function, or processes of one program */
};

/* The time of one function. The figures cover the workers of each kind that ran it, so a main
 * thread with another job is not taken for an idle worker. */
struct balance_row {
    double *times; /* by worker; for a pool, the mean of its threads */
    double least, mean, most;
    uint32_t busiest;  /* the worker that has the most */
    uint64_t compared; /* how many threads or processes the figures cover */
    bool is_uneven;    /* by more than sampling error */
};

struct balance {
    GArray *workers;          /* struct worker: the selected ones that have any time, by number */
    struct balance_row *rows; /* one for each row that was asked for, and then their whole */
    uint32_t row_count;       /* without the whole */
};

/* Returns a new array of struct worker. `grouping` is by thread or by process. */
GArray *balance_workers(const struct graph *graph, enum grouping grouping);

/* The whole is the time of all shown rows, not only of `rows`. */
struct balance *balance_new(const struct graph *graph, enum grouping grouping, const uint32_t *rows,
                            uint32_t row_count);
void balance_free(struct balance *balance);
typedef struct balance Balance; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Balance, balance_free)

#endif
