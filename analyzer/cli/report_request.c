#include "analyzer/cli/report_request.h"

#include "analyzer/cli/cli.h"
#include "analyzer/cli/graph_options.h"
#include "analyzer/cli/read_options.h"

enum { OPTION_INLINE_FILE_NAMES = 0x100, OPTION_LINE_TIMES, OPTION_FORMAT };

static const char short_options[] =
    GRAPH_SHORT_OPTIONS "A::bBC::d::hiI:J::Lm:o:O:p::P::q::Q::rR:sS:t:Tvw:xyzZ::";

static const struct option long_options[] = {
    GRAPH_LONG_OPTIONS,
    READ_LONG_OPTIONS,
    {"flat-profile", optional_argument, NULL, 'p'},
    {"no-flat-profile", optional_argument, NULL, 'P'},
    {"graph", optional_argument, NULL, 'q'},
    {"no-graph", optional_argument, NULL, 'Q'},
    {"exec-counts", optional_argument, NULL, 'C'},
    {"no-exec-counts", optional_argument, NULL, 'Z'},
    {"annotated-source", optional_argument, NULL, 'A'},
    {"no-annotated-source", optional_argument, NULL, 'J'},
    {"file-info", no_argument, NULL, 'i'},
    {"sum", no_argument, NULL, 's'},
    {"function-ordering", no_argument, NULL, 'r'},
    {"file-ordering", required_argument, NULL, 'R'},
    {"external-symbol-table", required_argument, NULL, 'S'},
    {"brief", no_argument, NULL, 'b'},
    {"traditional", no_argument, NULL, 'T'},
    {"display-unused-functions", no_argument, NULL, 'z'},
    {"width", required_argument, NULL, 'w'},
    {"print-path", no_argument, NULL, 'L'},
    {"inline-file-names", no_argument, NULL, OPTION_INLINE_FILE_NAMES},
    {"directory-path", required_argument, NULL, 'I'},
    {"min-count", required_argument, NULL, 'm'},
    {"table-length", required_argument, NULL, 't'},
    {"all-lines", no_argument, NULL, 'x'},
    {"separate-files", no_argument, NULL, 'y'},
    {"line-times", no_argument, NULL, OPTION_LINE_TIMES},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"output", required_argument, NULL, 'o'},
    {"debug", optional_argument, NULL, 'd'},
    {"help", optional_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},
    /* gprof takes these abbreviations, which our further options would make ambiguous. */
    {"b", no_argument, NULL, 'b'},
    {"deb", optional_argument, NULL, 'd'},
    {"debu", optional_argument, NULL, 'd'},
    {"in", no_argument, NULL, OPTION_INLINE_FILE_NAMES},
    {"inl", no_argument, NULL, OPTION_INLINE_FILE_NAMES},
    {"inli", no_argument, NULL, OPTION_INLINE_FILE_NAMES},
    {"inlin", no_argument, NULL, OPTION_INLINE_FILE_NAMES},
    {"inline", no_argument, NULL, OPTION_INLINE_FILE_NAMES},
    {"l", no_argument, NULL, 'l'},
    {"li", no_argument, NULL, 'l'},
    {"lin", no_argument, NULL, 'l'},
    {"m", required_argument, NULL, 'm'},
    {"p", no_argument, NULL, 'L'},
    {"pr", no_argument, NULL, 'L'},
    {0},
};

/* The options that switch a report on or off, and take a symspec for its filter. */
static const struct selector {
    char on, off;
    enum report_part part;
    enum graph_filter filter;
} selectors[] = {
    {'p', 'P', REPORT_FLAT, FILTER_FLAT},
    {'q', 'Q', REPORT_GRAPH, FILTER_GRAPH},
    {'C', 'Z', REPORT_COUNTS, FILTER_COUNTS},
    {'A', 'J', REPORT_ANNOTATE, FILTER_ANNOTATE},
};

static bool want(struct report_request *request, unsigned part)
{
    request->wanted |= part;
    request->mentioned |= part;
    return true;
}

static void select_report(struct report_request *request, const struct selector *selector, bool on,
                          char *symspec)
{
    want(request, selector->part);
    if (symspec) {
        bool of_arcs = selector->filter == FILTER_GRAPH && strchr(symspec, '/');
        struct symspec_lists *lists =
            &request->graph.filters[of_arcs ? FILTER_ARCS : selector->filter];
        add_to_list(on ? &lists->include : &lists->exclude, symspec);
    } else if (!on) {
        request->wanted &= ~(unsigned)selector->part;
    }
}

static void add_source_directories(struct report_options *report, const char *list)
{
    g_autofree char **directories = g_strsplit(list, ":", -1);
    for (char **directory = directories; *directory; directory++)
        g_ptr_array_add(report->source_directories, *directory);
}

static bool set_number(const char *option, const char *text, unsigned *value, GError **error)
{
    uint64_t number;
    if (!cli_parse_uint(option, text, 0, INT32_MAX, &number, error))
        return false;
    *value = (unsigned)number;
    return true;
}

