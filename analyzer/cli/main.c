/* Chooses the command, parses its options and runs it. */
#include "analyzer/cli/cli.h"
#include "analyzer/cli/help.h"

#include <errno.h>
#include <libiberty.h>
#include <stdio.h>
#include <string.h>

extern const struct cli_command command_report, command_record, command_diff, command_merge,
    command_merge_stream, command_rewrite, command_overlap, command_prof, command_dump,
    command_pack, command_top, command_unwind_table;

static const struct cli_command *const commands[] = {
    &command_report,  &command_top,   &command_record,       &command_pack,
    &command_diff,    &command_merge, &command_merge_stream, &command_rewrite,
    &command_overlap, &command_prof,  &command_dump,         &command_unwind_table,
};

static bool runs_as_gprof(char **argv)
{
    return argv[0] && g_str_has_suffix(argv[0], "gprof");
}

/* Returns NULL if the first argument names no command. */
static const struct cli_command *find_command(int argc, char **argv)
{
    if (argc < 2 || runs_as_gprof(argv))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(argv[1], commands[i]->name) == 0)
            return commands[i];
    return NULL;
}

static void print_commands(const char *separator)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        printf("%s%s", commands[i]->name, i + 1 < G_N_ELEMENTS(commands) ? separator : "\n");
}

static void print_help(const struct cli_command *command, const char *topic)
{
    if (g_strcmp0(topic, "options") == 0) {
        help_print_long_options(command);
    } else if (g_strcmp0(topic, "completion") == 0) {
        help_print_completions(command);
    } else if (g_strcmp0(topic, "commands") == 0) {
        print_commands("\n");
    } else {
        help_print(command);
        if (command == &command_report) {
            fputs("\nCommands, each with a --help:\n  ", stdout);
            print_commands("  ");
        }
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

int main(int argc, char **argv)
{
    const struct cli_command *named = find_command(argc, argv);
    if (!named)
        return finish_output(run_command(&command_report, argc, argv));

    argv[1] = argv[0]; /* getopt_long() starts its messages with the first argument. */
    int status = run_command(named, argc - 1, argv + 1);
    if (status != CLI_DONE && !named->runs_program &&
        g_file_test(named->name, G_FILE_TEST_IS_REGULAR))
        cli_say("'%s' was taken as a subcommand; for the file of that name, write ./%s",
                named->name, named->name);
    return finish_output(status);
}
