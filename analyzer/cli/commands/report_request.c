#include "analyzer/cli/commands/report_request.h"

#include "analyzer/cli/graph_options.h"
#include "analyzer/cli/read_options.h"

#define REQUEST_FIELD(member) CLI_FIELD(struct report_request, member)

const char report_introduction[] =
    "Usage: arcprof [report] [OPTIONS] [EXECUTABLE] [PROFILE...]\n"
    "Shows where a program spent its time and what called what. Takes gprof's options.\n"
    "The defaults are a.out and its latest run: gmon.out, or a live file.\n"
    "\n"
    "Examples:\n"
    "  arcprof gmon.out                   a profile from 'arcprof record'\n"
    "  arcprof app                        the latest run of a program built with -pg\n"
    "  arcprof -b -p app run.*            a flat profile of several runs\n"
    "  arcprof -b -qparse app             the call graph under parse\n"
    "  arcprof -o app.html app            a flame graph for the browser\n"
    "  arcprof firmware.elf console.log   firmware, from a log or a RAM dump\n";

const struct report_request report_defaults = {
    .report = {.width = 80, .min_count = 1, .table_length = 10, .may_run_objdump = true},
    .output = "-",
};

/* The setters of this file take the whole request. For these three, the option's `value` is the
 * report that it switches. */
static bool want_report(void *target, const struct cli_setting *setting, GError **error)
{
    (void)error;
    struct report_request *request = target;
    request->wanted |= setting->option->value;
    request->mentioned |= setting->option->value;
    return true;
}

static struct symspec_lists *filter_of(struct report_request *request,
                                       const struct cli_setting *setting)
{
    struct symspec_lists *filters = request->graph.filters;
    switch (setting->option->value) {
    case REPORT_FLAT:
        return &filters[FILTER_FLAT];
    case REPORT_GRAPH:
        return &filters[strchr(setting->argument, '/') ? FILTER_ARCS : FILTER_GRAPH];
    case REPORT_COUNTS:
        return &filters[FILTER_COUNTS];
    default:
        return &filters[FILTER_ANNOTATE];
    }
}

static bool include_in_report(void *target, const struct cli_setting *setting, GError **error)
{
    want_report(target, setting, error);
    return !setting->argument || cli_set_list(&filter_of(target, setting)->include, setting, error);
}

/* With a symspec this switches the report on, as in gprof. Without one it switches it off. */
static bool exclude_from_report(void *target, const struct cli_setting *setting, GError **error)
{
    struct report_request *request = target;
    want_report(request, setting, error);
    if (setting->argument)
        return cli_set_list(&filter_of(request, setting)->exclude, setting, error);
    request->wanted &= ~setting->option->value;
    return true;
}

static bool want_line_times(void *target, const struct cli_setting *setting, GError **error)
{
    ((struct report_request *)target)->report.line_times = true;
    return want_report(target, setting, error);
}

static bool want_instructions(void *target, const struct cli_setting *setting, GError **error)
{
    ((struct report_request *)target)->report.instructions = true;
    return want_line_times(target, setting, error);
}

static bool want_file_order(void *target, const struct cli_setting *setting, GError **error)
{
    ((struct report_request *)target)->report.object_map = setting->argument;
    return want_report(target, setting, error);
}

static void add_source_directories(struct report_options *report, const char *list)
{
    if (!report->source_directories)
        report->source_directories = g_ptr_array_new_with_free_func(g_free);
    g_autofree char **directories = g_strsplit(list, ":", -1);
    for (char **directory = directories; *directory; directory++)
        g_ptr_array_add(report->source_directories, *directory);
}

static bool set_source_directories(void *target, const struct cli_setting *setting, GError **error)
{
    (void)error;
    add_source_directories(&((struct report_request *)target)->report, setting->argument);
    return true;
}

static const char *format_choice(size_t index, const char **summary)
{
    *summary = report_formats[index].summary;
    return report_formats[index].name;
}

static bool set_format(void *target, const struct cli_setting *setting, GError **error)
{
    struct report_request *request = target;
    request->format = report_format_named(setting->argument);
    if (request->format)
        return true;
    g_auto(GStrv) choices = cli_choices(setting->option);
    g_autofree char *list = g_strjoinv(", ", choices);
    return gmon_fail(error, GMON_ERROR_USAGE, "unknown format '%s': use %s", setting->argument,
                     list);
}

static const struct cli_option part_options[] = {
    {'p', "flat-profile", "[S]", NULL, .set = include_in_report, .value = REPORT_FLAT},
    {'P', "no-flat-profile", "[S]", "flat profile: of S alone; without S (bare -P: none)",
     .set = exclude_from_report, .value = REPORT_FLAT},
    {'q', "graph", "[S]", NULL, .set = include_in_report, .value = REPORT_GRAPH},
    {'Q', "no-graph", "[S]", "call graph and index, likewise", .set = exclude_from_report,
     .value = REPORT_GRAPH},
    {'B', NULL, NULL, "", .set = want_report, .value = REPORT_GRAPH},
    {'C', "exec-counts", "[S]", NULL, .set = include_in_report, .value = REPORT_COUNTS},
    {'Z', "no-exec-counts", "[S]", "call counts, likewise", .set = exclude_from_report,
     .value = REPORT_COUNTS},
    {'A', "annotated-source", "[S]", NULL, .set = include_in_report, .value = REPORT_ANNOTATE},
    {'J', "no-annotated-source", "[S]", "source with call counts, likewise",
     .set = exclude_from_report, .value = REPORT_ANNOTATE},
    {0, "line-times", NULL, "source with time on each line, hottest functions first",
     .set = want_line_times, .value = REPORT_ANNOTATE},
    {0, "instructions", NULL, "the same, with time on each instruction", .set = want_instructions,
     .value = REPORT_ANNOTATE},
    {'r', "function-ordering", NULL, NULL, .set = want_report, .value = REPORT_FUNCTION_ORDER},
    {'R', "file-ordering", "MAP", "a link order for functions, or for the files of 'nm -A'",
     .set = want_file_order, .value = REPORT_FILE_ORDER, .names_input = true},
    {'i', "file-info", NULL, NULL, .set = want_report, .value = REQUEST_FILE_INFO},
    {'s', "sum", NULL, "count each profile's records; add the profiles up in gmon.sum",
     .set = want_report, .value = REQUEST_SUM},
    {0},
};

