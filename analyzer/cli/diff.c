/* `arcprof diff`: two builds side by side, and the gate for a CI job. */
#include "analyzer/cli/advice.h"
#include "analyzer/cli/cli.h"
#include "analyzer/cli/graph_options.h"
#include "analyzer/cli/read_options.h"
#include "analyzer/report/encoding/escape.h"
#include "analyzer/report/formats.h"
#include "gmon/base/file.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#define MOST_REGRESSIONS_NAMED 20

enum { OPTION_FORMAT = 0x100, OPTION_FAIL_ABOVE, OPTION_FAIL_ON };
enum gate { GATE_CALLS = 1, GATE_TIME = 2, GATE_BOTH = GATE_CALLS | GATE_TIME };

static const char help[] =
    "Usage: arcprof diff [OPTIONS] OLD_EXE OLD_PROFILE NEW_EXE NEW_PROFILE\n"
    "Lists the changes in self time, total time and calls, the largest first.\n\n"
    "  --format=NAME        text, json, html (a differential flame graph) or folded\n"
    "  -o, --output=FILE    write there; its extension chooses the format\n"
    "  --fail-above=PERCENT exit with status 3 if the new build is that much worse\n"
    "  --fail-on=WHAT       calls: all calls, or a function's, grew by PERCENT\n"
    "                       time: the run, or a function's self time, grew by PERCENT of\n"
    "                       the old run, beyond sampling error; both (the default)\n"
    "\nFor both sides (S is a symspec):\n" GRAPH_OPTIONS_HELP READ_OPTIONS_HELP;

struct diff {
    const char *output, *format_name;
    comparison_writer *write;
    bool wants_help, has_limit;
    double limit;
    unsigned gates; /* 0 until chosen */
    char **operands;

    struct graph_options options;
    struct inputs inputs[SIDES];
    struct graph *graphs[SIDES];
    struct comparison *comparison;
};

static bool parse_limit(struct diff *diff, const char *text, GError **error)
{
    char *end;
    diff->has_limit = true;
    diff->limit = g_ascii_strtod(text, &end);
    return (end != text && (!*end || strcmp(end, "%") == 0) && isfinite(diff->limit) &&
            diff->limit >= 0) ||
           gmon_fail(error, GMON_ERROR_USAGE,
                     "--fail-above needs a percentage, such as 5 or 0.5, not '%s'", text);
}

static bool parse_gates(struct diff *diff, const char *text, GError **error)
{
    static const char *const names[] = {
        [GATE_CALLS] = "calls", [GATE_TIME] = "time", [GATE_BOTH] = "both"};
    for (diff->gates = GATE_CALLS; diff->gates <= GATE_BOTH; diff->gates++)
        if (strcmp(text, names[diff->gates]) == 0)
            return true;
    return gmon_fail(error, GMON_ERROR_USAGE, "--fail-on needs calls, time or both, not '%s'",
                     text);
}

/* False without an error if getopt has complained already. */
static bool set_option(struct diff *diff, int option, char *argument, GError **error)
{
    struct inputs *inputs = &diff->inputs[SIDE_OLD];
    switch (option) {
    case 'h':
        diff->wants_help = true;
        return true;
    case 'o':
        diff->output = argument;
        return true;
    case OPTION_FORMAT:
        diff->format_name = argument;
        return true;
    case OPTION_FAIL_ABOVE:
        return parse_limit(diff, argument, error);
    case OPTION_FAIL_ON:
        return parse_gates(diff, argument, error);
    default:
        if (is_read_option(option))
            return set_read_option(&inputs->read_options, option, argument, error);
        return is_graph_option(option) &&
               set_graph_option(&diff->options, inputs, option, argument, error);
    }
}

static bool choose_writer(struct diff *diff, GError **error)
{
    const struct report_format *format = diff->format_name
                                             ? report_format_named(diff->format_name)
                                             : report_format_for_path(diff->output, NULL);
    const char *asked = diff->format_name ? diff->format_name : diff->output;
    diff->write = format ? format->write_comparison : NULL;
    return diff->write ||
           gmon_fail(error, GMON_ERROR_USAGE, "diff writes text, json, html or folded, not '%s'",
                     format ? format->name : asked);
}

static bool parse_arguments(struct diff *diff, int argc, char **argv, GError **error)
{
    static const struct option options[] = {
        {"help", no_argument, NULL, 'h'},
        {"output", required_argument, NULL, 'o'},
        {"format", required_argument, NULL, OPTION_FORMAT},
        {"fail-above", required_argument, NULL, OPTION_FAIL_ABOVE},
        {"fail-on", required_argument, NULL, OPTION_FAIL_ON},
        GRAPH_LONG_OPTIONS,
        READ_LONG_OPTIONS,
        {0},
    };
    int option;
    while ((option = getopt_long(argc, argv, "ho:" GRAPH_SHORT_OPTIONS, options, NULL)) != -1)
        if (!set_option(diff, option, optarg, error))
            return false;
    diff->operands = argv + optind;
    if (diff->wants_help)
        return true;
    if (argc - optind != 2 * SIDES)
        return gmon_fail(error, GMON_ERROR_USAGE,
                         "diff needs OLD_EXE OLD_PROFILE NEW_EXE NEW_PROFILE");
    if (diff->gates && !diff->has_limit)
        return gmon_fail(error, GMON_ERROR_USAGE, "--fail-on needs --fail-above=PERCENT");
    diff->inputs[SIDE_NEW] = diff->inputs[SIDE_OLD];
    return choose_writer(diff, error);
}

