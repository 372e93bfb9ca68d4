/* arcprof merge-stream: adds the counters that a program without files sent as one stream. */
#include "analyzer/cli/cli.h"
#include "analyzer/cli/commands/counts.h"
#include "gmon/base/file.h"

static const struct cli_option options[] = {
    {'w', "weight", "W1,W2", "factors for the existing files and for the stream",
     CLI_FIELD(struct counts_job, weight_list)},
    COUNTS_VERBOSE_OPTION,
    {0},
};

static bool merge_stream(const struct counts_job *job, const char *path, GError **error)
{
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    g_autofree struct gmon_fraction *weights = counts_parse_weights(
        job->weight_list, (const char *[]){"the existing files", name}, 2, error);
    g_auto(GmonFile) file = {0};
    if (!weights || !gmon_file_load(&file, path, NULL, error))
        return false;
    struct gmon_cursor stream = {.path = name, .data = file.data, .size = file.size};
    if (stream.size == 0)
        return gmon_fail(error, GMON_ERROR_INPUT, "%s: is empty; the program sent no counters",
                         name);
    g_autoptr(GcdaTree) tree = counts_new_tree(job);
    return gcda_tree_add_stream(tree, &stream, weights[0].numerator, weights[1].numerator, error) &&
           gcda_tree_save(tree, NULL, (struct gmon_fraction){1, weights[0].denominator}, error);
}

static int run_merge_stream(void *target, const struct cli_call *call)
{
    struct counts_job *job = target;
    job->notices = call->notices;
    if (call->operand_count > 1)
        return cli_bad_usage("merge-stream", "name one stream, or join several with cat");
    GError *error = NULL;
    merge_stream(job, call->operand_count ? call->operands[0] : "-", &error);
    return cli_finish(call, error);
}

const struct cli_command command_merge_stream = {
    .name = "merge-stream",
    .summary = "add a stream of gcov counters to .gcda files",
    .introduction =
        "Usage: arcprof merge-stream [OPTIONS] [FILE]\n"
        "Read a stream from __gcov_filename_to_gcfn() and __gcov_info_to_gcda(), from FILE or\n"
        "standard input, and add each part to the .gcda file that it names, creating it if "
        "needed.\n",
    .sections = (const struct cli_section[]){{"Options:", options, 0}, {0}},
    .request_size = sizeof(struct counts_job),
    .run = run_merge_stream,
};
