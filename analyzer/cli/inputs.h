/* How a command opens its inputs: from the operands "[EXE] [PROFILE...]" to one profile and the
 * images behind it. */
#ifndef ANALYZER_CLI_INPUTS_H
#define ANALYZER_CLI_INPUTS_H

#include "analyzer/cli/options.h"
#include "analyzer/symbols/program.h"

struct input_file {
    const char *path; /* the call's input_paths own it */
    struct gmon_source source;
};

/* The caller sets the first group, and zeroes the rest. */
struct inputs {
    struct gmon_read_options read_options;
    struct image_options image_options;
    bool processes_apart, threads_apart; /* as in struct gmon_merge_options */
    bool classic_defaults;               /* look for l.out and mon.out too, as prof does */
    bool offline;                        /* ask no server for debug files */
    const GByteArray *profile_bytes;     /* if set, what the one profile holds; it is not opened */

    GPtrArray *notices;           /* those of the call */
    struct gmon_profile *profile; /* the sum of the files; `partial` calls for exit status 1 */
    struct program *program;
    /* The program owns it. It is NULL if a script was named, or if no executable was named and the
     * profile stores its names. */
    struct image *executable;
    GArray *files; /* struct input_file */
};

/* Opens the call's operands. The executable may be left out if the first profile records it. With
 * no profile, the executable's latest run is read. A profile of another program is refused. Call
 * inputs_clear() after a failure too. */
bool inputs_open(struct inputs *inputs, const struct cli_call *call, GError **error);

/* The same, for a command that knows which operands are profiles; there must be at least one.
 * `executable` is NULL if none was named. */
bool inputs_load(struct inputs *inputs, const struct cli_call *call, const char *executable,
                 char *const *profiles, size_t profile_count, GError **error);

/* True if the first of some operands is no executable but a profile. `second` may be NULL. */
bool inputs_start_with_profile(const char *first, const char *second);

void inputs_clear(struct inputs *inputs);

#endif
