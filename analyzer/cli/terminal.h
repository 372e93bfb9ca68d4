/* What the place that a command writes to can show. */
#ifndef ANALYZER_CLI_TERMINAL_H
#define ANALYZER_CLI_TERMINAL_H

#include "analyzer/report/terminal/screen.h"

#include <stdio.h>

/* True for a terminal that understands escape sequences. */
bool terminal_is_capable(FILE *stream);

/* The size is the terminal's, unless COLUMNS or LINES sets it. Elsewhere there is no limit. */
struct screen terminal_screen(FILE *stream);

#endif
