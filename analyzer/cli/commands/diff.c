/* `arcprof diff`: two builds side by side, and the gate for a CI job. */
#include "analyzer/cli/advice.h"
#include "analyzer/cli/cli.h"
#include "analyzer/cli/graph_options.h"
#include "analyzer/cli/name_advice.h"
#include "analyzer/cli/output.h"
#include "analyzer/cli/read_options.h"
#include "analyzer/graph/filter/near_names.h"
#include "analyzer/report/formats.h"

#include <inttypes.h>
#include <math.h>

#define MOST_REGRESSIONS_NAMED 20

enum gate { GATE_CALLS = 1, GATE_TIME = 2, GATE_BOTH = GATE_CALLS | GATE_TIME };

/* One profile and its graph. */
struct run {
    struct inputs inputs;
    struct graph *graph;
};

/* The operands of one side. */
struct build {
    const char *executable; /* NULL if none is named */
    char *const *profiles;
    size_t profile_count;
};

struct diff {
    const char *output, *format_name;
    comparison_writer *write;
    bool has_limit;
    double limit;
    unsigned gates; /* 0 until chosen */
    bool has_versus;
    struct graph_options options;
    struct inputs input_settings;
    const struct cli_call *call;

    struct build builds[SIDES];
    struct run first_runs[SIDES]; /* the others are closed once they are in the comparison */
    struct comparison *comparison;
    GPtrArray *unmatched; /* the symspecs that no run so far has matched */
    bool any_measured, any_estimated, any_partial;
};

static bool set_versus(void *target, const struct cli_setting *setting, GError **error)
{
    struct diff *diff = target;
    if (diff->has_versus)
        return gmon_fail(error, GMON_ERROR_USAGE, "%s may stand only once", setting->name);
    diff->has_versus = true;
    return true;
}

static bool set_limit(void *target, const struct cli_setting *setting, GError **error)
{
    struct diff *diff = target;
    const char *text = setting->argument;
    char *end;
    diff->has_limit = true;
    diff->limit = g_ascii_strtod(text, &end);
    return (end != text && (!*end || strcmp(end, "%") == 0) && isfinite(diff->limit) &&
            diff->limit >= 0) ||
           gmon_fail(error, GMON_ERROR_USAGE,
                     "--fail-above needs a percentage, such as 5 or 0.5, not '%s'", text);
}

static const char *format_choice(size_t index, const char **summary)
{
    const struct report_format *format = report_formats;
    while (format->name && (!format->write_comparison || index-- > 0))
        format++;
    *summary = NULL;
    return format->name;
}

static const struct cli_option options[] = {
    {0, "vs", NULL, "stands between the old runs and the new ones", .set = set_versus,
     .splits_operands = true},
    {0, "format", "NAME", "text, json, html (a differential flame graph) or folded",
     CLI_FIELD(struct diff, format_name), .choice = format_choice},
    {'o', "output", "FILE", "write there; its extension chooses the format",
     CLI_FIELD(struct diff, output)},
    {0, "fail-above", "PERCENT", "exit with status 3 if the new build is that much worse",
     .set = set_limit},
    {0, "fail-on", "calls|time|both",
     "calls: all calls, or a function's, grew by PERCENT\n"
     "time: the run, or a function's self time, grew by PERCENT of\n"
     "the old run, beyond chance; the default is both",
     .set = cli_set_choice, .offset = offsetof(struct diff, gates), .value = GATE_CALLS},
    {0},
};

static const struct cli_section sections[] = {
    {"Options:", options, 0},
    {"For both sides (S is a name, a short name, a pattern or a file):", time_option,
     offsetof(struct diff, options)},
    {NULL, graph_options, offsetof(struct diff, options)},
    {NULL, symbol_options, offsetof(struct diff, input_settings.image_options)},
    {NULL, read_options, offsetof(struct diff, input_settings.read_options)},
    {0},
};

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

static bool split_operands(struct diff *diff, GError **error)
{
    size_t count = diff->call->operand_count;
    size_t old_count = diff->has_versus ? diff->call->split : count / SIDES;
    if (diff->has_versus && (old_count == 0 || old_count == count))
        return gmon_fail(error, GMON_ERROR_USAGE, "--vs needs a profile on each side");
    if (!diff->has_versus && count != 2 && count != 4)
        return gmon_fail(error, GMON_ERROR_USAGE,
                         "diff needs OLD_PROFILE NEW_PROFILE, or OLD_EXE OLD_PROFILE NEW_EXE "
                         "NEW_PROFILE; for more runs, put --vs between the old and the new");
    for (enum side side = 0; side < SIDES; side++) {
        char *const *words = diff->call->operands + (side == SIDE_OLD ? 0 : old_count);
        size_t length = side == SIDE_OLD ? old_count : count - old_count;
        bool has_executable =
            length > 1 && !(diff->has_versus && inputs_start_with_profile(words[0], words[1]));
        diff->builds[side] = (struct build){has_executable ? words[0] : NULL,
                                            words + has_executable, length - has_executable};
    }
    return true;
}

