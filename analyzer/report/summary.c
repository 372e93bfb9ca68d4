#include "analyzer/report/summary.h"

#include <inttypes.h>
#include <math.h>

/* Twice the standard error of a share of one half, in percentage points, for one sample. */
#define POINTS_AT_95_PERCENT 98.0
/* Less CPU time than this share goes unsampled in any run, at its start and its end. */
#define UNSAMPLED_WORTH_TELLING 0.05
#define CLEAR_STANDARD_ERRORS 2

struct totals {
    double seconds, cpu_seconds;
    double marked[ARCPROF_MARK_LIMIT]; /* seconds in or under each mark */
    uint64_t samples, threads;
};

static void add_threads(struct totals *totals, const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->threads->len; i++) {
        const struct gmon_thread *thread = GMON_THREAD(profile, i);
        totals->cpu_seconds += (double)thread->cpu_ns / 1e9;
        totals->samples = gmon_saturating_add(totals->samples, thread->samples);
        totals->threads = gmon_saturating_add(totals->threads, thread->threads);
    }
}

static void add_samples(struct totals *totals, const struct gmon_profile *profile)
{
    g_autofree uint8_t *marks = g_new0(uint8_t, profile->frames->len);
    for (guint i = 0; i < profile->frames->len; i++) {
        const struct gmon_frame *frame = GMON_FRAME(profile, i);
        if (frame->module == GMON_MODULE_MARK && frame->address < ARCPROF_MARK_LIMIT)
            marks[i] = arcprof_mark_is_unsampled(frame->address) ? ARCPROF_MARK_UNSAMPLED
                                                                 : (uint8_t)frame->address;
        else if (frame->parent != GMON_NONE)
            marks[i] = marks[frame->parent];
        double seconds = (double)frame->weight / GMON_THREAD(profile, frame->thread)->rate;
        totals->seconds += seconds;
        totals->marked[marks[i]] += seconds;
    }
    for (guint i = 0; i < profile->histograms->len; i++) {
        const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, i);
        for (guint n = 0; n < histogram->bins->len; n++) {
            uint64_t count = GMON_BIN(histogram, n)->count;
            totals->samples = gmon_saturating_add(totals->samples, count);
            totals->seconds += (double)count / histogram->rate;
        }
    }
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static int decimals(double seconds)
{
    return seconds < 0.1 ? 3 : 2;
}

static char *describe_time(const struct graph *graph, const struct totals *totals)
{
    GString *line = g_string_new(NULL);
    double elapsed = (double)graph->profile->run.elapsed_ns / 1e9;
    if (elapsed > 0)
        g_string_append_printf(line, "%.*f s elapsed, ", decimals(elapsed), elapsed);
    if (totals->threads == 0) {
        g_string_append_printf(line, "%.*f %s sampled", decimals(totals->seconds), totals->seconds,
                               graph->unit);
        return g_string_free(line, false);
    }
    /* A thread that was killed never stored its last reading of the clock. */
    double cpu = graph->profile->run.unfinished ? MAX(totals->cpu_seconds, totals->seconds)
                                                : totals->cpu_seconds;
    g_string_append_printf(line, "%.*f s of CPU in %" PRIu64 " thread%s", decimals(cpu), cpu,
                           totals->threads, plural(totals->threads));
    if (graph->process_count > 1)
        g_string_append(line, " of several processes");
    if (totals->seconds > 0)
        g_string_append_printf(line, "; the profiler's share is %.1f%%",
                               100 * totals->marked[ARCPROF_MARK_PROFILER] / totals->seconds);
    return g_string_free(line, false);
}

static char *describe_samples(uint64_t samples, uint64_t bin_variance)
{
    double points =
        POINTS_AT_95_PERCENT * sqrt((double)samples + (double)bin_variance) / (double)samples;
    return g_strdup_printf("%" PRIu64
                           " sample%s, so shares are within %.1f points (95%% confidence)",
                           samples, plural(samples), points);
}

/* A run keeps quiet about a shortfall of a few samples, which may be chance. Over many short runs
 * on a busy machine, which begin and end between the kernel's ticks, those add up. */
static void add_clear_shortfall(struct totals *totals, uint32_t rate)
{
    double shortfall = totals->cpu_seconds - totals->seconds;
    double error = sqrt((double)totals->samples + (double)totals->threads) / rate;
    if (shortfall > CLEAR_STANDARD_ERRORS * error) {
        totals->marked[ARCPROF_MARK_UNSAMPLED] += shortfall;
        totals->seconds += shortfall;
    }
}

static void describe_losses(const struct gmon_profile *profile, const struct totals *totals,
                            GPtrArray *lines)
{
    const struct gmon_run *run = &profile->run;
    if (run->lost_calls)
        g_ptr_array_add(lines, g_strdup_printf("%" PRIu64 " call%s lost for lack of memory, so "
                                               "some counts are too low",
                                               run->lost_calls, plural(run->lost_calls)));
    if (run->lost_samples)
        g_ptr_array_add(lines, g_strdup_printf("%" PRIu64 " sample%s lost", run->lost_samples,
                                               plural(run->lost_samples)));
    double unsampled = totals->marked[ARCPROF_MARK_UNSAMPLED],
           cut = totals->marked[ARCPROF_MARK_CUT];
    if (unsampled > totals->seconds * UNSAMPLED_WORTH_TELLING)
        g_ptr_array_add(lines, g_strdup_printf("%.1f%% of the CPU time was not sampled",
                                               100 * unsampled / totals->seconds));
    if (cut > 0)
        g_ptr_array_add(lines, g_strdup_printf("%.1f%% of the time has stacks that were cut short",
                                               100 * cut / totals->seconds));
    if (run->timer_fallback)
        g_ptr_array_add(lines, g_strdup("perf events were refused, so ARCPROF_HZ was not reached"));
    if (run->drained)
        g_ptr_array_add(lines, g_strdup("some calls were sent to the transport and are not in "
                                        "this dump, so some counts are too low"));
    if (run->spilled)
        g_ptr_array_add(lines, g_strdup("the live file could not grow, so later calls and samples "
                                        "are missing from it"));
    if (run->unfinished)
        g_ptr_array_add(lines, g_strdup("the profile is live: the program is still running, or "
                                        "ended without a normal exit"));
    if (profile->partial)
        g_ptr_array_add(lines, g_strdup("the profile is partial: a file was cut short"));
}

void report_summary(const struct graph *graph, GPtrArray *lines)
{
    struct totals totals = {0};
    add_threads(&totals, graph->profile);
    add_samples(&totals, graph->profile);
    totals.marked[ARCPROF_MARK_PROFILER] += graph->hook_stub_samples / graph->rate;
    g_ptr_array_add(lines, describe_time(graph, &totals));
    if (totals.samples)
        g_ptr_array_add(lines, describe_samples(totals.samples, graph->profile->run.bin_variance));
    add_clear_shortfall(&totals, graph->rate);
    describe_losses(graph->profile, &totals, lines);
}
