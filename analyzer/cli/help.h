/* Prints what a command's tables say about its options. */
#ifndef ANALYZER_CLI_HELP_H
#define ANALYZER_CLI_HELP_H

#include "analyzer/cli/options.h"

/* For --help without a command: where to start, and the commands, which end with NULL. */
void help_print_overview(const struct cli_command *const *commands);

/* For a command's --help. Options that share a line are listed by their shortest names. */
void help_print(const struct cli_command *command);

/* For --help=options: each long option on a line, with its short form. */
void help_print_long_options(const struct cli_command *command);

/* For --help=completion: each long option on a line, and again with each of its choices. */
void help_print_completions(const struct cli_command *command);

#endif
