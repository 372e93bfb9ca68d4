/* PLACEHOLDER */
#include "analyzer/cli/cli.h"

int command_merge_stream(int argc, char **argv)
{
    (void)argc;
    return cli_bad_usage(argv[0], "not built yet");
}