static bool check_arguments(struct diff *diff, GError **error)
{
    if (!split_operands(diff, error))
        return false;
    if (diff->gates && !diff->has_limit)
        return gmon_fail(error, GMON_ERROR_USAGE, "--fail-on needs --fail-above=PERCENT");
    graph_options_prepare_inputs(&diff->options, &diff->input_settings);
    return choose_writer(diff, error);
}

static void run_clear(struct run *run)
{
    g_clear_pointer(&run->graph, graph_free);
    inputs_clear(&run->inputs);
}

static void *copy_string(const void *text, void *unused)
{
    (void)unused;
    return g_strdup(text);
}

/* Keeps in `diff->unmatched` only what this run does not match either. */
static void narrow_unmatched(struct diff *diff, const struct graph *graph)
{
    if (!diff->unmatched)
        diff->unmatched = g_ptr_array_copy(graph->unmatched, copy_string, NULL);
    for (guint i = diff->unmatched->len; i-- > 0;)
        if (!g_ptr_array_find_with_equal_func(graph->unmatched, diff->unmatched->pdata[i],
                                              g_str_equal, NULL))
            g_ptr_array_remove_index(diff->unmatched, i);
}

/* Clear `run` after a failure too. */
static bool add_run(struct diff *diff, enum side side, size_t index, struct run *run,
                    GError **error)
{
    const struct build *build = &diff->builds[side];
    struct inputs *inputs = &run->inputs;
    *inputs = diff->input_settings;
    if (!inputs_load(inputs, diff->call, build->executable, &build->profiles[index], 1, error) ||
        !output_check_report(diff->call, diff->output, error))
        return false;
    run->graph = graph_options_build(&diff->options, inputs, error);
    if (!run->graph)
        return false;
    advise_on_missing_names(inputs, run->graph);
    advise_on_samples(inputs, run->graph);
    advise_on_folded_functions(inputs, run->graph, 0);
    narrow_unmatched(diff, run->graph);
    *(run->graph->measured ? &diff->any_measured : &diff->any_estimated) = true;
    diff->any_partial |= inputs->profile->partial;
    return comparison_add_run(diff->comparison, side, run->graph, error);
}

static bool add_side(struct diff *diff, enum side side, GError **error)
{
    bool added = add_run(diff, side, 0, &diff->first_runs[side], error);
    for (size_t i = 1; added && i < diff->builds[side].profile_count; i++) {
        struct run run = {0};
        added = add_run(diff, side, i, &run, error);
        run_clear(&run);
    }
    return added;
}

/* A symspec may name a function that only one build has, but not one that neither has. */
static bool check_symspecs(const struct diff *diff, GError **error)
{
    const struct graph *new = diff->first_runs[SIDE_NEW].graph;
    return diff->unmatched->len == 0 || fail_with_near_names(new->profile, &new->selection->tables,
                                                             diff->unmatched->pdata[0], error);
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
        const char *path = diff->builds[side].profiles[0];
        const char *data = lacking & GATE_CALLS ? "call counts" : "samples";
        diff->gates &= ~lacking;
        if (lacking && (needs_all || !diff->gates))
            return gmon_fail(error, GMON_ERROR_INPUT, "%s has no %s for --fail-above to compare",
                             path, data);
        if (lacking)
            gmon_notice(diff->call->notices, "%s has no %s, so --fail-above checks only %s", path,
                        data, diff->gates == GATE_TIME ? "time" : "calls");
    }
    return true;
}

/* Without this, every call of one side would pass for a change. */
static void explain_missing_calls(const struct diff *diff)
{
    const uint64_t *calls = diff->comparison->whole.calls;
    if ((calls[SIDE_OLD] == 0) != (calls[SIDE_NEW] == 0))
        gmon_notice(diff->call->notices,
                    "no calls were counted in %s, so calls cannot be compared; record all runs in "
                    "the same way",
                    diff->builds[calls[SIDE_OLD] ? SIDE_NEW : SIDE_OLD].profiles[0]);
}

