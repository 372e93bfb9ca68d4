#include "analyzer/cli/advice.h"

#include "analyzer/cli/latest_run.h"
#include "gmon/model/histogram.h"

#include <inttypes.h>

/* Bins wider than glibc's are worth a notice once this share of the samples is in doubt. */
#define DOUBTFUL_SHARE 0.2
enum { USUAL_BIN_BYTES = 4 };
/* For each sample. At this, pooling has tripled the error of a share. */
#define BLURRING_VARIANCE 8.0

/* NULL unless `path` is a profile that needs no executable to be read. */
static struct gmon_profile *peek(const char *path)
{
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    bool read = g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                (gmon_read_file(profile, path, &(struct gmon_read_options){0}, NULL, NULL) ||
                 profile->partial);
    return read ? g_steal_pointer(&profile) : NULL;
}

static bool is_executable(const char *path)
{
    struct image *image = path ? image_open(path, &(struct image_options){0}, NULL, NULL) : NULL;
    image_close(image);
    return image != NULL;
}

bool advice_on_executable(const char *path, const char *first_profile, const GError *failure,
                          GError **error)
{
    bool unknown = failure->code == GMON_ERROR_FORMAT;
    if (unknown && is_executable(first_profile))
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s is not an executable, but %s is: the arguments are swapped; the "
                         "executable comes first",
                         path, first_profile);
    bool missing = !g_file_test(path, G_FILE_TEST_EXISTS);
    if (missing && is_executable(first_profile))
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s is no file and no command, but %s is an executable, which must be the "
                         "first operand; a symspec is attached to its option, as in -p%s",
                         path, first_profile, path);
    g_autoptr(GmonProfile) itself = unknown ? peek(path) : NULL;
    if (itself) {
        const char *writer = GMON_MODULE(itself, GMON_EXECUTABLE)->path;
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s is a profile; name the executable first: arcprof %s %s", path,
                         writer ? writer : "EXECUTABLE", path);
    }
    const char *profile_path = first_profile ? first_profile : DEFAULT_PROFILE;
    g_autoptr(GmonProfile) profile = peek(profile_path);
    const char *writer = profile ? GMON_MODULE(profile, GMON_EXECUTABLE)->path : NULL;
    if (writer)
        return gmon_fail(error, GMON_ERROR_INPUT, "%s (%s was written by %s)", failure->message,
                         profile_path, writer);
    return gmon_fail(error, GMON_ERROR_INPUT, "%s%s", failure->message,
                     missing ? "; name the executable, or try 'arcprof --help'" : "");
}

bool advice_on_missing_profile(const struct image *executable, GError **error)
{
    if (executable && g_file_test("mon.out", G_FILE_TEST_EXISTS))
        return gmon_fail(error, GMON_ERROR_INPUT,
                         DEFAULT_PROFILE ": No such file or directory, but there is a mon.out: "
                                         "try 'arcprof %s mon.out'",
                         executable->path);
    const char *cause = "run the program first, and let it exit; the file appears in the "
                        "directory that it runs in";
    if (executable && image_mentions(executable, "__libc_start_main") &&
        !image_mentions(executable, "_mcleanup") && !executable->stripped)
        cause = image_calls_hook(executable)
                    ? "the program was compiled with -pg but linked without it; add -pg to the "
                      "link command too"
                    : "the program was built without -pg; compile and link it with -pg, or run it "
                      "under 'arcprof record'";
    return gmon_fail(error, GMON_ERROR_INPUT, DEFAULT_PROFILE ": No such file or directory: %s",
                     cause);
}

struct sample_survey {
    double total, doubtful; /* the latter are in wide bins that hold several functions */
    uint64_t widest;
};

