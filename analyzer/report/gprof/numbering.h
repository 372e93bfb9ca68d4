/* The index numbers, written [n], by which gprof's tables refer to rows and cycles. */
#ifndef ANALYZER_REPORT_GPROF_NUMBERING_H
#define ANALYZER_REPORT_GPROF_NUMBERING_H

#include "analyzer/graph/graph.h"

/* An entry is a row, or row_count + c for the cycle c. */
struct numbering {
    uint32_t *numbers;   /* by entry; from 1 */
    uint32_t *by_number; /* the entries, in that order */
    uint32_t *by_name;   /* the rows, by mangled name, module and address */
};

struct numbering numbering_new(const struct graph *graph);
void numbering_clear(struct numbering *numbering);
typedef struct numbering Numbering; /* for g_auto */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Numbering, numbering_clear)

#endif
