/* arcprof rewrite: scales a profile or a tree of .gcda files. */
#include "analyzer/cli/cli.h"
#include "analyzer/cli/commands/counts.h"
#include "gmon/combine/merge.h"
#include "gmon/model/order.h"

struct scaling {
    struct gmon_fraction factor;
    uint64_t normalize_to; /* 0 for none */
};

struct rewrite_request {
    struct counts_job job;
    struct scaling scaling;
    bool has_scale;
};

static bool set_scale(void *target, const struct cli_setting *setting, GError **error)
{
    struct rewrite_request *request = target;
    request->has_scale = true;
    return gmon_fraction_parse("the factor of -s", setting->argument, &request->scaling.factor,
                               error);
}

static bool set_largest_count(void *target, const struct cli_setting *setting, GError **error)
{
    struct rewrite_request *request = target;
    return cli_parse_uint(setting, 1, INT64_MAX, &request->scaling.normalize_to, error);
}

static const struct cli_option options[] = {
    {'o', "output", "OUT", "the file or folder to write (for a folder: rewrite_profile)",
     CLI_FIELD(struct counts_job, output)},
    {'s', "scale", "F", "multiply by F, such as 2, 0.25 or 1/3", .set = set_scale},
    {'n', "normalize", "MAX", "scale so that the largest arc count becomes MAX",
     .set = set_largest_count},
    COUNTS_VERBOSE_OPTION,
    {0},
};

static const struct cli_option profile_options[] = {
    COUNTS_PLAIN_OPTION,
    {0, "one-histogram", NULL, "widen bins and lower the rate to fit one record, as Eclipse needs",
     CLI_FIELD(struct counts_job, one_histogram)},
    {0},
};

static const struct cli_section sections[] = {
    {"Options:", options, 0},
    {"For a profile:", profile_options, 0},
    {NULL, read_options, offsetof(struct counts_job, read_options)},
    {0},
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
        scaling.factor =
            normalizing_factor(job, scaling.normalize_to, gcda_tree_arc_totals(tree).largest.low);
    return counts_save_tree(job, tree, scaling.factor, error);
}

/* Returns the largest count of any arc, summed over all threads as gprof sees it. */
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
        if (!gmon_frame_is_wait(GMON_FRAME(profile, i)))
            largest = MAX(largest, GMON_FRAME(profile, i)->weight);
    for (guint i = 0; i < profile->histograms->len; i++)
        for (guint bin = 0; bin < GMON_HISTOGRAM(profile, i)->bins->len; bin++)
            largest = MAX(largest, GMON_BIN(GMON_HISTOGRAM(profile, i), bin)->count);
    return largest;
}

static bool rewrite_profile(const struct counts_job *job, struct scaling scaling, GError **error)
{
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    if (!counts_read_profile(job, job->inputs[0], profile, error))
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

static int run_rewrite(void *target, const struct cli_call *call)
{
    struct rewrite_request *request = target;
    struct counts_job *job = &request->job;
    if (call->operand_count != 1)
        return cli_bad_usage("rewrite",
                             "name one profile or folder; 'arcprof merge' takes several");
    if (request->has_scale && request->scaling.normalize_to) {
        gmon_notice(call->notices, "-n is ignored, since -s is given too");
        request->scaling.normalize_to = 0;
    }
    GError *error = NULL;
    if (!counts_set_inputs(job, call, 1, &error) ||
        !counts_set_output(job, "rewrite_profile", &error))
        return cli_fail(error);
    cli_progress("reading");
    if (job->kind == COUNTS_PROFILES)
        rewrite_profile(job, request->scaling, &error);
    else
        rewrite_tree(job, request->scaling, &error);
    return cli_finish(call, error);
}

const struct cli_command command_rewrite = {
    .name = "rewrite",
    .summary = "scale or convert a profile, or .gcda files",
    .introduction =
        "Usage: arcprof rewrite [OPTIONS] -o OUT IN\n"
        "Scale a profile, a folder of .gcda files or a single .gcda file. A profile in any form\n"
        "(console log, RAM dump, live file, mon.out) comes out as a gmon.out. OUT may be IN.\n",
    .sections = sections,
    .request_size = sizeof(struct rewrite_request),
    .defaults = &(const struct rewrite_request){.scaling.factor = {1, 1}},
    .run = run_rewrite,
};
