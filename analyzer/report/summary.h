/* What is known of the run, and how far the report can be trusted, in a few sentences. */
#ifndef ANALYZER_REPORT_SUMMARY_H
#define ANALYZER_REPORT_SUMMARY_H

#include "analyzer/graph/graph.h"

/* Appends newly allocated lines: the times and the profiler's share for the selected threads, the
 * precision of the shares that the report shows, and then anything that was lost. A suggested
 * command ends with `operands`, which names the profile and may be NULL. */
void report_summary_of_files(const struct graph *graph, const char *operands, GPtrArray *lines);

static inline void report_summary(const struct graph *graph, GPtrArray *lines)
{
    report_summary_of_files(graph, NULL, lines);
}

#endif
