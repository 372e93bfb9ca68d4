/* The description of a command. Its tables of options make its parser, its help, its part of the
 * manual page and its shell completion. */
#ifndef ANALYZER_CLI_OPTIONS_H
#define ANALYZER_CLI_OPTIONS_H

#include "gmon/base/error.h"

#include <stddef.h>

struct cli_option;

/* One option as it stands on the command line. */
struct cli_setting {
    const struct cli_option *option;
    const char *name; /* for messages: "-w" or "--width", whichever was typed */
    char *argument;   /* NULL if there is none; it lives until the command returns */
};

/* Stores a setting in `target`. The error is a GMON_ERROR_USAGE. */
typedef bool cli_setter(void *target, const struct cli_setting *setting, GError **error);

struct cli_option {
    int letter;       /* 0 if it has no short form */
    const char *name; /* NULL if it has no long form */
    /* What the help calls its argument, or NULL if it takes none. Brackets make it optional, as in
     * "[S]". Words between bars, as in "calls|time", are the choices that the shell completes. */
    const char *argument;
    /* NULL puts the option on the next row's line of the help, and "" leaves it out. */
    const char *help;

    cli_setter *set;
    size_t offset;  /* of the setter's target in the section's struct */
    unsigned value; /* for a setter that serves several rows */

    bool names_input;     /* the argument is a file that no output may replace */
    bool splits_operands; /* the call notes where among the operands it stands */
    /* The shortest prefix that GNU gprof takes for `name`, if our further options would make it
     * ambiguous. */
    const char *abbreviation;
    /* For choices that another table holds: returns the one at `index` and sets `summary`, or
     * returns NULL after the last. If `help` is "", the help has a line for each choice. */
    const char *(*choice)(size_t index, const char **summary);
};

cli_setter cli_set_nothing; /* for an option that is accepted only because a peer has it */
cli_setter cli_set_flag;    /* sets a bool */
cli_setter cli_set_text;    /* a const char * */
cli_setter cli_set_number;  /* an unsigned, up to INT32_MAX */
cli_setter cli_set_count;   /* a uint64_t */
cli_setter cli_set_list;    /* appends to a GPtrArray of borrowed strings, which starts as NULL */
/* Sets an enum or an unsigned to the option's `value` plus the index of the choice. */
cli_setter cli_set_choice;

/* Ends a row that stores its setting in a member, with the setter for that member's type. */
/* clang-format off */
#define CLI_FIELD(type, member)                                                                    \
    .offset = offsetof(type, member),                                                              \
    .set = _Generic(((type *)NULL)->member,                                                        \
                    bool: cli_set_flag,                                                            \
                    const char *: cli_set_text,                                                    \
                    unsigned: cli_set_number,                                                      \
                    unsigned long: cli_set_count,                                                  \
                    unsigned long long: cli_set_count,                                             \
                    GPtrArray *: cli_set_list)
/* clang-format on */

/* Parses the argument as a decimal number. The error is a GMON_ERROR_USAGE. */
bool cli_parse_uint(const struct cli_setting *setting, uint64_t least, uint64_t most,
                    uint64_t *value, GError **error);

/* Parses the argument as seconds, which may end in "s". The error is a GMON_ERROR_USAGE. */
bool cli_parse_seconds(const struct cli_setting *setting, double least, double most,
                       double *seconds, GError **error);

/* A table of options, as one command uses it. */
struct cli_section {
    const char *title;                /* NULL continues the section before it in the help */
    const struct cli_option *options; /* ends with a row that has no setter */
    size_t offset;                    /* of the struct that they set, in the command's request */
};

/* What a command is given besides its options. */
struct cli_call {
    char **operands; /* followed by NULL */
    size_t operand_count;
    size_t split;               /* how many of them stand before an option that `splits_operands` */
    bool as_gprof;              /* the program runs under a name that ends in "gprof" */
    const char *unknown_option; /* the long option on which parsing failed, as typed; or NULL */
    GPtrArray *notices;
    /* The paths that the command reads, which the array owns. It starts with the response files and
     * the arguments of options that name an input. */
    GPtrArray *input_paths;
};

struct cli_command {
    const char *name;
    const char *summary;                /* its line in the list of commands */
    const char *introduction, *closing; /* the help around the options; `closing` may be NULL */
    const struct cli_section *sections; /* ends with one that has no options */
    /* Its operands are another program's command line, so options end at the first operand and
     * @FILE is not expanded. */
    bool runs_program;

    /* The options fill a request, which starts as a copy of `defaults`, or as zeros. */
    size_t request_size;
    const void *defaults;
    /* Returns the exit status. main() reports a failed write to standard output. */
    int (*run)(void *request, const struct cli_call *call);
    void (*clear)(void *request); /* may be NULL; is called even if `run` is not */
};

enum cli_parse_result { CLI_PARSED, CLI_WANTS_HELP, CLI_PARSE_FAILED };

/* Fills `request`, and the operands and input paths of `call`, which borrow from `argv`. For
 * CLI_WANTS_HELP, `help_topic` is set to the argument of --help, or NULL. After CLI_PARSE_FAILED,
 * `error` is unset if getopt_long() has printed the message. */
enum cli_parse_result cli_parse(const struct cli_command *command, int argc, char **argv,
                                void *request, struct cli_call *call, const char **help_topic,
                                GError **error);

/* True unless one of the command's own options takes -h, which then does not mean --help. */
bool cli_has_short_help(const struct cli_command *command);

static inline bool cli_argument_is_optional(const struct cli_option *option)
{
    return option->argument && option->argument[0] == '[';
}

/* Returns the values that the option takes, for g_strfreev(); none if it takes any text. */
char **cli_choices(const struct cli_option *option);

#endif
