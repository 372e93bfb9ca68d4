/* The command line of `arcprof report`, parsed. */
#ifndef ANALYZER_CLI_REPORT_REQUEST_H
#define ANALYZER_CLI_REPORT_REQUEST_H

#include "analyzer/cli/inputs.h"
#include "analyzer/report/formats.h"

/* Two more bits beside those of enum report_part. They need no graph. */
enum { REQUEST_FILE_INFO = 0x100, REQUEST_SUM = 0x200 };

struct report_request {
    struct inputs inputs;
    struct graph_options graph;
    struct report_options report; /* but for `parts`, which depend on the profile */
    unsigned wanted, mentioned;   /* the reports that options switched on; on or off */
    const struct report_format *format;
    const char *output; /* "-" is standard output */
    const char *executable;
    char *const *profiles;
    size_t profile_count;
    bool help, version;
    const char *help_topic;
};

static inline bool report_request_is_text(const struct report_request *request)
{
    return request->format == report_formats;
}

/* Borrows `argv`. Returns false without an error when getopt_long() has printed the message. Call
 * report_request_clear() either way. */
bool report_request_parse(struct report_request *request, int argc, char **argv, GError **error);
void report_request_clear(struct report_request *request);

void report_print_help(void);
/* One a line, each with its short twin. */
void report_print_long_options(void);

#endif
