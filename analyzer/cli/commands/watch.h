/* Follows a profile that grows: a live file, a log that is being saved, a pipe or a serial port. */
#ifndef ANALYZER_CLI_COMMANDS_WATCH_H
#define ANALYZER_CLI_COMMANDS_WATCH_H

#include "analyzer/cli/inputs.h"

struct watcher {
    const struct inputs *settings; /* only its first group of members is set */
    double seconds;                /* between two looks at a file */
    /* Shows inputs whose profile holds only the part of the run that `span` names, such as "in the
     * last 1.0 s". It prints their notices. */
    bool (*show)(void *context, const struct inputs *inputs, const char *span, GError **error);
    void *context;
};

/* Shows the call's operands whenever they change, until a pipe ends or a named file is removed.
 * Fails if they cannot be shown the first time, unless a log only lacks its first dump. */
bool watch_inputs(const struct watcher *watcher, const struct cli_call *call, GError **error);

#endif
