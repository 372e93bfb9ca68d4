/* The subcommands, and how they talk to the user. */
#ifndef ANALYZER_CLI_CLI_H
#define ANALYZER_CLI_CLI_H

#include "gmon/base/error.h"

enum cli_status { CLI_DONE, CLI_BAD_INPUT, CLI_BAD_USAGE, CLI_REGRESSION };

/* Each gets arguments with @FILE expanded (but for `record`), ready for getopt_long(), and
 * returns the exit status. main() reports a failed write to standard output. */
typedef int cli_command(int argc, char **argv);
cli_command command_report, command_record, command_diff, command_merge, command_merge_stream,
    command_rewrite, command_overlap, command_prof, command_dump;

/* Prints "arcprof: MESSAGE" on standard error. */
void cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Prints the notices and empties the array. */
void cli_say_notices(GPtrArray *notices);

/* Prints and frees the error, and returns the exit status that goes with it. */
int cli_fail(GError *error);

/* Prints the message, if there is one, and where to find help. Returns CLI_BAD_USAGE. */
int cli_bad_usage(const char *command, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Parses the decimal argument of `option`. The error is a GMON_ERROR_USAGE. */
bool cli_parse_uint(const char *option, const char *text, uint64_t least, uint64_t most,
                    uint64_t *value, GError **error);

/* Names the step that starts now. On a terminal, a step that passes a second gets a progress line,
 * which the next call or message erases. NULL ends the step: do so before writing to a terminal. */
void cli_progress(const char *step);

#endif
