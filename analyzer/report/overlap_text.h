/* An overlap as text, in gcov-tool's layout. */
#ifndef ANALYZER_REPORT_OVERLAP_TEXT_H
#define ANALYZER_REPORT_OVERLAP_TEXT_H

#include "gmon/combine/overlap.h"

#include <stdio.h>

struct overlap_layout {
    bool functions, files, full_names, hot_only;
    bool of_modules; /* files are a profile's modules, and ids are addresses */
};

/* The lines for functions and files that the layout asks for. */
void overlap_write_details(const struct gmon_overlap *overlap, const struct overlap_layout *layout,
                           FILE *out);

/* How many files are unique, hot, cold and all zero: in each input, and in both. */
void overlap_write_statistics(const struct gmon_overlap *overlap,
                              const struct overlap_layout *layout, FILE *out);

#endif
