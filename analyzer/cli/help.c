#include "analyzer/cli/help.h"

#include <stdio.h>
#include <string.h>

enum { LABEL_WIDTH = 26 };

static void append_long_form(GString *label, const struct cli_option *option)
{
    g_string_append_printf(label, "--%s", option->name);
    if (cli_argument_is_optional(option))
        g_string_append_printf(label, "[=%s", option->argument + 1);
    else if (option->argument)
        g_string_append_printf(label, "=%s", option->argument);
}

static void append_short_form(GString *label, const struct cli_option *option)
{
    g_string_append_printf(label, "-%c", option->letter);
    if (option->argument)
        g_string_append_printf(label, cli_argument_is_optional(option) ? "%s" : " %s",
                               option->argument);
}

static void append_option(GString *label, const struct cli_option *option)
{
    bool shares_line = label->len > 0 || !option->help;
    g_string_append(label, label->len ? ", " : "");
    if (option->letter && (shares_line || !option->name)) {
        append_short_form(label, option);
        return;
    }
    if (option->letter)
        g_string_append_printf(label, "-%c, ", option->letter);
    append_long_form(label, option);
}

/* Each further line of `text` is indented like its first. */
static void print_line(const char *label, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (size_t i = 0; lines[i]; i++)
        printf("  %-*s  %s\n", LABEL_WIDTH, i == 0 ? label : "", lines[i]);
}

static void print_choices(const struct cli_option *option)
{
    const char *name, *summary;
    for (size_t i = 0; (name = option->choice(i, &summary)); i++) {
        g_autofree char *label = g_strdup_printf("--%s=%s", option->name, name);
        print_line(label, summary);
    }
}

static void print_section(const struct cli_section *section)
{
    if (section->title)
        printf("\n%s\n", section->title);
    g_autoptr(GString) label = g_string_new(NULL);
    for (const struct cli_option *option = section->options; option->set; option++) {
        append_option(label, option);
        if (!option->help)
            continue;
        if (option->choice && !*option->help)
            print_choices(option);
        else
            print_line(label->str, option->help);
        g_string_truncate(label, 0);
    }
}

void help_print_overview(const struct cli_command *const *commands)
{
    fputs("Usage: arcprof [COMMAND] [OPTIONS] [OPERAND...]\n"
          "Shows where a program's time goes, and how often each function is called.\n"
          "\n"
          "To start:\n"
          "  arcprof record --calls ./app       run app, and write its profile to gmon.out\n"
          "  arcprof top                        the heaviest functions; --tree for the hot paths\n"
          "  arcprof --line-times               their source, with the time of each line\n"
          "  arcprof -o app.html                a flame graph for the browser\n"
          "  arcprof -b app gmon.out            the report of gprof, with gprof's options\n"
          "\n"
          "Commands:\n",
          stdout);
    for (; *commands; commands++)
        printf("  %-14s%s\n", (*commands)->name, (*commands)->summary);
    fputs(
        "\n'arcprof COMMAND --help' lists a command's options, and --version prints the version.\n",
        stdout);
}

void help_print(const struct cli_command *command)
{
    fputs(command->introduction, stdout);
    for (const struct cli_section *section = command->sections; section->options; section++)
        print_section(section);
    print_line(cli_has_short_help(command) ? "-h, --help" : "--help",
               "this help; --help=options lists all long options");
    if (command->closing)
        printf("\n%s", command->closing);
}

void help_print_long_options(const struct cli_command *command)
{
    for (const struct cli_section *section = command->sections; section->options; section++) {
        for (const struct cli_option *option = section->options; option->set; option++) {
            if (!option->name)
                continue;
            g_autoptr(GString) form = g_string_new(NULL);
            append_long_form(form, option);
            if (option->letter)
                printf("  %-30s -%c\n", form->str, option->letter);
            else
                printf("  %s\n", form->str);
        }
    }
    printf(cli_has_short_help(command) ? "  %-30s -h\n" : "  %s\n", "--help[=TOPIC]");
}

void help_print_completions(const struct cli_command *command)
{
    for (const struct cli_section *section = command->sections; section->options; section++) {
        for (const struct cli_option *option = section->options; option->set; option++) {
            if (!option->name)
                continue;
            printf("--%s\n", option->name);
            g_auto(GStrv) choices = cli_choices(option);
            for (size_t i = 0; choices[i]; i++)
                printf("--%s=%s\n", option->name, choices[i]);
        }
    }
    puts("--help");
}
