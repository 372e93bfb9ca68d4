/* The command line of `arcprof report`. */
#ifndef ANALYZER_CLI_COMMANDS_REPORT_REQUEST_H
#define ANALYZER_CLI_COMMANDS_REPORT_REQUEST_H

#include "analyzer/cli/inputs.h"
#include "analyzer/report/formats.h"

/* Two more bits beside those of enum report_part. They need no graph. */
enum { REQUEST_FILE_INFO = 0x100, REQUEST_SUM = 0x200 };

struct report_request {
    struct inputs inputs;
    struct graph_options graph;
    struct report_options report; /* without `parts`, which depend on the profile */
    unsigned wanted;              /* the reports that options switched on */
    unsigned mentioned;           /* those that options switched on or off */
    const struct report_format *format;
    const char *output; /* "-" is standard output */
    bool version;
};

static inline bool report_request_is_text(const struct report_request *request)
{
    return request->format == report_formats;
}

/* The parts of the report's struct cli_command. */
extern const char report_introduction[];
extern const struct cli_section report_sections[];
extern const struct report_request report_defaults;
void report_request_clear(void *target);

/* Checks the options against each other, and fills in what follows from them. The error is a
 * GMON_ERROR_USAGE. */
bool report_request_complete(struct report_request *request, const struct cli_call *call,
                             GError **error);

#endif
