/* The flat profile's times: the samples that each row took in its own code. */
#ifndef ANALYZER_GRAPH_PHASES_SELF_TIMES_H
#define ANALYZER_GRAPH_PHASES_SELF_TIMES_H

#include "analyzer/graph/filter/filters.h"

struct self_times {
    double *all, *stackless; /* by row; 0 if the row does not pass the flat filter */
    double total, stackless_total;
};

struct self_times self_times_new(const struct profile_tables *tables,
                                 const struct filters *filters);
void self_times_clear(struct self_times *times);

#endif
