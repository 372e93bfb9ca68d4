/* arcprof merge: adds up profiles, or trees of .gcda files. */
#include "gmon/combine/merge.h"
#include "analyzer/cli/cli.h"
#include "analyzer/cli/counts.h"

#include <stdio.h>

static const char help[] =
    "Usage: arcprof merge [OPTIONS] -o OUT IN...\n"
    "Add up profiles of one build, folders of .gcda files, or single .gcda files.\n"
    "@FILE stands for the arguments in FILE. OUT may also be an input.\n"
    "\n"
    "  -o, --output=OUT     the file or folder to write (for folders: merged_profile)\n"
    "  -w, --weight=W1,...  a factor for each input, such as 2, 0.25 or 1/3; 0 leaves it out\n"
    "  -v, --verbose        name each file as it is read\n"
    "  -h, --help           print this help\n"
    "\n"
    "For profiles:\n"
    "  --plain              write standard gmon.out records alone\n"
    "  --keep-processes     keep each pid apart, for a report's --by=process\n" READ_OPTIONS_HELP;

enum { OPTION_KEEP_PROCESSES = OPTION_HELP + 1 };

static const struct option long_options[] = {
    {"output", required_argument, NULL, 'o'},
    {"weight", required_argument, NULL, 'w'},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {"plain", no_argument, NULL, OPTION_PLAIN},
    {"keep-processes", no_argument, NULL, OPTION_KEEP_PROCESSES},
    READ_LONG_OPTIONS,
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
    bool added = true;
    for (size_t i = 0; added && i < job->input_count; i++) {
        if (weights[i].numerator == 0)
            continue;
        g_autoptr(GmonProfile) profile = counts_read_profile(job, job->inputs[i], error);
        added =
            profile && gmon_merge_add(merge, profile, weights[i].numerator, job->inputs[i], error);
    }
    g_autoptr(GmonProfile) sum = gmon_merge_finish(merge, added ? job->notices : NULL);
    return added && counts_save_profile(job, sum, error);
}

int command_merge(int argc, char **argv)
{
    g_autoptr(GPtrArray) notices = gmon_notices_new();
    struct counts_job job = {.notices = notices};
    const char *weight_list = NULL;
    bool keep_processes = false;
    GError *error = NULL;
    for (int option; (option = getopt_long(argc, argv, "o:w:vh", long_options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return CLI_DONE;
        }
        if (option == '?')
            return cli_bad_usage("merge", NULL);
        if (option == 'w')
            weight_list = optarg;
        else if (option == OPTION_KEEP_PROCESSES)
            keep_processes = true;
        else if (!counts_set_option(&job, option, &error))
            return cli_fail(error);
    }
    size_t count = (size_t)(argc - optind);
    if (count == 0)
        return cli_bad_usage("merge", "name the profiles or folders to merge");

    g_autofree struct gmon_fraction *weights =
        counts_parse_weights(weight_list, (const char *const *)argv + optind, count, &error);
    if (!weights || !counts_set_inputs(&job, argv + optind, count, &error) ||
        !counts_set_output(&job, "merged_profile", &error))
        return cli_fail(error);
    cli_progress("merging");
    if (job.kind == COUNTS_PROFILES)
        merge_profiles(&job, weights, keep_processes, &error);
    else
        merge_trees(&job, weights, &error);
    return counts_finish(&job, error);
}
