/* The outputs. Each reads the finished graph and does no profile arithmetic of its own. */
#ifndef ANALYZER_REPORT_REPORT_H
#define ANALYZER_REPORT_REPORT_H

#include "analyzer/graph/graph.h"

#include <stdio.h>

/* The parts of the text report, as bits. */
enum report_part {
    REPORT_FLAT = 1,
    REPORT_GRAPH = 2, /* with the index */
    REPORT_COUNTS = 4,
    REPORT_ANNOTATE = 8,
    REPORT_FUNCTION_ORDER = 16,
    REPORT_FILE_ORDER = 32,
};

struct report_options {
    unsigned parts;
    bool follows_output;    /* something was printed already, so a part starts with a form feed */
    bool brief;             /* -b */
    bool traditional;       /* -T */
    bool full_paths;        /* -L */
    bool inline_file_names; /* --inline-file-names */
    unsigned width;         /* -w */

    GPtrArray *source_directories; /* -I and GPROF_PATH; may be NULL */
    uint64_t min_count;            /* -m */
    unsigned table_length;         /* -t */
    bool all_lines;                /* -x */
    bool separate_files;           /* -y */
    bool line_times;               /* --line-times */
    bool instructions;             /* --instructions */
    bool may_run_objdump;          /* for the instructions of a machine other than x86 */
    const char *object_map;        /* -R */

    GPtrArray *notices;
};

/* Errors of the stream are left for the caller to find. */
typedef bool report_writer(const struct graph *graph, const struct report_options *options,
                           FILE *out, GError **error);

report_writer report_write_text; /* the chosen parts, in gprof's order */
report_writer report_write_counts, report_write_annotated_source, report_write_line_times,
    report_write_function_order, report_write_file_order;

#endif
