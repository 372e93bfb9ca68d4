/* PLACEHOLDER */
#include "analyzer/cli/cli.h"

void cli_progress(const char *step)
{
    (void)step;
}
