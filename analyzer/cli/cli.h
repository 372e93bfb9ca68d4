/* How the commands talk to the user. */
#ifndef ANALYZER_CLI_CLI_H
#define ANALYZER_CLI_CLI_H

#include "analyzer/cli/options.h"

/* The exit statuses. */
enum cli_status { CLI_DONE, CLI_BAD_INPUT, CLI_BAD_USAGE, CLI_REGRESSION };

/* Prints "arcprof: MESSAGE" on standard error. It is one line, in which no name or path can steer
 * the terminal. */
void cli_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Prints the notices and empties the array. */
void cli_say_notices(GPtrArray *notices);

/* Prints and frees the error, and returns the exit status that goes with it. */
int cli_fail(GError *error);

/* Ends a command: prints its notices below its output, and then `error`, which it frees and which
 * may be NULL. Returns the exit status. */
int cli_finish(const struct cli_call *call, GError *error);

/* Prints the message, if there is one, and where to find help. Returns CLI_BAD_USAGE. */
int cli_bad_usage(const char *command, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns a new string that stands for the file `path` in a suggested command. */
char *cli_quote_path(const char *path);

/* Names the step that starts now. On a terminal, a step that passes a second gets a progress line,
 * which the next call or message erases. NULL ends the step: do so before writing to a terminal. */
void cli_progress(const char *step);

#endif