static struct sample_survey survey_samples(const struct gmon_profile *profile,
                                           const struct image *image)
{
    struct sample_survey survey = {0};
    for (guint i = 0; i < profile->frames->len; i++)
        survey.total += (double)GMON_FRAME(profile, i)->weight;
    for (guint i = 0; i < profile->histograms->len; i++) {
        const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, i);
        bool wide = image && gmon_histogram_first_width(histogram) > USUAL_BIN_BYTES;
        for (guint n = 0; n < histogram->bins->len; n++) {
            const struct gmon_bin *bin = GMON_BIN(histogram, n);
            survey.total += (double)bin->count;
            if (!wide)
                continue;
            uint64_t start = gmon_histogram_edge(histogram, bin->index);
            uint64_t end = gmon_histogram_edge(histogram, bin->index + 1);
            uint32_t second = image_symbol_from(image, start) + 1;
            if (second < image->symbol_count && image->symbols[second].address < end) {
                survey.doubtful += (double)bin->count;
                survey.widest = MAX(survey.widest, end - start);
            }
        }
    }
    return survey;
}

static void advise_on_samples(const struct inputs *inputs)
{
    const struct gmon_profile *profile = inputs->profile;
    struct sample_survey survey = survey_samples(profile, inputs->executable);
    if (survey.total == 0 && profile->threads->len)
        gmon_notice(inputs->notices, "no time was sampled: the run was too short; make it longer, "
                                     "or sample faster with ARCPROF_HZ=10000");
    else if (survey.total == 0 && profile->run.recorded)
        gmon_notice(inputs->notices, "no time was sampled: the run was too short, or no timer "
                                     "interrupt called the profiler");
    else if (survey.total == 0 && profile->histograms->len)
        gmon_notice(inputs->notices,
                    "no time was sampled: the run was too short, or spent in libraries, in the "
                    "kernel or waiting; make it longer, or run it under 'arcprof record'");
    else if ((double)profile->run.bin_variance > survey.total * BLURRING_VARIANCE)
        gmon_notice(inputs->notices,
                    "the buffer was too small to keep samples apart, so bins grew too wide to tell "
                    "small functions apart; enlarge it");
    else if (survey.doubtful > survey.total * DOUBTFUL_SHARE)
        gmon_notice(inputs->notices,
                    "bins of %" PRIu64 " bytes are too wide to tell functions apart: %.0f%% of the "
                    "samples were shared out among neighbours by size; record with more bins",
                    survey.widest, 100 * survey.doubtful / survey.total);
}

static void advise_on_calls(const struct inputs *inputs)
{
    const struct gmon_profile *profile = inputs->profile;
    if (profile->arcs->len || profile->basic_blocks->len || profile->partial)
        return;
    /* Our own runtime brings the hook with it, so there its presence says nothing. */
    if (!profile->run.recorded && inputs->executable && image_calls_hook(inputs->executable))
        gmon_notice(inputs->notices,
                    "no calls were counted: the functions that ran were inlined, or are in files "
                    "that were compiled without -pg");
    else
        gmon_notice(inputs->notices, "no calls were counted: for call counts, use -pg when "
                                     "compiling as well as when linking");
}

static bool names_any_function(const struct image *image)
{
    for (uint32_t i = 0; i < image->symbol_count; i++)
        if (image->symbols[i].is_function && !strpbrk(image->symbols[i].name, "@<"))
            return true;
    return false;
}

bool advice_on_inputs(const struct inputs *inputs, GError **error)
{
    const struct image *image = inputs->executable;
    if (image && image->stripped) {
        g_autofree char *message = g_strdup_printf(
            "%s is stripped and has no symbols for its functions; name a copy that is not "
            "stripped, or give its debug file's folder with --debug-dir, or an nm listing with -S",
            image->path);
        if (!inputs->profile->frames->len && !names_any_function(image))
            return gmon_fail(error, GMON_ERROR_INPUT, "%s", message);
        gmon_notice(inputs->notices, "%s", message);
    }
    advise_on_calls(inputs);
    advise_on_samples(inputs);
    return true;
}
