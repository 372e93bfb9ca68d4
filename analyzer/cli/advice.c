#include "analyzer/cli/advice.h"

#include "analyzer/cli/cli.h"
#include "analyzer/cli/name_advice.h"
#include "analyzer/record/window.h"
#include "analyzer/report/wait_summary.h"

#include <elf.h>
#include <inttypes.h>

/* Bins wider than glibc's are worth a notice once this share of the samples is in doubt. */
#define DOUBTFUL_SHARE 0.2
/* At this much added variance for each sample, pooling has tripled the error of a share. */
#define BLURRING_VARIANCE 8.0

/* What took the samples, which decides the remedies that the user has. */
enum sampler {
    SAMPLER_LINUX, /* our runtime, or the recorder */
    SAMPLER_FIRMWARE,
    SAMPLER_C_LIBRARY, /* that of a Linux program that was linked with -pg */
    SAMPLER_OTHER,     /* such as a debug probe, or the runtime of another system */
};

static enum sampler sampler_of(const struct inputs *inputs)
{
    const struct gmon_profile *profile = inputs->profile;
    if (profile->run.recorded)
        return gmon_profile_is_firmware(profile) ? SAMPLER_FIRMWARE : SAMPLER_LINUX;
    return inputs->executable && image_mentions(inputs->executable, "__libc_start_main")
               ? SAMPLER_C_LIBRARY
               : SAMPLER_OTHER;
}

static const char *why_no_samples(const struct inputs *inputs, const struct graph *graph)
{
    switch (sampler_of(inputs)) {
    case SAMPLER_LINUX:
        if (run_mostly_waited(graph))
            return "the program waited, and hardly used a CPU";
        return gmon_profile_highest_rate(inputs->profile, 0) < RECORD_HIGHEST_RATE
                   ? "the run was too short; make it longer, or sample faster with "
                     "ARCPROF_HZ=10000"
                   : "the run was too short; make it longer, or add up many runs";
    case SAMPLER_FIRMWARE:
        return "the run was too short, or no timer interrupt called the profiler";
    case SAMPLER_C_LIBRARY:
        return "the run was too short, or spent in libraries, in the kernel or waiting; make it "
               "longer, or run it under 'arcprof record'";
    default:
        return "the run was too short, or its timer did not run";
    }
}

void advise_on_samples(const struct inputs *inputs, const struct graph *graph)
{
    const struct gmon_profile *profile = inputs->profile;
    struct sample_survey survey = graph->profile->survey;
    if (survey.total == 0 && graph->metric.has_waits && !graph->metric.has_cpu_time)
        gmon_notice(inputs->notices, "no thread was seen to wait");
    else if (survey.total == 0 && (profile->run.recorded || profile->histograms->len))
        gmon_notice(inputs->notices, "no time was sampled: %s", why_no_samples(inputs, graph));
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

/* Every stack of a goroutine starts in this function. */
static bool is_written_in_go(const struct resolved_profile *profile)
{
    for (uint32_t i = 0; i < profile->tables.listed_count; i++) {
        const char *name = profile->tables.functions[i].raw_name;
        if (name && g_str_has_prefix(name, "runtime.goexit"))
            return true;
    }
    return false;
}

/* The binary may not be at hand. But a profile lists the modules that its stacks pass through, and
 * those of a dynamically linked program start in the C library. */
static bool is_dynamically_linked(const struct resolved_profile *profile)
{
    return profile_has_module(profile, "libc.so") || profile_has_module(profile, "libc-") ||
           profile_has_module(profile, "ld-") ||
           resolved_module(profile, profile->named_module)->has_interpreter;
}

/* Returns NULL if no remedy is known to work. Without samples or symbols, a static program cannot
 * be told from one in Go. */
static const char *how_to_count_on_linux(const struct graph *graph)
{
    const struct resolved_profile *profile = graph->profile;
    const struct module *module = resolved_module(profile, profile->named_module);
    if (is_written_in_go(profile) || runs_jit_code(graph))
        return NULL;
    if (!is_dynamically_linked(profile) ||
        (module->machine != EM_X86_64 && module->machine != EM_AARCH64))
        return module->stripped || profile->survey.total == 0
                   ? NULL
                   : "for call counts, compile it with -pg and link it with -pg -larcprof";
    /* Only the recorder watches waits, so without them the program has the runtime linked in. */
    return profile_has_waits(profile->source)
               ? "for call counts, run it under 'arcprof record --calls'"
               : "for call counts, run it under 'arcprof record --calls', or use -pg when "
                 "compiling, and with -flto when linking too";
}

static const char *how_to_count(const struct inputs *inputs, const struct graph *graph)
{
    enum sampler sampler = sampler_of(inputs);
    if (sampler == SAMPLER_LINUX)
        return how_to_count_on_linux(graph);
    /* On bare metal, -pg on the link line asks for libraries that do not exist. */
    if (sampler == SAMPLER_FIRMWARE)
        return "for call counts, compile with -pg; with GCC's -flto, also link with -fprofile";
    if (inputs->executable && image_calls_hook(inputs->executable))
        return "the functions that ran were inlined, or are in files that were compiled without "
               "-pg";
    return sampler == SAMPLER_C_LIBRARY
               ? "for call counts, use -pg when compiling as well as when linking"
               : NULL;
}

void advise_on_calls(const struct inputs *inputs, const struct graph *graph)
{
    const struct gmon_profile *profile = inputs->profile;
    if (profile->arcs->len || profile->basic_blocks->len || profile->partial)
        return;
    const char *advice = how_to_count(inputs, graph);
    gmon_notice(inputs->notices, "no calls were counted%s%s", advice ? ": " : "",
                advice ? advice : "");
}

void advise_with_summary(const struct inputs *inputs, const struct graph *graph,
                         struct summary_options options)
{
    if (!graph->profile->source->run.recorded)
        return;
    const struct input_file *first = &g_array_index(inputs->files, struct input_file, 0);
    g_autofree char *operands =
        inputs->files->len == 1 ? cli_quote_path(first->path) : g_strdup("PROFILE...");
    options.operands = operands;
    g_ptr_array_extend_and_steal(inputs->notices, report_summary(graph, &options));
}
