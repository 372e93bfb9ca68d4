/* Says what the user may have meant by a command or an option that does not exist. `commands` ends
 * with NULL. */
#ifndef ANALYZER_CLI_MISTAKES_H
#define ANALYZER_CLI_MISTAKES_H

#include "analyzer/cli/options.h"

/* Returns the command whose name is most like `word`, or NULL if none is like it. */
const struct cli_command *find_similar_command(const struct cli_command *const *commands,
                                               const char *word);

/* Prints a hint on a long option that `command` refused: the commands that have it, or else an
 * option that is spelled alike. It prints nothing if there is neither. */
void explain_unknown_option(const struct cli_command *const *commands,
                            const struct cli_command *command, const char *typed);

#endif