static bool set_format(struct report_request *request, const char *name, GError **error)
{
    request->format = report_format_named(name);
    if (request->format)
        return true;
    g_autoptr(GString) names = g_string_new(report_formats[0].name);
    for (const struct report_format *format = report_formats + 1; format->name; format++)
        g_string_append_printf(names, ", %s", format->name);
    return gmon_fail(error, GMON_ERROR_USAGE, "unknown format '%s': use %s", name, names->str);
}

static bool set_layout_option(struct report_options *report, int option, const char *argument,
                              GError **error)
{
    switch (option) {
    case 'b':
        return report->brief = true;
    case 'T':
        return report->traditional = true;
    case 'L':
        return report->full_paths = true;
    case OPTION_INLINE_FILE_NAMES:
        return report->inline_file_names = true;
    case 'x':
        return report->all_lines = true;
    case 'y':
        return report->separate_files = true;
    case 'w':
        return set_number("-w", argument, &report->width, error);
    case 't':
        return set_number("-t", argument, &report->table_length, error);
    case 'm':
        return cli_parse_uint("-m", argument, 0, UINT64_MAX, &report->min_count, error);
    case 'I':
        add_source_directories(report, argument);
        return true;
    default: /* -d traced gprof's own workings; for a bad option, getopt has spoken */
        return option == 'd';
    }
}

static bool set_option(struct report_request *request, int option, char *argument, GError **error)
{
    switch (option) {
    case 'B':
        return want(request, REPORT_GRAPH);
    case 'i':
        return want(request, REQUEST_FILE_INFO);
    case 's':
        request->graph.by_line = true; /* as in gprof */
        return want(request, REQUEST_SUM);
    case 'r':
        return want(request, REPORT_FUNCTION_ORDER);
    case 'R':
        request->report.object_map = argument;
        return want(request, REPORT_FILE_ORDER);
    case OPTION_LINE_TIMES:
        request->report.line_times = true;
        return want(request, REPORT_ANNOTATE);
    case 'z':
        return request->graph.unused = true;
    case 'S':
        request->inputs.image_options.symbol_listing = argument;
        return true;
    case OPTION_FORMAT:
        return set_format(request, argument, error);
    case 'o':
        request->output = argument;
        return true;
    case 'h':
        request->help_topic = argument;
        return request->help = true;
    case 'v':
        return request->version = true;
    default:
        return set_layout_option(&request->report, option, argument, error);
    }
}

static bool dispatch(struct report_request *request, int option, char *argument, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(selectors); i++) {
        if (option == selectors[i].on || option == selectors[i].off) {
            select_report(request, &selectors[i], option == selectors[i].on, argument);
            return true;
        }
    }
    if (option == 'O' || is_read_option(option))
        return set_read_option(&request->inputs.read_options,
                               option == 'O' ? OPTION_FILE_FORMAT : option, argument, error);
    if (is_graph_option(option))
        return set_graph_option(&request->graph, &request->inputs, option, argument, error);
    return set_option(request, option, argument, error);
}

bool report_request_parse(struct report_request *request, int argc, char **argv, GError **error)
{
    GPtrArray *notices = gmon_notices_new();
    *request = (struct report_request){
        .inputs.notices = notices,
        .report = {.width = 80,
                   .min_count = 1,
                   .table_length = 10,
                   .source_directories = g_ptr_array_new_with_free_func(g_free),
                   .notices = notices},
        .output = "-",
    };
    for (int option; (option = getopt_long(argc, argv, short_options, long_options, NULL)) != -1;)
        if (!dispatch(request, option, optarg, error))
            return false;
    if (request->wanted & REPORT_FUNCTION_ORDER && request->wanted & REPORT_FILE_ORDER)
        return gmon_fail(error, GMON_ERROR_USAGE, "use either -r or -R, not both");

    if (g_getenv("GPROF_PATH"))
        add_source_directories(&request->report, g_getenv("GPROF_PATH"));
    request->report.width = MAX(request->report.width, 1);
    request->graph.raw_names |= request->report.traditional;
    if (!request->format)
        request->format = report_format_for_path(request->output, error);
    if (request->format && !report_request_is_text(request) && request->wanted & REQUEST_FILE_INFO)
        return gmon_fail(error, GMON_ERROR_USAGE, "-i prints text; leave out the %s format",
                         request->format->name);
    request->executable = optind < argc ? argv[optind++] : "a.out";
    request->profiles = argv + optind;
    request->profile_count = (size_t)(argc - optind);
    return request->format != NULL;
}

/* "b" is the first of the abbreviations. */
void report_print_long_options(void)
{
    static const char *const arguments[] = {
        [no_argument] = "", [required_argument] = "=ARG", [optional_argument] = "[=ARG]"};
    for (const struct option *option = long_options; strcmp(option->name, "b") != 0; option++) {
        g_autofree char *form = g_strconcat(option->name, arguments[option->has_arg], NULL);
        int letter = option->val == OPTION_FILE_FORMAT ? 'O' : option->val;
        if (letter <= CHAR_MAX)
            printf("  --%-28s -%c\n", form, letter);
        else
            printf("  --%s\n", form);
    }
}

void report_request_clear(struct report_request *request)
{
    inputs_clear(&request->inputs);
    graph_options_clear(&request->graph);
    g_ptr_array_unref(request->report.source_directories);
    g_ptr_array_unref(request->report.notices);
}
