/* The report of Coherent's prof: a flat summary, or the bins and call records one by one. */
#ifndef ANALYZER_REPORT_PROF_H
#define ANALYZER_REPORT_PROF_H

#include "analyzer/symbols/program.h"

#include <stdio.h>

struct prof_options {
    bool local_symbols; /* -a */
    bool bins;          /* -b */
    bool calls;         /* -c */
    bool stack;         /* -s */
};

/* `executable` is the image of `program` whose symbols are listed.
 * Errors of the stream are left for the caller to find. */
void report_write_prof(const struct gmon_profile *profile, const struct program *program,
                       const struct image *executable, const struct prof_options *options,
                       GPtrArray *notices, FILE *stream);

#endif
