/* What other commands take from `arcprof top`. */
#ifndef ANALYZER_CLI_COMMANDS_TOP_H
#define ANALYZER_CLI_COMMANDS_TOP_H

/* If standard error is a terminal, prints there the ten heaviest functions of the profile that was
 * just recorded at `path`. It prints nothing if the file cannot be read back or has neither samples
 * nor calls, and it never uses the network. */
void top_print_recording(const char *path);

#endif
