/* `arcprof report`: read, build the graph, write. */
#include "analyzer/cli/advice.h"
#include "analyzer/cli/cli.h"
#include "analyzer/cli/commands/report_request.h"
#include "analyzer/cli/graph_options.h"
#include "analyzer/cli/name_advice.h"
#include "analyzer/cli/output.h"
#include "gmon/write/save.h"

#include <inttypes.h>
#include <unistd.h>

#define SUM_PATH "gmon.sum"

struct job {
    struct report_request *request;
    struct graph *graph; /* NULL if no report needs one */
};

static GArray *calls_kept(const struct graph *graph)
{
    GArray *kept = g_array_new(false, false, sizeof(struct gmon_arc));
    for (guint i = 0; i < graph->profile->source->arcs->len; i++)
        if (!graph->dropped_records[i])
            g_array_append_vals(kept, GMON_ARC(graph->profile->source, i), 1);
    return kept;
}

static bool save_sum(const struct job *job, GError **error)
{
    const struct inputs *inputs = &job->request->inputs;
    if (inputs->profile->partial)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         SUM_PATH " was not written, since a profile is cut short");
    g_autoptr(GArray) kept =
        job->graph && job->graph->dropped_records ? calls_kept(job->graph) : NULL;
    struct gmon_profile sum = *inputs->profile;
    sum.arcs = kept ? kept : sum.arcs;
    enum gmon_read_format format = inputs->read_options.format;
    enum gmon_layout layout = format == GMON_READ_BSD     ? GMON_LAYOUT_BSD
                              : format == GMON_READ_BSD44 ? GMON_LAYOUT_BSD44
                                                          : GMON_LAYOUT_WHOLE;
    cli_progress("writing " SUM_PATH);
    return gmon_save(
        &sum, (struct gmon_write_options){.layout = layout, .histograms = GMON_HISTOGRAMS_KEEP},
        SUM_PATH, error);
}

/* If no option switched a report on, chooses those that have data and were not switched off. */
static bool choose_parts(struct report_request *request, const struct graph *graph, GError **error)
{
    unsigned parts = request->wanted & ~(unsigned)(REQUEST_FILE_INFO | REQUEST_SUM);
    if (!request->wanted) {
        parts = (graph->profile->has_samples ? REPORT_FLAT : 0U) |
                (graph->profile->has_calls ? REPORT_GRAPH : 0U);
        parts = (parts ? parts : REPORT_COUNTS) & ~request->mentioned;
    }
    request->report.parts = parts;
    if (!report_request_is_text(request))
        return true;
    const char *path = g_array_index(request->inputs.files, struct input_file, 0).path;
    if (parts & REPORT_FLAT && !graph->profile->has_samples)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s is missing histogram data, so there is no flat profile; try -q or -C",
                         path);
    if (parts & REPORT_GRAPH && !graph->profile->has_calls)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s is missing call-graph data, so there is no call graph; try -p", path);
    return true;
}

static bool build_graph(struct job *job, const struct cli_call *call, GError **error)
{
    struct report_request *request = job->request;
    struct inputs *inputs = &request->inputs;
    request->graph.unmatched = call->as_gprof ? UNMATCHED_IS_IGNORED : UNMATCHED_FAILS;
    job->graph = graph_options_build(&request->graph, inputs, error);
    if (!job->graph)
        return false;
    advise_on_missing_names(inputs, job->graph);
    advise_on_calls(inputs, job->graph);
    advise_on_samples(inputs, job->graph);
    advise_on_folded_functions(inputs, job->graph, 0);
    bool annotates = request->wanted & REPORT_ANNOTATE && !request->report.line_times;
    if (annotates || request->wanted & (REPORT_FUNCTION_ORDER | REPORT_FILE_ORDER) ||
        request->graph.selection.unused)
        advise_on_idle_functions(inputs, job->graph);
    if (inputs->profile->basic_blocks->len && !request->graph.resolve.by_line)
        gmon_notice(inputs->notices, "basic-block counts are shown only under -l");
    return choose_parts(request, job->graph, error);
}

static void print_records(FILE *out, uint64_t count, const char *kind)
{
    fprintf(out, "\t%" PRIu64 " %s record%s\n", count, kind, count == 1 ? "" : "s");
}

static void print_file_info(FILE *out, GArray *files)
{
    for (guint i = 0; i < files->len; i++) {
        const struct input_file *file = &g_array_index(files, struct input_file, i);
        fprintf(out, "File `%s' (version %" PRIu32 ") contains:\n", file->path,
                file->source.version);
        print_records(out, file->source.histogram_records, "histogram");
        print_records(out, file->source.arc_records, "call-graph");
        print_records(out, file->source.basic_block_records, "basic-block count");
    }
}

static bool write_output(FILE *out, void *context, GError **error)
{
    struct job *job = context;
    struct report_request *request = job->request;
    if (request->format->binary && isatty(fileno(out)))
        return gmon_fail(error, GMON_ERROR_USAGE,
                         "the %s format is binary and not for a terminal; use --output=FILE",
                         request->format->name);
    if (request->wanted & REQUEST_FILE_INFO) {
        print_file_info(out, request->inputs.files);
        request->report.follows_output = true;
    }
    return !job->graph || request->format->write(job->graph, &request->report, out, error);
}

static bool run(struct job *job, const struct cli_call *call, GError **error)
{
    struct report_request *request = job->request;
    if (!inputs_open(&request->inputs, call, error) ||
        !output_check_report(call, request->output, error))
        return false;
    bool sums = request->wanted & REQUEST_SUM;
    bool needs_graph = !report_request_is_text(request) || !request->wanted ||
                       (sums && symspecs_given(&request->graph.filters[FILTER_ARCS])) ||
                       request->wanted & ~(unsigned)(REQUEST_FILE_INFO | REQUEST_SUM);
    if ((needs_graph && !build_graph(job, call, error)) || (sums && !save_sum(job, error)))
        return false;
    if (!output_write_report(call, request->output, write_output, job, error))
        return false;
    if (job->graph)
        advise_with_summary(&request->inputs, job->graph, (struct summary_options){0});
    return true;
}

static int run_report(void *target, const struct cli_call *call)
{
    struct report_request *request = target;
    if (request->version) {
        puts("arcprof " ARCPROF_VERSION);
        return CLI_DONE;
    }
    g_autoptr(GError) misuse = NULL;
    if (!report_request_complete(request, call, &misuse))
        return cli_bad_usage("report", "%s", misuse->message);

    GError *error = NULL;
    struct job job = {.request = request};
    bool done = run(&job, call, &error);
    int status = cli_finish(call, error);
    graph_free(job.graph);
    return done && request->inputs.profile->partial ? CLI_BAD_INPUT : status;
}

const struct cli_command command_report = {
    .name = "report",
    .summary = "gprof's reports, annotated source, a flame graph and exports (the default)",
    .introduction = report_introduction,
    .sections = report_sections,
    .request_size = sizeof(struct report_request),
    .defaults = &report_defaults,
    .run = run_report,
    .clear = report_request_clear,
};
