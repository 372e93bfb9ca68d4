/* `arcprof top`: the answer on one screen. */
#include "analyzer/cli/commands/top.h"

#include "analyzer/cli/advice.h"
#include "analyzer/cli/cli.h"
#include "analyzer/cli/commands/watch.h"
#include "analyzer/cli/graph_options.h"
#include "analyzer/cli/name_advice.h"
#include "analyzer/cli/read_options.h"
#include "analyzer/cli/terminal.h"
#include "analyzer/report/terminal/top.h"

#include <unistd.h>

enum {
    USUAL_ROWS = 20, /* where no screen sets a height */
    RECORDING_ROWS = 10,
    PROMPT_LINES = 2, /* the command that was typed, and the next prompt */
    NARROWEST = 20,
};

#define FOLDED_WORTH_A_NOTICE 0.01 /* a share of the run's time or calls */
#define ERASE_SCREEN "\033[H\033[J"

struct top_request {
    struct inputs inputs;
    struct graph_options graph;
    bool tree, no_inlines;
    unsigned order, width;
    uint32_t rows;        /* 0 until chosen */
    double watch_seconds; /* 0 without --watch */

    /* complete() sets these. */
    top_writer *write;
    enum grouping workers;
    FILE *stream;
    unsigned screens_drawn;
};

static bool set_rows(void *target, const struct cli_setting *setting, GError **error)
{
    uint64_t rows = 0;
    bool parsed = cli_parse_uint(setting, 0, INT32_MAX, &rows, error);
    *(uint32_t *)target = rows ? (uint32_t)rows : INT32_MAX;
    return parsed;
}

static bool set_watch(void *target, const struct cli_setting *setting, GError **error)
{
    *(double *)target = 1;
    return !setting->argument || cli_parse_seconds(setting, 0.01, 3600, target, error);
}

static const struct cli_option options[] = {
    {0, "tree", NULL, "the hot paths, from the top down", CLI_FIELD(struct top_request, tree)},
    {0, "callers", "S", "who is to blame for the time and the calls of S",
     CLI_FIELD(struct top_request, graph.filters[FILTER_CALLERS].include)},
    {0, "watch", "[SECONDS]", "follow a live file or a log, and show the latest interval",
     .set = set_watch, .offset = offsetof(struct top_request, watch_seconds)},
    {0, "sort", "self|total|calls", "the order of the functions", .set = cli_set_choice,
     .offset = offsetof(struct top_request, order), .value = HOT_BY_SELF},
    {0, "rows", "N", "N rows, or 0 for all; by default, as many as fit", .set = set_rows,
     .offset = offsetof(struct top_request, rows)},
    {'w', "width", "N", "N columns; by default, those of the terminal",
     CLI_FIELD(struct top_request, width)},
    {0, "no-inlines", NULL, "count inlined code for the function around it",
     CLI_FIELD(struct top_request, no_inlines)},
    {0},
};

static const struct cli_section sections[] = {
    {"Views (S is a name, a short name, a pattern or a file):", options, 0},
    {"Selection and symbols:", time_option, offsetof(struct top_request, graph)},
    {NULL, graph_options, offsetof(struct top_request, graph)},
    {NULL, symbol_options, offsetof(struct top_request, inputs.image_options)},
    {"Input:", read_options, offsetof(struct top_request, inputs.read_options)},
    {0},
};

/* Checks the options against each other, and fills in what follows from them. */
static bool complete(struct top_request *request, FILE *stream, GError **error)
{
    struct graph_options *graph = &request->graph;
    bool has_callers = symspecs_given(&graph->filters[FILTER_CALLERS]);
    bool has_workers = graph->grouping == GROUP_BY_THREAD || graph->grouping == GROUP_BY_PROCESS;
    if (request->tree + has_callers + has_workers > 1 || (has_callers && graph->grouping))
        return gmon_fail(error, GMON_ERROR_USAGE, "choose one of --tree, --callers and --by");
    request->write = request->tree ? top_write_tree
                     : has_callers ? top_write_callers
                     : has_workers ? top_write_balance
                                   : top_write_functions;
    if (request->order != HOT_BY_SELF && request->write != top_write_functions)
        return gmon_fail(error, GMON_ERROR_USAGE, "--sort is only for the list of functions");
    request->stream = stream;
    graph_options_prepare_inputs(graph, &request->inputs);
    if (has_workers) {
        request->workers = graph->grouping;
        graph->grouping = GROUP_NONE;
    }
    struct image_options *images = &request->inputs.image_options;
    images->no_system_lines =
        !graph->resolve.by_line && !graph->resolve.inlines && !images->debug_directory;
    graph->resolve.inlines = !request->no_inlines;
    /* A filter may name a function that never ran, or follow calls that were never sampled. */
    graph->resolve.no_call_sites = !any_symspecs_given(graph->filters);
    images->prefers_stored_names = graph->resolve.no_call_sites && !graph->resolve.static_calls &&
                                   !images->no_static && !images->functions_only;
    return true;
}

/* The lines of the terminal that the notices will take. */
static unsigned count_notice_lines(const GPtrArray *notices, unsigned width)
{
    unsigned lines = 0;
    for (guint i = 0; i < notices->len && isatty(STDERR_FILENO); i++)
        lines += (unsigned)(strlen("arcprof: ") + strlen(notices->pdata[i]) + width - 1) / width;
    return lines;
}

