/* arcprof merge: adds up profiles, or trees of .gcda files. */
#include "gmon/combine/merge.h"
#include "analyzer/cli/cli.h"
#include "analyzer/cli/commands/counts.h"

struct merge_request {
    struct counts_job job;
    bool keep_processes;
};

static const struct cli_option options[] = {
    {'o', "output", "OUT", "the file or folder to write (for folders: merged_profile)",
     CLI_FIELD(struct counts_job, output)},
    {'w', "weight", "W1,...", "a factor for each input, such as 2, 0.25 or 1/3; 0 leaves it out",
     CLI_FIELD(struct counts_job, weight_list)},
    COUNTS_VERBOSE_OPTION,
    {0},
};

static const struct cli_option profile_options[] = {
    COUNTS_PLAIN_OPTION,
    {0, "keep-processes", NULL, "keep each pid apart, for a report's --by=process",
     CLI_FIELD(struct merge_request, keep_processes)},
    {0},
};

static const struct cli_section sections[] = {
    {"Options:", options, 0},
    {"For profiles:", profile_options, 0},
    {NULL, read_options, offsetof(struct counts_job, read_options)},
    {0},
};

static bool merge_trees(const struct counts_job *job, const struct gmon_fraction *weights,
                        GError **error)
{
    g_autoptr(GcdaTree) tree = counts_new_tree(job);
    for (size_t i = 0; i < job->input_count; i++)
        if (weights[i].numerator &&
            !counts_add_to_tree(job, tree, job->inputs[i], weights[i].numerator, error))
            return false;
    return counts_save_tree(job, tree, (struct gmon_fraction){1, weights[0].denominator}, error);
}

static bool merge_profiles(const struct counts_job *job, const struct gmon_fraction *weights,
                           bool keep_processes, GError **error)
{
    struct gmon_merge *merge = gmon_merge_new((struct gmon_merge_options){
        .processes_apart = keep_processes, .sorted = true, .denominator = weights[0].denominator});
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    bool added = true;
    for (size_t i = 0; added && i < job->input_count; i++) {
        if (weights[i].numerator == 0)
            continue;
        added = counts_read_profile(job, job->inputs[i], profile, error) &&
                gmon_merge_add(merge, profile, weights[i].numerator, job->inputs[i], error);
    }
    g_autoptr(GmonProfile) sum = gmon_merge_finish(merge, added ? job->notices : NULL);
    return added && counts_save_profile(job, sum, error);
}

static int run_merge(void *target, const struct cli_call *call)
{
    struct merge_request *request = target;
    struct counts_job *job = &request->job;
    size_t count = call->operand_count;
    if (count == 0)
        return cli_bad_usage("merge", "name the profiles or folders to merge");

    GError *error = NULL;
    g_autofree struct gmon_fraction *weights =
        counts_parse_weights(job->weight_list, (const char *const *)call->operands, count, &error);
    if (!weights || !counts_set_inputs(job, call, count, &error) ||
        !counts_set_output(job, "merged_profile", &error))
        return cli_fail(error);
    cli_progress("merging");
    if (job->kind == COUNTS_PROFILES)
        merge_profiles(job, weights, request->keep_processes, &error);
    else
        merge_trees(job, weights, &error);
    return cli_finish(call, error);
}

const struct cli_command command_merge = {
    .name = "merge",
    .summary = "add up profiles, or .gcda files",
    .introduction = "Usage: arcprof merge [OPTIONS] -o OUT IN...\n"
                    "Add up profiles of one build, folders of .gcda files, or single .gcda files.\n"
                    "@FILE stands for the arguments in FILE. OUT may also be an input.\n",
    .sections = sections,
    .request_size = sizeof(struct merge_request),
    .run = run_merge,
};