static const struct cli_option output_options[] = {
    {'o', "output", "FILE", "its extension chooses the format", REQUEST_FIELD(output)},
    {0, "format", "NAME", "", .set = set_format, .choice = format_choice},
    {'b', "brief", NULL, NULL, REQUEST_FIELD(report.brief), .abbreviation = "b"},
    {'z', "display-unused-functions", NULL, "no explanations; unused functions too",
     REQUEST_FIELD(graph.selection.unused)},
    {'T', "traditional", NULL, NULL, REQUEST_FIELD(report.traditional)},
    {'w', "width", "WIDTH", "the traditional BSD layout; the width of the index",
     REQUEST_FIELD(report.width)},
    {'L', "print-path", NULL, NULL, REQUEST_FIELD(report.full_paths), .abbreviation = "p"},
    {0, "inline-file-names", NULL, "full paths; file and line after each name",
     REQUEST_FIELD(report.inline_file_names), .abbreviation = "in"},
    {'I', "directory-path", "DIRS", "where the source files are (also GPROF_PATH)",
     .set = set_source_directories},
    {'m', "min-count", "N", NULL, REQUEST_FIELD(report.min_count), .abbreviation = "m"},
    {'t', "table-length", "N", "for -A: mark counts under N; list the top N lines",
     REQUEST_FIELD(report.table_length)},
    {'x', "all-lines", NULL, NULL, REQUEST_FIELD(report.all_lines)},
    {'y', "separate-files", NULL, "for -A: count on every line; write FILE-ann files",
     REQUEST_FIELD(report.separate_files)},
    {0},
};

static const struct cli_option listing_options[] = {
    {'S', "external-symbol-table", "FILE", "symbols from an nm listing",
     REQUEST_FIELD(inputs.image_options.symbol_listing), .names_input = true},
    {0},
};

static const struct cli_option other_options[] = {
    /* In gprof, -d traces gprof's own workings. */
    {'d', "debug", "[N]", "", .set = cli_set_nothing, .abbreviation = "deb"},
    {'v', "version", NULL, "the version of arcprof", REQUEST_FIELD(version)},
    {0},
};

const struct cli_section report_sections[] = {
    {"Reports (by default -p and -q). S is NAME, FILE, FILE:NAME or FILE:LINE, attached:",
     part_options, 0},
    {"Output:", output_options, 0},
    {"Selection and symbols:", gprof_time_option, offsetof(struct report_request, graph)},
    {NULL, graph_options, offsetof(struct report_request, graph)},
    {NULL, symbol_options, offsetof(struct report_request, inputs.image_options)},
    {NULL, listing_options, 0},
    {"Input ('-' is standard input; @FILE reads more arguments):", read_options,
     offsetof(struct report_request, inputs.read_options)},
    {NULL, other_options, 0},
    {0},
};

/* The debug information of the system's libraries is compressed, and unpacking it can take a
 * hundred times as long as the report. Few users have those sources, so it is read only for an
 * option that needs lines or says where such sources or debug files are. */
static bool asks_for_system_lines(const struct report_request *request)
{
    const struct graph_options *graph = &request->graph;
    return graph->resolve.by_line || graph->resolve.inlines || any_symspecs_given(graph->filters) ||
           request->report.source_directories || request->inputs.image_options.debug_directory;
}

bool report_request_complete(struct report_request *request, const struct cli_call *call,
                             GError **error)
{
    if (request->wanted & REPORT_FUNCTION_ORDER && request->wanted & REPORT_FILE_ORDER)
        return gmon_fail(error, GMON_ERROR_USAGE, "use either -r or -R, not both");
    if (g_getenv("GPROF_PATH"))
        add_source_directories(&request->report, g_getenv("GPROF_PATH"));
    request->report.notices = call->notices;
    request->report.width = MAX(request->report.width, 1);
    /* In gprof, -T implies --no-demangle and -s implies -l. */
    request->graph.resolve.raw_names |= request->report.traditional;
    request->graph.resolve.by_line |= (request->wanted & REQUEST_SUM) != 0;
    graph_options_prepare_inputs(&request->graph, &request->inputs);

    if (!request->format)
        request->format = report_format_for_path(request->output, error);
    if (!request->format)
        return false;
    request->inputs.image_options.no_system_lines =
        request->format->skips_system_lines && !asks_for_system_lines(request);
    if (!report_request_is_text(request) && request->wanted & REQUEST_FILE_INFO)
        return gmon_fail(error, GMON_ERROR_USAGE, "-i prints text; leave out the %s format",
                         request->format->name);
    return true;
}

void report_request_clear(void *target)
{
    struct report_request *request = target;
    inputs_clear(&request->inputs);
    graph_options_clear(&request->graph);
    g_clear_pointer(&request->report.source_directories, g_ptr_array_unref);
}