/* Drawing can add notices, about source files for one. Then the screen is drawn again. */
static bool compose(const struct top_request *request, const struct graph *graph, const char *span,
                    const GPtrArray *notices, GString *text, GError **error)
{
    struct screen screen = terminal_screen(request->stream);
    struct top top = {graph, screen, request->rows, request->order, request->workers, span};
    top.screen.width = MAX(request->width ? request->width : screen.width, NARROWEST);
    if (!top.most_rows && screen.height == SCREEN_UNLIMITED)
        top.most_rows = USUAL_ROWS;
    guint notice_count;
    do {
        notice_count = notices->len;
        unsigned taken = PROMPT_LINES + count_notice_lines(notices, screen.width);
        top.screen.height = screen.height - MIN(taken, screen.height);
        if (!request->write(&top, g_string_truncate(text, 0), error))
            return false;
    } while (!top.most_rows && notices->len > notice_count);
    return true;
}

/* Prints a screen, and the notices below it. */
static bool draw(struct top_request *request, const struct inputs *inputs,
                 const struct graph *graph, const char *span, GError **error)
{
    advise_with_summary(
        inputs, graph,
        (struct summary_options){.place = SUMMARY_IN_TOP, .is_watching = span != NULL});
    g_autoptr(GString) text = g_string_new(NULL);
    if (!compose(request, graph, span, inputs->notices, text, error))
        return false;
    cli_progress(NULL);
    if (request->watch_seconds > 0 && terminal_is_capable(request->stream))
        g_string_prepend(text, ERASE_SCREEN);
    else if (request->screens_drawn > 0)
        g_string_prepend_c(text, '\n');
    request->screens_drawn++;
    fputs(text->str, request->stream);
    fflush(request->stream);
    cli_say_notices(inputs->notices);
    return true;
}

/* Each line of a notice costs the screen a row, so there is less advice than under a report. */
static void advise(const struct top_request *request, const struct inputs *inputs,
                   const struct graph *graph)
{
    advise_on_missing_names(inputs, graph);
    if (request->order == HOT_BY_CALLS)
        advise_on_calls(inputs, graph);
    advise_on_samples(inputs, graph);
    advise_on_folded_functions(inputs, graph, FOLDED_WORTH_A_NOTICE);
}

static bool show(void *context, const struct inputs *inputs, const char *span, GError **error)
{
    struct top_request *request = context;
    g_autoptr(Graph) graph = graph_options_build(&request->graph, inputs, error);
    if (!graph)
        return false;
    /* The advice is about whole runs, and would take an idle interval for a run too short. */
    if (!span)
        advise(request, inputs, graph);
    return draw(request, inputs, graph, span, error);
}

static int run_top(void *target, const struct cli_call *call)
{
    struct top_request *request = target;
    g_autoptr(GError) misuse = NULL;
    if (!complete(request, stdout, &misuse))
        return cli_bad_usage("top", "%s", misuse->message);
    GError *error = NULL;
    if (request->watch_seconds > 0) {
        watch_inputs(&(struct watcher){&request->inputs, request->watch_seconds, show, request},
                     call, &error);
        return cli_finish(call, error);
    }
    bool done = inputs_open(&request->inputs, call, &error) &&
                show(request, &request->inputs, NULL, &error);
    int status = cli_finish(call, error);
    return done && request->inputs.profile->partial ? CLI_BAD_INPUT : status;
}

static void clear_top(void *target)
{
    struct top_request *request = target;
    inputs_clear(&request->inputs);
    graph_options_clear(&request->graph);
}

void top_print_recording(const char *path)
{
    if (!isatty(STDERR_FILENO) || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    g_autoptr(GPtrArray) notices = gmon_notices_new();
    g_autoptr(GPtrArray) input_paths = g_ptr_array_new_with_free_func(g_free);
    struct cli_call call = {.notices = notices, .input_paths = input_paths};
    struct top_request request = {.inputs.offline = true, .rows = RECORDING_ROWS};
    struct inputs *inputs = &request.inputs;
    if (complete(&request, stderr, NULL) &&
        inputs_load(inputs, &call, NULL, (char *[]){(char *)path}, 1, NULL)) {
        g_autoptr(Graph) graph = graph_options_build(&request.graph, inputs, NULL);
        if (graph && (graph->graph_total > 0 || graph->tables.call_count > 0)) {
            advise_on_jit_code(inputs, graph);
            draw(&request, inputs, graph, NULL, NULL);
        }
    }
    cli_progress(NULL);
    clear_top(&request);
}

const struct cli_command command_top = {
    .name = "top",
    .summary = "the heaviest functions, paths, callers or threads, on one screen",
    .introduction =
        "Usage: arcprof top [OPTIONS] [EXECUTABLE] [PROFILE...]\n"
        "Shows the heaviest functions on one screen. The default profile is the latest\n"
        "run in this folder; 'arcprof record' makes one.\n",
    .closing = "Here --by=thread and --by=process show each hot function across the threads or\n"
               "processes. Colour is used only on a terminal, and not if NO_COLOR is set.\n",
    .sections = sections,
    .request_size = sizeof(struct top_request),
    .run = run_top,
    .clear = clear_top,
};
