/* Self time and counts by source line. */
#ifndef ANALYZER_GRAPH_VIEWS_LINE_COSTS_H
#define ANALYZER_GRAPH_VIEWS_LINE_COSTS_H

#include "analyzer/graph/graph.h"

struct line_cost {
    uint32_t row;
    struct source_position position; /* no file where the code has no line */
    double self;
    uint64_t executions; /* calls of a function that starts here, or its busiest basic block */
    uint64_t calls_made; /* only where the profile has exact return addresses */
};

/* A new array of struct line_cost, one for each row and line that has any, ordered by row, file
 * and line. The costs of a row add up to its self time. */
GArray *graph_line_costs(const struct graph *graph);

/* Returns a new array of the line that has the most self time in each of the rows. For a kind of
 * wait it is the line that waited. A row without lines gets no file. Debug information is read for
 * these rows only. */
struct source_position *graph_hottest_lines(const struct graph *graph, const uint32_t *rows,
                                            uint32_t count);

#endif
