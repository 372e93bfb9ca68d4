/* The report of Coherent's prof: a flat summary, or the bins and call records one by one. */
#ifndef ANALYZER_REPORT_PROF_PROF_H
#define ANALYZER_REPORT_PROF_PROF_H

#include "analyzer/graph/select/selection.h"

#include <stdio.h>

struct prof_options {
    bool local_symbols; /* -a */
    bool bins;          /* -b */
    bool calls;         /* -c */
    bool stack;         /* -s */
};

/* Lists the symbols of the profile's named module, which must have some. Errors of the stream are
 * left for the caller to find. */
void report_write_prof(const struct selection *selection, const struct prof_options *options,
                       FILE *stream);

#endif
