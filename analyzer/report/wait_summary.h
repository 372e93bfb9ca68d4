/* The lines of the summary that are about time off the CPU. */
#ifndef ANALYZER_REPORT_WAIT_SUMMARY_H
#define ANALYZER_REPORT_WAIT_SUMMARY_H

#include "analyzer/graph/graph.h"

/* True if the main thread was blocked for most of the run, and not because other threads did the
 * work. Then CPU time explains little of the run. */
bool run_mostly_waited(const struct graph *graph);

/* Appends new strings to `lines`. `way_to_waits` completes "to see where: ". */
void summarize_waits(const struct graph *graph, const char *way_to_waits, GPtrArray *lines);

#endif
