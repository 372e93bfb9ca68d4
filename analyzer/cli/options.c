#include "analyzer/cli/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <string.h>

bool cli_set_nothing(void *target, const struct cli_setting *setting, GError **error)
{
    (void)target, (void)setting, (void)error;
    return true;
}

bool cli_set_flag(void *target, const struct cli_setting *setting, GError **error)
{
    (void)setting, (void)error;
    *(bool *)target = true;
    return true;
}

bool cli_set_text(void *target, const struct cli_setting *setting, GError **error)
{
    (void)error;
    *(const char **)target = setting->argument;
    return true;
}

bool cli_parse_uint(const struct cli_setting *setting, uint64_t least, uint64_t most,
                    uint64_t *value, GError **error)
{
    guint64 parsed;
    if (!g_ascii_string_to_unsigned(setting->argument, 10, least, most, &parsed, NULL))
        return gmon_fail(error, GMON_ERROR_USAGE,
                         "%s needs a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                         setting->name, least, most, setting->argument);
    *value = parsed;
    return true;
}

bool cli_parse_seconds(const struct cli_setting *setting, double least, double most,
                       double *seconds, GError **error)
{
    char *end;
    *seconds = g_ascii_strtod(setting->argument, &end);
    return (end != setting->argument && (!*end || strcmp(end, "s") == 0) && *seconds >= least &&
            *seconds <= most) ||
           gmon_fail(error, GMON_ERROR_USAGE,
                     "%s needs seconds, such as 5 or 0.5, from %g to %.0f; not '%s'", setting->name,
                     least, most, setting->argument);
}

bool cli_set_number(void *target, const struct cli_setting *setting, GError **error)
{
    uint64_t number = 0;
    bool parsed = cli_parse_uint(setting, 0, INT32_MAX, &number, error);
    *(unsigned *)target = (unsigned)number;
    return parsed;
}

bool cli_set_count(void *target, const struct cli_setting *setting, GError **error)
{
    return cli_parse_uint(setting, 0, UINT64_MAX, target, error);
}

bool cli_set_list(void *target, const struct cli_setting *setting, GError **error)
{
    (void)error;
    GPtrArray **list = target;
    if (!*list)
        *list = g_ptr_array_new();
    g_ptr_array_add(*list, setting->argument);
    return true;
}

char **cli_choices(const struct cli_option *option)
{
    if (option->argument && strchr(option->argument, '|'))
        return g_strsplit(option->argument, "|", -1);
    GPtrArray *choices = g_ptr_array_new();
    const char *name, *summary;
    for (size_t i = 0; option->choice && (name = option->choice(i, &summary)); i++)
        g_ptr_array_add(choices, g_strdup(name));
    g_ptr_array_add(choices, NULL);
    return (char **)g_ptr_array_free(choices, false);
}

bool cli_set_choice(void *target, const struct cli_setting *setting, GError **error)
{
    g_auto(GStrv) choices = cli_choices(setting->option);
    g_autoptr(GString) list = g_string_new(NULL);
    for (unsigned i = 0; choices[i]; i++) {
        if (g_ascii_strcasecmp(choices[i], setting->argument) == 0) {
            *(unsigned *)target = setting->option->value + i;
            return true;
        }
        g_string_append(list, i == 0 ? "" : choices[i + 1] ? ", " : " or ");
        g_string_append(list, choices[i]);
    }
    return gmon_fail(error, GMON_ERROR_USAGE, "%s needs %s, not '%s'", setting->name, list->str,
                     setting->argument);
}

bool cli_has_short_help(const struct cli_command *command)
{
    for (const struct cli_section *section = command->sections; section->options; section++)
        for (const struct cli_option *option = section->options; option->set; option++)
            if (option->letter == 'h')
                return false;
    return true;
}

/* An option of the command, and the place in the request that it sets. */
struct binding {
    const struct cli_option *option;
    void *target;
};

/* For a long option getopt_long() returns one of these codes, and for a short one its letter. */
enum { OPERAND = 1, LONG_HELP = 0x100, FIRST_BINDING };

/* A command's options in the forms that getopt_long() takes. */
struct parser {
    GArray *bindings; /* struct binding */
    GString *letters;
    GArray *long_options; /* struct option, and then one of zeros */
    GStringChunk *names;
};

static void add_option(struct parser *parser, const struct cli_option *option, void *target)
{
    int has_argument = cli_argument_is_optional(option) ? optional_argument
                       : option->argument               ? required_argument
                                                        : no_argument;
    static const char *const colons[] = {
        [no_argument] = "", [required_argument] = ":", [optional_argument] = "::"};
    if (option->letter)
        g_string_append(g_string_append_c(parser->letters, (char)option->letter),
                        colons[has_argument]);
    if (option->splits_operands)
        g_string_prepend_c(parser->letters, '-'); /* Operands then come in their order. */
    /* An exact match wins over an ambiguous one, so each abbreviation is an option of its own. */
    const char *shortest = option->abbreviation ? option->abbreviation : option->name;
    for (size_t size = shortest ? strlen(shortest) : 0; size && size <= strlen(option->name);
         size++) {
        struct option entry = {g_string_chunk_insert_len(parser->names, option->name, (gssize)size),
                               has_argument, NULL, FIRST_BINDING + (int)parser->bindings->len};
        g_array_append_val(parser->long_options, entry);
    }
    g_array_append_vals(parser->bindings, &(struct binding){option, target}, 1);
}

static struct parser parser_new(const struct cli_command *command, void *request)
{
    struct parser parser = {
        .bindings = g_array_new(false, false, sizeof(struct binding)),
        .letters = g_string_new(command->runs_program ? "+" : ""),
        .long_options = g_array_new(true, true, sizeof(struct option)),
        .names = g_string_chunk_new(1024),
    };
    for (const struct cli_section *section = command->sections; section->options; section++)
        for (const struct cli_option *option = section->options; option->set; option++)
            add_option(&parser, option, (char *)request + section->offset + option->offset);
    if (cli_has_short_help(command))
        g_string_append_c(parser.letters, 'h');
    g_array_append_vals(parser.long_options,
                        &(struct option){"help", optional_argument, NULL, LONG_HELP}, 1);
    return parser;
}

static void parser_clear(struct parser *parser)
{
    g_array_unref(parser->bindings);
    g_string_free(parser->letters, true);
    g_array_unref(parser->long_options);
    g_string_chunk_free(parser->names);
}

/* `code` is from getopt_long(). Returns NULL for a bad option, and for one that asks for help. */
static const struct binding *find_binding(const struct parser *parser, int code)
{
    const struct binding *bindings = (const void *)parser->bindings->data;
    if (code >= FIRST_BINDING)
        return &bindings[code - FIRST_BINDING];
    for (guint i = 0; i < parser->bindings->len; i++)
        if (bindings[i].option->letter == code)
            return &bindings[i];
    return NULL;
}

static bool apply(const struct binding *binding, int code, struct cli_call *call, GError **error)
{
    const struct cli_option *option = binding->option;
    g_autofree char *name = code >= FIRST_BINDING ? g_strconcat("--", option->name, NULL)
                                                  : g_strdup_printf("-%c", option->letter);
    if (option->splits_operands)
        call->split = call->operand_count;
    if (option->names_input)
        g_ptr_array_add(call->input_paths, g_strdup(optarg));
    return option->set(binding->target, &(struct cli_setting){option, name, optarg}, error);
}

static void swap(char **a, char **b)
{
    char *first = *a;
    *a = *b;
    *b = first;
}

/* Operands that getopt_long() returns in their order gather at the front of `argv`, and in the end
 * join any that follow "--". */
enum cli_parse_result cli_parse(const struct cli_command *command, int argc, char **argv,
                                void *request, struct cli_call *call, const char **help_topic,
                                GError **error)
{
    struct parser parser = parser_new(command, request);
    enum cli_parse_result result = CLI_PARSED;
    while (result == CLI_PARSED) {
        int code = getopt_long(argc, argv, parser.letters->str,
                               (const void *)parser.long_options->data, NULL);
        if (code == -1)
            break;
        const struct binding *binding = find_binding(&parser, code);
        if (code == OPERAND)
            swap(&argv[++call->operand_count], &argv[optind - 1]);
        else if (!binding)
            result = code == '?' ? CLI_PARSE_FAILED : CLI_WANTS_HELP;
        else if (!apply(binding, code, call, error))
            result = CLI_PARSE_FAILED;
        if (code == '?' && optopt == 0)
            call->unknown_option = argv[optind - 1];
        *help_topic = code == LONG_HELP ? optarg : NULL;
    }
    parser_clear(&parser);
    call->operands = argv + optind - call->operand_count;
    for (size_t i = call->operand_count; i > 0; i--)
        swap(&argv[i], &call->operands[i - 1]);
    call->operand_count += (size_t)(argc - optind);
    return result;
}
