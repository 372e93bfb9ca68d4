/* The options that shape the call graph and its symbols, for every command that builds one. */
#ifndef ANALYZER_CLI_GRAPH_OPTIONS_H
#define ANALYZER_CLI_GRAPH_OPTIONS_H

#include "analyzer/cli/inputs.h"
#include "analyzer/graph/options.h"

#include <getopt.h>

enum {
    OPTION_CLONES = 0x1100,
    OPTION_INLINES,
    OPTION_THREAD,
    OPTION_PROCESS,
    OPTION_MODULE,
    OPTION_BY,
    OPTION_DEBUG_DIR,
    OPTION_SYSROOT,
    OPTION_DEMANGLE,
    OPTION_NO_DEMANGLE,
};

/* For getopt_long(), and the lines for a command's help. */
/* clang-format off */
#define GRAPH_SHORT_OPTIONS "acDe:E:f:F:k:ln:N:"
#define GRAPH_LONG_OPTIONS \
    {"no-static", no_argument, NULL, 'a'}, \
    {"static-call-graph", no_argument, NULL, 'c'}, \
    {"ignore-non-functions", no_argument, NULL, 'D'}, \
    {"line", no_argument, NULL, 'l'}, \
    {"time", required_argument, NULL, 'n'}, \
    {"no-time", required_argument, NULL, 'N'}, \
    {"clones", no_argument, NULL, OPTION_CLONES}, \
    {"inlines", no_argument, NULL, OPTION_INLINES}, \
    {"thread", required_argument, NULL, OPTION_THREAD}, \
    {"process", required_argument, NULL, OPTION_PROCESS}, \
    {"module", required_argument, NULL, OPTION_MODULE}, \
    {"by", required_argument, NULL, OPTION_BY}, \
    {"debug-dir", required_argument, NULL, OPTION_DEBUG_DIR}, \
    {"sysroot", required_argument, NULL, OPTION_SYSROOT}, \
    {"demangle", optional_argument, NULL, OPTION_DEMANGLE}, \
    {"no-demangle", no_argument, NULL, OPTION_NO_DEMANGLE}
#define GRAPH_OPTIONS_HELP \
    "  -f S, -e S           show S and all that it calls; hide S\n" \
    "  -n S, -N S           count only the time under S; leave that time out\n" \
    "  -F S, -E S           -f with -n; -e with -N\n" \
    "  -k FROM/TO           drop the calls from FROM to TO\n" \
    "  --thread=NAME, --process=NAME, --module=NAME   only these; may be repeated\n" \
    "  --by=KIND            one row for each thread, process or module\n" \
    "  -l                   rows for source lines\n" \
    "  --inlines            rows for inlined functions\n" \
    "  --clones             rows for a compiler's clones (f.isra.0, f.cold)\n" \
    "  -c                   add the calls that the code could make\n" \
    "  -a, -D               fold static functions, or labels, into the one before\n" \
    "  --no-demangle, --demangle[=STYLE]\n" \
    "  --debug-dir=DIR      where separate debug files are\n" \
    "  --sysroot=DIR        where the target's libraries are\n"
/* clang-format on */

bool is_graph_option(int option);

/* Borrows `argument`. Sets `graph`, and the first group of `inputs`. The error is a
 * GMON_ERROR_USAGE. */
bool set_graph_option(struct graph_options *graph, struct inputs *inputs, int option,
                      char *argument, GError **error);

/* Appends a borrowed string to a list of `struct graph_options`, which may be NULL so far. */
void add_to_list(GPtrArray **list, char *argument);

void graph_options_clear(struct graph_options *graph);

#endif
