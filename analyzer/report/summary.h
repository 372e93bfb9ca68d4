/* What is known of the run as a whole, in a few sentences. */
#ifndef ANALYZER_REPORT_SUMMARY_H
#define ANALYZER_REPORT_SUMMARY_H

#include "analyzer/graph/graph.h"

/* Appends newly allocated lines: the times, threads, samples and the profiler's share, then
 * anything that was lost. It covers the whole profile, whatever is selected. */
void report_summary(const struct graph *graph, GPtrArray *lines);

#endif
