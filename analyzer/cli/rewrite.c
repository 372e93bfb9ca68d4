/* arcprof rewrite: scales a profile or a tree of .gcda files. */
#include "analyzer/cli/cli.h"
#include "analyzer/cli/counts.h"
#include "gmon/combine/merge.h"
#include "gmon/model/order.h"

#include <stdio.h>

static const char help[] =
    "Usage: arcprof rewrite [OPTIONS] -o OUT IN\n"
    "Scale a profile, a folder of .gcda files or a single .gcda file. A profile in any form\n"
    "(console log, RAM dump, live file, mon.out) comes out as a gmon.out. OUT may be IN.\n"
    "\n"
    "  -o, --output=OUT     the file or folder to write (for a folder: rewrite_profile)\n"
    "  -s, --scale=F        multiply by F, such as 2, 0.25 or 1/3\n"
    "  -n, --normalize=MAX  scale so that the largest arc count becomes MAX\n"
    "  -v, --verbose        name each file as it is read\n"
    "  -h, --help           print this help\n"
    "\n"
    "For a profile:\n"
    "  --plain              write standard gmon.out records alone\n" READ_OPTIONS_HELP;

static const struct option long_options[] = {
    {"output", required_argument, NULL, 'o'},
    {"scale", required_argument, NULL, 's'},
    {"normalize", required_argument, NULL, 'n'},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {"plain", no_argument, NULL, OPTION_PLAIN},
    READ_LONG_OPTIONS,
    {0},
};

struct scaling {
    struct gmon_fraction factor;
    uint64_t normalize_to; /* 0 for none */
};

static struct gmon_fraction normalizing_factor(const struct counts_job *job, uint64_t wanted,
                                               uint64_t largest)
{
    if (largest)
        return (struct gmon_fraction){wanted, MIN(largest, INT64_MAX)};
    gmon_notice(job->notices, "%s: every count is 0, so -n changes nothing", job->inputs[0]);
    return (struct gmon_fraction){1, 1};
}

static bool rewrite_tree(const struct counts_job *job, struct scaling scaling, GError **error)
{
    g_autoptr(GcdaTree) tree = counts_new_tree(job);
    if (!counts_add_to_tree(job, tree, job->inputs[0], 1, error))
        return false;
    if (scaling.normalize_to)
        scaling.factor = normalizing_factor(job, scaling.normalize_to,
                                            (uint64_t)gcda_tree_arc_totals(tree).largest);
    return counts_save_tree(job, tree, scaling.factor, error);
}

/* Over all threads, as gprof sees it. */
static uint64_t largest_arc(const struct gmon_profile *profile)
{
    g_autoptr(GArray) sorted = g_array_copy(profile->arcs);
    g_array_sort(sorted, gmon_compare_arc_ends);
    const struct gmon_arc *arcs = (const void *)sorted->data;
    uint64_t largest = 0, count = 0;
    for (guint i = 0; i < sorted->len; i++) {
        bool goes_on = i > 0 && gmon_compare_arc_ends(&arcs[i - 1], &arcs[i]) == 0;
        count = gmon_saturating_add(goes_on ? count : 0, arcs[i].count);
        largest = MAX(largest, count);
    }
    return largest;
}

static uint64_t largest_sample_count(const struct gmon_profile *profile)
{
    uint64_t largest = 0;
    for (guint i = 0; i < profile->frames->len; i++)
        largest = MAX(largest, GMON_FRAME(profile, i)->weight);
    for (guint i = 0; i < profile->histograms->len; i++)
        for (guint bin = 0; bin < GMON_HISTOGRAM(profile, i)->bins->len; bin++)
            largest = MAX(largest, GMON_BIN(GMON_HISTOGRAM(profile, i), bin)->count);
    return largest;
}

static bool rewrite_profile(const struct counts_job *job, struct scaling scaling, GError **error)
{
    g_autoptr(GmonProfile) profile = counts_read_profile(job, job->inputs[0], error);
    if (!profile)
        return false;
    if (scaling.normalize_to) {
        uint64_t calls = largest_arc(profile);
        scaling.factor = normalizing_factor(job, scaling.normalize_to,
                                            calls ? calls : largest_sample_count(profile));
    }
    if (scaling.factor.numerator == scaling.factor.denominator)
        return counts_save_profile(job, profile, error);
    struct gmon_merge *merge = gmon_merge_new((struct gmon_merge_options){
        .processes_apart = true, .denominator = scaling.factor.denominator});
    bool added = gmon_merge_add(merge, profile, scaling.factor.numerator, job->inputs[0], error);
    g_autoptr(GmonProfile) scaled = gmon_merge_finish(merge, job->notices);
    return added && counts_save_profile(job, scaled, error);
}

int command_rewrite(int argc, char **argv)
{
    g_autoptr(GPtrArray) notices = gmon_notices_new();
    struct counts_job job = {.notices = notices};
    struct scaling scaling = {.factor = {1, 1}};
    bool has_scale = false;
    GError *error = NULL;
    for (int option; (option = getopt_long(argc, argv, "o:s:n:vh", long_options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return CLI_DONE;
        }
        if (option == '?')
            return cli_bad_usage("rewrite", NULL);
        has_scale |= option == 's';
        if (option == 's')
            gmon_fraction_parse("the factor of -s", optarg, &scaling.factor, &error);
        else if (option == 'n')
            cli_parse_uint("-n", optarg, 1, INT64_MAX, &scaling.normalize_to, &error);
        else
            counts_set_option(&job, option, &error);
        if (error)
            return cli_fail(error);
    }
    if (argc - optind != 1)
        return cli_bad_usage("rewrite",
                             "name one profile or folder; 'arcprof merge' takes several");
    if (has_scale && scaling.normalize_to) {
        gmon_notice(notices, "-n is ignored, since -s is given too");
        scaling.normalize_to = 0;
    }
    if (!counts_set_inputs(&job, argv + optind, 1, &error) ||
        !counts_set_output(&job, "rewrite_profile", &error))
        return cli_fail(error);
    cli_progress("reading");
    if (job.kind == COUNTS_PROFILES)
        rewrite_profile(&job, scaling, &error);
    else
        rewrite_tree(&job, scaling, &error);
    return counts_finish(&job, error);
}
