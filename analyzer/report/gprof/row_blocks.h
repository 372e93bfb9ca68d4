/* The basic blocks of each row, which -C and -A show under -l. */
#ifndef ANALYZER_REPORT_GPROF_ROW_BLOCKS_H
#define ANALYZER_REPORT_GPROF_ROW_BLOCKS_H

#include "analyzer/report/report.h"

struct row_blocks {
    const struct basic_block *first;
    uint32_t count;
};

/* Returns one for each row, in a single allocation that the caller frees. All are empty without -l.
 */
struct row_blocks *row_blocks_new(const struct graph *graph);

#endif
