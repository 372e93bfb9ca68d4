#include "analyzer/cli/cli.h"
#include "analyzer/report/terminal/screen.h"

#include <stdio.h>

static void say_list(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);
static void say_list(const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_autofree char *line = screen_clean(message);
    cli_progress(NULL);
    fprintf(stderr, "arcprof: %s\n", line);
}

void cli_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
}

void cli_say_notices(GPtrArray *notices)
{
    for (guint i = 0; i < notices->len; i++)
        cli_say("%s", (const char *)notices->pdata[i]);
    g_ptr_array_set_size(notices, 0);
}

int cli_fail(GError *error)
{
    bool usage = g_error_matches(error, GMON_ERROR, GMON_ERROR_USAGE);
    cli_say("%s", error->message);
    g_error_free(error);
    return usage ? CLI_BAD_USAGE : CLI_BAD_INPUT;
}

int cli_finish(const struct cli_call *call, GError *error)
{
    fflush(stdout);
    cli_say_notices(call->notices);
    return error ? cli_fail(error) : CLI_DONE;
}

int cli_bad_usage(const char *command, const char *format, ...)
{
    if (format) {
        va_list arguments;
        va_start(arguments, format);
        say_list(format, arguments);
        va_end(arguments);
    }
    fprintf(stderr, "Try 'arcprof %s --help'.\n", command);
    return CLI_BAD_USAGE;
}

char *cli_quote_path(const char *path)
{
    if (strcmp(path, "-") == 0) /* Standard input cannot be read again. */
        return g_strdup("PROFILE");
    /* Without "./", arcprof would take these for an option and for a file of arguments. */
    g_autofree char *word = g_strconcat(*path == '-' || *path == '@' ? "./" : "", path, NULL);
    const char *plain = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._+-";
    return word[strspn(word, plain)] == '\0' ? g_steal_pointer(&word) : g_shell_quote(word);
}
