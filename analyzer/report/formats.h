/* The table of output formats, which options, help and tests all walk. */
#ifndef ANALYZER_REPORT_FORMATS_H
#define ANALYZER_REPORT_FORMATS_H

#include "analyzer/report/export/exports.h"

struct report_format {
    const char *name, *summary;
    bool binary; /* never written to a terminal */
    /* It gives every function a source position, but the system's libraries only on request. */
    bool skips_system_lines;
    report_writer *write;
    comparison_writer *write_comparison; /* NULL if the format cannot show one */
};

/* "text" is first, and a row without a name is last. */
extern const struct report_format report_formats[];

/* NULL if there is none of that name. */
const struct report_format *report_format_named(const char *name);
/* By the path's extension; text if that names no other. NULL, with a GMON_ERROR_USAGE, if it
 * promises a kind of file that we do not write. */
const struct report_format *report_format_for_path(const char *path, GError **error);

#endif
