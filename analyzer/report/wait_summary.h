/* The lines of the summary that are about time off the CPU. */
#ifndef ANALYZER_REPORT_WAIT_SUMMARY_H
#define ANALYZER_REPORT_WAIT_SUMMARY_H

#include "analyzer/graph/graph.h"

/* Appends new strings to `lines`. `operands` is as for report_summary_of_files(). */
void summarize_waits(const struct graph *graph, const char *operands, GPtrArray *lines);

#endif