static bool load_side(struct diff *diff, enum side side, GError **error)
{
    struct inputs *inputs = &diff->inputs[side];
    char **operands = diff->operands + 2 * (size_t)side;
    if (!inputs_load(inputs, operands[0], operands + 1, 1, error) ||
        !inputs_spared(inputs, diff->output, error) || !advice_on_inputs(inputs, error))
        return false;
    cli_progress("building the call graph");
    diff->graphs[side] =
        graph_build(inputs->profile, inputs->program, &diff->options, inputs->notices, error);
    return diff->graphs[side];
}

/* A gate that has nothing to go by would pass every build. */
static bool check_gates(struct diff *diff, GError **error)
{
    if (!diff->has_limit)
        return true;
    bool needs_all = diff->gates;
    diff->gates = diff->gates ? diff->gates : GATE_BOTH;
    for (enum side side = 0; side < SIDES; side++) {
        const struct compared_function *whole = &diff->comparison->whole;
        unsigned lacking = diff->gates & ((whole->calls[side] ? 0U : GATE_CALLS) |
                                          (whole->self[side] > 0 ? 0U : GATE_TIME));
        const char *path = diff->operands[2 * side + 1];
        const char *data = lacking & GATE_CALLS ? "call counts" : "samples";
        diff->gates &= ~lacking;
        if (lacking && (needs_all || !diff->gates))
            return gmon_fail(error, GMON_ERROR_INPUT, "%s has no %s for --fail-above to compare",
                             path, data);
        if (lacking)
            gmon_notice(diff->inputs[side].notices, "%s has no %s, so --fail-above checks only %s",
                        path, data, diff->gates == GATE_TIME ? "time" : "calls");
    }
    return true;
}

static bool write_output(FILE *stream, void *context, GError **error)
{
    (void)error;
    const struct diff *diff = context;
    cli_progress(isatty(fileno(stream)) ? NULL : "writing the comparison");
    g_autoptr(TextWriter) out = text_writer_new(stream);
    diff->write(diff->comparison, out);
    return true;
}

static bool run(struct diff *diff, GError **error)
{
    if (!load_side(diff, SIDE_OLD, error) || !load_side(diff, SIDE_NEW, error))
        return false;
    if (diff->graphs[SIDE_OLD]->measured != diff->graphs[SIDE_NEW]->measured)
        gmon_notice(diff->inputs[SIDE_OLD].notices,
                    "only one profile has stacks, so totals and paths differ for that reason too; "
                    "record both runs in the same way");
    cli_progress("comparing");
    diff->comparison = comparison_new(diff->graphs[SIDE_OLD], diff->graphs[SIDE_NEW], error);
    return diff->comparison && check_gates(diff, error) &&
           gmon_file_save(diff->output, write_output, diff, error);
}

static bool report_regression(const struct diff *diff, const struct compared_function *function,
                              bool quietly)
{
    bool calls = diff->gates & GATE_CALLS && comparison_calls_regressed(function, diff->limit);
    bool time = diff->gates & GATE_TIME &&
                comparison_time_regressed(diff->comparison, function, diff->limit);
    if (quietly || !(calls || time))
        return calls || time;
    g_autoptr(GString) name = g_string_new(NULL);
    escape_line(name, function->name, "");
    if (calls)
        cli_say("regression: %s: %" PRIu64 " calls, up from %" PRIu64, name->str,
                function->calls[SIDE_NEW], function->calls[SIDE_OLD]);
    if (time)
        cli_say("regression: %s: %.3f %s, up from %.3f", name->str, function->self[SIDE_NEW],
                diff->graphs[SIDE_NEW]->unit, function->self[SIDE_OLD]);
    return true;
}

static bool report_regressions(const struct diff *diff)
{
    const struct comparison *comparison = diff->comparison;
    uint32_t count = report_regression(diff, &comparison->whole, false);
    for (uint32_t i = 0; i < comparison->function_count; i++)
        count +=
            report_regression(diff, &comparison->functions[i], count >= MOST_REGRESSIONS_NAMED);
    if (count > MOST_REGRESSIONS_NAMED)
        cli_say("and %" PRIu32 " more", count - MOST_REGRESSIONS_NAMED);
    return count > 0;
}

static int compare(struct diff *diff, GPtrArray *notices)
{
    GError *error = NULL;
    bool done = run(diff, &error);
    fflush(stdout);
    cli_say_notices(notices);
    if (!done)
        return cli_fail(error);
    if (diff->inputs[SIDE_OLD].profile->partial || diff->inputs[SIDE_NEW].profile->partial)
        return CLI_BAD_INPUT;
    return report_regressions(diff) ? CLI_REGRESSION : CLI_DONE;
}

int command_diff(int argc, char **argv)
{
    g_autoptr(GPtrArray) notices = gmon_notices_new();
    g_autoptr(GError) error = NULL;
    struct diff diff = {.output = "-", .inputs[SIDE_OLD].notices = notices};
    int status = CLI_DONE;
    if (!parse_arguments(&diff, argc, argv, &error))
        status = error ? cli_bad_usage("diff", "%s", error->message) : cli_bad_usage("diff", NULL);
    else if (diff.wants_help)
        fputs(help, stdout);
    else
        status = compare(&diff, notices);

    g_clear_pointer(&diff.comparison, comparison_free);
    for (enum side side = 0; side < SIDES; side++) {
        g_clear_pointer(&diff.graphs[side], graph_free);
        inputs_clear(&diff.inputs[side]);
    }
    graph_options_clear(&diff.options);
    return status;
}
