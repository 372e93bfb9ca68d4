#include "analyzer/cli/graph_options.h"

#include "analyzer/cli/cli.h"
#include "analyzer/cli/name_advice.h"

#include <demangle.h>

/* The `value` of an option that takes a symspec says which lists the symspec joins. */
#define INCLUDES(filter) (1U << 2 * (filter))
#define EXCLUDES(filter) (2U << 2 * (filter))

static bool add_symspec(void *target, const struct cli_setting *setting, GError **error)
{
    struct graph_options *graph = target;
    for (unsigned filter = 0; filter < FILTER_KINDS; filter++) {
        if (setting->option->value & INCLUDES(filter))
            cli_set_list(&graph->filters[filter].include, setting, error);
        if (setting->option->value & EXCLUDES(filter))
            cli_set_list(&graph->filters[filter].exclude, setting, error);
    }
    return true;
}

static const char *time_choice(size_t index, const char **summary)
{
    static const char *const metrics[] = {METRIC_CPU, METRIC_WALL, METRIC_WAIT, NULL};
    *summary = NULL;
    return metrics[index];
}

static bool set_time(void *target, const struct cli_setting *setting, GError **error)
{
    unsigned index;
    const char *summary;
    if (!cli_set_choice(&index, setting, error))
        return false;
    ((struct graph_options *)target)->resolve.metric = time_choice(index, &summary);
    return true;
}

const struct cli_option time_option[] = {
    {0, "time", "KIND", "cpu (the default), wall, or wait for the time off the CPU",
     .set = set_time, .choice = time_choice},
    {0},
};

static bool set_time_or_symspec(void *target, const struct cli_setting *setting, GError **error)
{
    struct graph_options *graph = target;
    g_auto(GStrv) metrics = cli_choices(setting->option);
    return g_strv_contains((const char *const *)metrics, setting->argument)
               ? set_time(graph, setting, error)
               : cli_set_list(&graph->filters[FILTER_TIME].include, setting, error);
}

const struct cli_option gprof_time_option[] = {
    {0, "time", "KIND", "cpu (the default), wall or wait; any other word is an S for -n",
     .set = set_time_or_symspec, .choice = time_choice},
    {0},
};

static bool set_style(void *target, const struct cli_setting *setting, GError **error)
{
    struct graph_options *graph = target;
    const char *style = setting->argument;
    graph->resolve.raw_names = false;
    graph->resolve.demangle_style = style;
    return !style || cplus_demangle_name_to_style(style) != unknown_demangling ||
           gmon_fail(error, GMON_ERROR_USAGE,
                     "unknown demangling style '%s': use auto, gnu-v3, rust, dlang, gnat or java",
                     style);
}

const struct cli_option graph_options[] = {
    {'f', NULL, "S", NULL, .set = add_symspec, .value = INCLUDES(FILTER_GRAPH)},
    {'e', NULL, "S", "show S and all that it calls; hide S", .set = add_symspec,
     .value = EXCLUDES(FILTER_GRAPH)},
    {'n', NULL, "S", NULL, .set = add_symspec, .value = INCLUDES(FILTER_TIME)},
    {'N', "no-time", "S", "count only the time under S; leave that time out", .set = add_symspec,
     .value = EXCLUDES(FILTER_TIME)},
    {'F', NULL, "S", NULL, .set = add_symspec,
     .value = INCLUDES(FILTER_GRAPH) | INCLUDES(FILTER_TIME)},
    {'E', NULL, "S", "-f with -n; -e with -N", .set = add_symspec,
     .value = EXCLUDES(FILTER_GRAPH) | EXCLUDES(FILTER_TIME)},
    {'k', NULL, "FROM/TO", "drop the calls from FROM to TO", .set = add_symspec,
     .value = EXCLUDES(FILTER_ARCS)},
    {0, "thread", "NAME", NULL, CLI_FIELD(struct graph_options, selection.threads)},
    {0, "process", "NAME", NULL, CLI_FIELD(struct graph_options, selection.processes)},
    {0, "module", "NAME", "only these; may be repeated",
     CLI_FIELD(struct graph_options, selection.modules)},
    {0, "by", "thread|process|module", "one row for each, in place of its functions",
     .set = cli_set_choice, .offset = offsetof(struct graph_options, grouping),
     .value = GROUP_BY_THREAD},
    {'l', "line", NULL, "rows for source lines", CLI_FIELD(struct graph_options, resolve.by_line),
     .abbreviation = "l"},
    {0, "inlines", NULL, "rows for inlined functions",
     CLI_FIELD(struct graph_options, resolve.inlines)},
    {0, "clones", NULL, "rows for a compiler's clones (f.isra.0, f.cold)",
     CLI_FIELD(struct graph_options, resolve.clones_apart)},
    {'c', "static-call-graph", NULL, "add the calls that the code could make",
     CLI_FIELD(struct graph_options, resolve.static_calls)},
    {0, "demangle", "[STYLE]", NULL, .set = set_style},
    {0, "no-demangle", NULL, "readable names (the default), or raw ones",
     CLI_FIELD(struct graph_options, resolve.raw_names)},
    {0},
};

void graph_options_clear(struct graph_options *graph)
{
    for (size_t i = 0; i < FILTER_KINDS; i++) {
        g_clear_pointer(&graph->filters[i].include, g_ptr_array_unref);
        g_clear_pointer(&graph->filters[i].exclude, g_ptr_array_unref);
    }
    g_clear_pointer(&graph->selection.threads, g_ptr_array_unref);
    g_clear_pointer(&graph->selection.processes, g_ptr_array_unref);
    g_clear_pointer(&graph->selection.modules, g_ptr_array_unref);
}

static bool set_directory(void *target, const struct cli_setting *setting, GError **error)
{
    *(const char **)target = setting->argument;
    return g_file_test(setting->argument, G_FILE_TEST_IS_DIR) ||
           gmon_fail(error, GMON_ERROR_USAGE, "%s: no such directory", setting->argument);
}

const struct cli_option symbol_options[] = {
    {'a', "no-static", NULL, NULL, CLI_FIELD(struct image_options, no_static)},
    {'D', "ignore-non-functions", NULL, "fold static functions, or labels, into the one before",
     CLI_FIELD(struct image_options, functions_only)},
    {0, "debug-dir", "DIR", "where separate debug files are", .set = set_directory,
     .offset = offsetof(struct image_options, debug_directory)},
    {0, "sysroot", "DIR", "where the target's libraries are", .set = set_directory,
     .offset = offsetof(struct image_options, sysroot)},
    {0},
};

void graph_options_prepare_inputs(const struct graph_options *graph, struct inputs *inputs)
{
    inputs->processes_apart = graph->selection.processes || graph->grouping == GROUP_BY_PROCESS;
    inputs->threads_apart = graph->selection.threads || graph->grouping == GROUP_BY_THREAD;
}

struct graph *graph_options_build(const struct graph_options *graph, const struct inputs *inputs,
                                  GError **error)
{
    if (!check_for_names(inputs, error))
        return NULL;
    cli_progress("building the call graph");
    return graph_build(inputs->profile, inputs->program, graph, inputs->notices, error);
}
