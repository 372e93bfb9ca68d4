/* The screens of `arcprof top`. */
#ifndef ANALYZER_REPORT_TERMINAL_TOP_H
#define ANALYZER_REPORT_TERMINAL_TOP_H

#include "analyzer/graph/views/hot_rows.h"
#include "analyzer/report/terminal/screen.h"

struct top {
    const struct graph *graph;
    struct screen screen; /* its height is the lines that the view may take */
    uint32_t most_rows;   /* whatever the height; 0 leaves it to the height */
    enum hot_order order;
    enum grouping workers; /* for top_write_balance(): by thread or by process */
    const char *span;      /* the part of the run that it covers, for the title; may be NULL */
};

/* Appends the lines of a screen to `out`. */
typedef bool top_writer(const struct top *top, GString *out, GError **error);

top_writer top_write_functions, top_write_tree;
top_writer top_write_callers; /* of the rows that pass FILTER_CALLERS; fails if none has figures */
top_writer top_write_balance; /* fails if the profile does not record threads */

#endif
