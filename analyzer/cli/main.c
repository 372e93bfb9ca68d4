/* Chooses the command, parses its options and runs it. */
#include "analyzer/cli/cli.h"
#include "analyzer/cli/help.h"
#include "analyzer/cli/mistakes.h"

#include <errno.h>
#include <libiberty.h>
#include <stdio.h>
#include <string.h>

extern const struct cli_command command_report, command_record, command_diff, command_merge,
    command_merge_stream, command_rewrite, command_overlap, command_prof, command_dump,
    command_pack, command_top, command_unwind_table;

/* In the order of the help. */
static const struct cli_command *const commands[] = {
    &command_record,
    &command_top,
    &command_report,
    &command_diff,
    &command_pack,
    &command_merge,
    &command_merge_stream,
    &command_rewrite,
    &command_overlap,
    &command_prof,
    &command_dump,
    &command_unwind_table,
    NULL,
};

static bool runs_as_gprof(char **argv)
{
    return argv[0] && g_str_has_suffix(argv[0], "gprof");
}

/* Returns NULL if `word` is NULL or names no command. */
static const struct cli_command *find_command(const char *word)
{
    for (const struct cli_command *const *command = commands; *command; command++)
        if (g_strcmp0(word, (*command)->name) == 0)
            return *command;
    return NULL;
}

static void print_help(const struct cli_command *command, const char *topic)
{
    if (g_strcmp0(topic, "options") == 0) {
        help_print_long_options(command);
    } else if (g_strcmp0(topic, "completion") == 0) {
        help_print_completions(command);
    } else if (g_strcmp0(topic, "commands") == 0) {
        for (const struct cli_command *const *each = commands; *each; each++)
            puts((*each)->name);
    } else {
        help_print(command);
    }
}

static int parse_and_run(const struct cli_command *command, int argc, char **argv,
                         struct cli_call *call)
{
    g_autofree void *request = command->defaults
                                   ? g_memdup2(command->defaults, command->request_size)
                                   : g_malloc0(command->request_size);
    g_autoptr(GError) error = NULL;
    const char *topic = NULL;
    int status = CLI_DONE;
    switch (cli_parse(command, argc, argv, request, call, &topic, &error)) {
    case CLI_PARSED:
        status = command->run(request, call);
        break;
    case CLI_WANTS_HELP:
        print_help(command, topic);
        break;
    case CLI_PARSE_FAILED:
        if (call->unknown_option && !call->as_gprof)
            explain_unknown_option(commands, command, call->unknown_option);
        status = cli_bad_usage(command->name, error ? "%s" : NULL, error ? error->message : NULL);
        break;
    }
    if (command->clear)
        command->clear(request);
    return status;
}

static int run_command(const struct cli_command *command, int argc, char **argv)
{
    g_autoptr(GPtrArray) notices = gmon_notices_new();
    g_autoptr(GPtrArray) input_paths = g_ptr_array_new_with_free_func(g_free);
    char **expanded = argv;
    if (!command->runs_program) {
        for (int i = 1; i < argc; i++)
            if (argv[i][0] == '@')
                g_ptr_array_add(input_paths, g_strdup(argv[i] + 1));
        expandargv(&argc, &expanded);
    }
    struct cli_call call = {
        .as_gprof = runs_as_gprof(argv), .notices = notices, .input_paths = input_paths};
    int status = parse_and_run(command, argc, expanded, &call);
    cli_progress(NULL);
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

static int run_named_command(const struct cli_command *command, int argc, char **argv)
{
    argv[1] = argv[0]; /* getopt_long() starts its messages with the first argument. */
    int status = run_command(command, argc - 1, argv + 1);
    if (status != CLI_DONE && !command->runs_program &&
        g_file_test(command->name, G_FILE_TEST_IS_REGULAR))
        cli_say("'%s' was taken as a subcommand; for the file of that name, write ./%s",
                command->name, command->name);
    return status;
}

/* A first argument that is no command belongs to a report, unless it asks for help or looks like a
 * mistyped command. The name of a file is never taken for either. */
static int dispatch(int argc, char **argv)
{
    if (argc < 2 || runs_as_gprof(argv))
        return run_command(&command_report, argc, argv);
    const char *word = argv[1];
    const struct cli_command *command = find_command(word);
    if (command)
        return run_named_command(command, argc, argv);
    bool may_be_command =
        g_ascii_isalpha(*word) && !strpbrk(word, "./") && !g_file_test(word, G_FILE_TEST_EXISTS);
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 ||
        (may_be_command && strcmp(word, "help") == 0)) {
        command = find_command(argv[2]);
        if (command)
            help_print(command);
        else
            help_print_overview(commands);
        return CLI_DONE;
    }
    command = may_be_command ? find_similar_command(commands, word) : NULL;
    if (!command)
        return run_command(&command_report, argc, argv);
    cli_say("'%s' is neither a command nor a file; did you mean '%s'?", word, command->name);
    return CLI_BAD_USAGE;
}

int main(int argc, char **argv)
{
    return finish_output(dispatch(argc, argv));
}