/* Names one of the functions, which tells the user whether the marks matter. */
static void explain_marks(const struct diff *diff)
{
    const char *first = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < diff->comparison->function_count; i++) {
        const struct compared_function *function = &diff->comparison->functions[i];
        if (function->may_be_incomplete && !function->is_start_up && count++ == 0)
            first = function->name;
    }
    g_autofree char *others = g_strdup_printf(", and those of %" PRIu32 " more,", count - 1);
    if (first)
        gmon_notice(diff->call->notices,
                    "the calls of %s%s are marked" INCOMPLETE_MARK ", as some may be missing%s",
                    first, count > 1 ? others : "",
                    diff->gates & GATE_CALLS ? "; --fail-above judges the calls that were counted"
                                             : "");
}

static bool write_output(FILE *stream, void *context, GError **error)
{
    (void)error;
    const struct diff *diff = context;
    g_autoptr(TextWriter) out = text_writer_new(stream);
    diff->write(diff->comparison, out);
    return true;
}

static bool compare(struct diff *diff, GError **error)
{
    diff->comparison = comparison_new();
    if (!add_side(diff, SIDE_OLD, error) || !add_side(diff, SIDE_NEW, error) ||
        !check_symspecs(diff, error))
        return false;
    if (diff->any_measured && diff->any_estimated)
        gmon_notice(diff->call->notices,
                    "only some of the profiles have stacks, so totals and paths differ for that "
                    "reason too; record all runs in the same way");
    cli_progress("comparing");
    comparison_finish(diff->comparison);
    if (!check_gates(diff, error))
        return false;
    explain_missing_calls(diff);
    explain_marks(diff);
    return output_write_report(diff->call, diff->output, write_output, diff, error);
}

static bool report_regression(const struct diff *diff, const struct compared_function *function,
                              bool quietly)
{
    bool calls = diff->gates & GATE_CALLS &&
                 comparison_calls_regressed(diff->comparison, function, diff->limit);
    bool time = diff->gates & GATE_TIME &&
                comparison_time_regressed(diff->comparison, function, diff->limit);
    if (quietly || !(calls || time))
        return calls || time;
    if (calls)
        cli_say("regression: %s: %" PRIu64 " calls, up from %" PRIu64 "%s", function->name,
                function->calls[SIDE_NEW], function->calls[SIDE_OLD],
                function->may_be_incomplete ? ", by counts that may be incomplete" : "");
    if (time)
        cli_say("regression: %s: %.3f %s, up from %.3f", function->name, function->self[SIDE_NEW],
                diff->first_runs[SIDE_NEW].graph->metric.unit, function->self[SIDE_OLD]);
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

static int run_diff(void *target, const struct cli_call *call)
{
    struct diff *diff = target;
    diff->call = call;
    g_autoptr(GError) misuse = NULL;
    if (!check_arguments(diff, &misuse))
        return cli_bad_usage("diff", "%s", misuse->message);
    GError *error = NULL;
    bool done = compare(diff, &error);
    int status = cli_finish(call, error);
    if (!done)
        return status;
    if (diff->any_partial)
        return CLI_BAD_INPUT;
    return report_regressions(diff) ? CLI_REGRESSION : CLI_DONE;
}

static void clear_diff(void *target)
{
    struct diff *diff = target;
    g_clear_pointer(&diff->comparison, comparison_free);
    for (enum side side = 0; side < SIDES; side++)
        run_clear(&diff->first_runs[side]);
    g_clear_pointer(&diff->unmatched, g_ptr_array_unref);
    graph_options_clear(&diff->options);
}

const struct cli_command command_diff = {
    .name = "diff",
    .summary = "what changed between two builds",
    .introduction =
        "Usage: arcprof diff [OPTIONS] [OLD_EXE] OLD_PROFILE... --vs [NEW_EXE] NEW_PROFILE...\n"
        "       arcprof diff [OPTIONS] OLD_PROFILE NEW_PROFILE\n"
        "       arcprof diff [OPTIONS] OLD_EXE OLD_PROFILE NEW_EXE NEW_PROFILE\n"
        "Lists the changes in self time, total time and calls, the largest first.\n"
        "Each profile is one run. Five a side tell a small change from noise.\n",
    .sections = sections,
    .request_size = sizeof(struct diff),
    .defaults = &(const struct diff){.output = "-", .options.unmatched = UNMATCHED_IS_LISTED},
    .run = run_diff,
    .clear = clear_diff,
};
