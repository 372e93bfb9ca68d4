/* The basic blocks of each row, which -C and -A show under -l. */
#ifndef ANALYZER_REPORT_GPROF_ROW_BLOCKS_H
#define ANALYZER_REPORT_GPROF_ROW_BLOCKS_H

#include "analyzer/report/report.h"

struct row_blocks {
    const struct graph_block *first;
    uint32_t count;
};

/* One for each row, in one allocation; all empty without -l. */
struct row_blocks *row_blocks_new(const struct graph *graph);

#endif
