/* What is known of the run, and how far the report can be trusted, in a few sentences. */
#ifndef ANALYZER_REPORT_SUMMARY_H
#define ANALYZER_REPORT_SUMMARY_H

#include "analyzer/graph/graph.h"

/* Where the summary is shown, which decides how it tells the user to see more. */
enum summary_place {
    SUMMARY_IN_REPORT,
    SUMMARY_IN_TOP, /* whose screens explain their own marks, and have no room for trifles */
    SUMMARY_IN_PAGE,
};

/* All zero gives the summary of a report. */
struct summary_options {
    enum summary_place place;
    const char *operands; /* those that a suggested command ends with; may be NULL */
    bool is_watching;     /* the user knows that the profile is live */
};

/* Returns a new array of lines: the times and the profiler's share for the selected threads, the
 * precision of the shares that the report shows, and then anything that was lost. */
GPtrArray *report_summary(const struct graph *graph, const struct summary_options *options);

#endif
