#include "analyzer/cli/advice.h"

#include "analyzer/base/sort.h"
#include "analyzer/report/summary.h"

#include <inttypes.h>

/* Bins wider than glibc's are worth a notice once this share of the samples is in doubt. */
#define DOUBTFUL_SHARE 0.2
/* At this much added variance for each sample, pooling has tripled the error of a share. */
#define BLURRING_VARIANCE 8.0
#define MOST_FOLDED_NOTICES 5

static void advise_on_samples(const struct inputs *inputs, struct sample_survey survey)
{
    const struct gmon_profile *profile = inputs->profile;
    if (survey.total == 0 && profile->threads->len && !gmon_profile_is_firmware(profile))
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
    else if (survey.in_shared_bins > survey.total * DOUBTFUL_SHARE)
        gmon_notice(inputs->notices,
                    "bins of %" PRIu64 " bytes are too wide to tell functions apart: %.0f%% of the "
                    "samples were shared out among neighbours by size; record with more bins",
                    survey.widest_shared_bin, 100 * survey.in_shared_bins / survey.total);
}

static void advise_on_calls(const struct inputs *inputs)
{
    const struct gmon_profile *profile = inputs->profile;
    if (profile->arcs->len || profile->basic_blocks->len || profile->partial)
        return;
    bool is_firmware = profile->run.recorded && !GMON_MODULE(profile, GMON_EXECUTABLE)->path;
    /* Our own runtime brings the hook with it, so there its presence says nothing. */
    if (!profile->run.recorded && inputs->executable && image_calls_hook(inputs->executable))
        gmon_notice(inputs->notices,
                    "no calls were counted: the functions that ran were inlined, or are in files "
                    "that were compiled without -pg");
    else if (is_firmware) /* Its link would fail with -pg. */
        gmon_notice(inputs->notices, "no calls were counted: for call counts, compile with -pg");
    else
        gmon_notice(inputs->notices,
                    "no calls were counted: for call counts, run it under 'arcprof record "
                    "--calls', or use -pg when compiling as well as when linking");
}

static bool names_any_function(const struct image *image)
{
    for (uint32_t i = 0; i < image->symbol_count; i++)
        if (image->symbols[i].is_function && image->symbols[i].kind != SYMBOL_PLT_STUB)
            return true;
    return false;
}

#define STRIPPED_MESSAGE                                                                           \
    "%s is stripped and has no symbols for its functions; name a copy that is not stripped, or "   \
    "give its debug file's folder with --debug-dir, or an nm listing with -S"

bool advice_on_symbols(const struct inputs *inputs, GError **error)
{
    const struct image *image = inputs->executable;
    return !image || !image->stripped || inputs->profile->frames->len > 0 ||
           gmon_profile_has_names(inputs->profile) || names_any_function(image) ||
           gmon_fail(error, GMON_ERROR_INPUT, STRIPPED_MESSAGE, image->path);
}

static uint64_t heaviest_first(const void *rows, uint32_t row)
{
    return descending(((const struct graph_row *)rows)[row].self);
}

/* Identical functions that share one copy of their code cannot be told apart. Only the user's own
 * code gets a notice, since a library may have thousands of them. */
static void advise_on_folded_functions(const struct graph *graph, GPtrArray *notices)
{
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < graph->row_count; i++) {
        const struct function *function = graph_function(graph, i);
        const struct graph_row *row = &graph->rows[i];
        if (function->kind == FUNCTION_SYMBOL && (row->self > 0 || row->calls > 0) &&
            graph_row_passes(row, FILTER_FLAT) && graph_row_module(graph, i)->is_own_code &&
            module_folded_names(graph_row_module(graph, i), function->symbol))
            g_array_append_val(rows, i);
    }
    sort_by_key((uint32_t *)rows->data, rows->len, heaviest_first, graph->rows);
    for (guint i = 0; i < MIN(rows->len, MOST_FOLDED_NOTICES); i++) {
        uint32_t row = g_array_index(rows, uint32_t, i);
        gmon_notice(
            notices, "%s also stands for %s, whose identical code was folded into it",
            graph_row_name(graph, row),
            module_folded_names(graph_row_module(graph, row), graph_function(graph, row)->symbol));
    }
    if (rows->len > MOST_FOLDED_NOTICES)
        gmon_notice(notices, "%u lighter rows stand for several functions too",
                    rows->len - MOST_FOLDED_NOTICES);
    if (rows->len > 0)
        gmon_notice(notices,
                    "to keep identical functions apart, compile with -fno-ipa-icf and link "
                    "without --icf");
}

void advice_on_graph(const struct inputs *inputs, const struct graph *graph)
{
    const struct resolved_profile *profile = graph->profile;
    const struct module *module = resolved_module(profile, profile->named_module);
    if (module->stripped)
        gmon_notice(inputs->notices, STRIPPED_MESSAGE,
                    inputs->executable ? inputs->executable->path : module->name);
    advise_on_calls(inputs);
    if (profile->metric.has_cpu_time || !profile->metric.has_waits)
        advise_on_samples(inputs, profile->survey);
    else if (profile->survey.total == 0)
        gmon_notice(inputs->notices, "no thread was seen to wait");
    advise_on_folded_functions(graph, inputs->notices);
}

void advice_on_idle_functions(const struct resolved_profile *profile)
{
    const struct module *module = resolved_module(profile, GMON_EXECUTABLE);
    if (module->origin == MODULE_FROM_STORED_NAMES && !module->has_every_function)
        gmon_notice(profile->notices,
                    "the profile does not describe the functions of %s that never ran; for those, "
                    "name the executable",
                    module->name);
}

char *advice_shell_word(const char *text)
{
    const char *plain = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._+-";
    return text[strspn(text, plain)] == '\0' ? g_strdup(text) : g_shell_quote(text);
}

void advice_with_summary(const struct inputs *inputs, const struct graph *graph)
{
    const struct input_file *first = &g_array_index(inputs->files, struct input_file, 0);
    g_autofree char *operands =
        inputs->files->len == 1 ? advice_shell_word(first->path) : g_strdup("PROFILE...");
    report_summary_of_files(graph, operands, inputs->notices);
}
