/* Chooses the subcommand. */
#include "analyzer/cli/cli.h"

#include <errno.h>
#include <libiberty.h>
#include <stdio.h>
#include <string.h>

static const struct subcommand {
    const char *name;
    cli_command *run;
} subcommands[] = {
    {"report", command_report},
    {"record", command_record},
    {"diff", command_diff},
    {"merge", command_merge},
    {"merge-stream", command_merge_stream},
    {"rewrite", command_rewrite},
    {"overlap", command_overlap},
    {"prof", command_prof},
    {"dump", command_dump},
};

static const struct subcommand *find_subcommand(int argc, char **argv)
{
    if (argc < 2 || g_str_has_suffix(argv[0], "gprof"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++)
        if (strcmp(argv[1], subcommands[i].name) == 0)
            return &subcommands[i];
    return NULL;
}

static int run_with_response_files(cli_command *run, int argc, char **argv)
{
    char **expanded = argv;
    expandargv(&argc, &expanded);
    int status = run(argc, expanded);
    if (expanded != argv)
        freeargv(expanded);
    return status;
}

static int finish_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    if (status == CLI_DONE)
        cli_say("standard output: cannot write: %s", g_strerror(errno));
    return status == CLI_DONE ? CLI_BAD_INPUT : status;
}

int main(int argc, char **argv)
{
    const struct subcommand *chosen = find_subcommand(argc, argv);
    if (chosen) {
        /* getopt starts its messages with argv[0]. */
        argv[1] = argv[0];
        argv++;
        argc--;
    }
    cli_command *run = chosen ? chosen->run : command_report;
    /* An @ among the arguments of a recorded command is that command's own. */
    if (run == command_record)
        return finish_output(run(argc, argv));

    int status = run_with_response_files(run, argc, argv);
    cli_progress(NULL);
    if (chosen && status != CLI_DONE && g_file_test(chosen->name, G_FILE_TEST_IS_REGULAR))
        cli_say("'%s' was taken as a subcommand; for the file of that name, write ./%s",
                chosen->name, chosen->name);
    return finish_output(status);
}
