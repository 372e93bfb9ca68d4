#include "analyzer/report/summary.h"

#include "analyzer/base/system_folder.h"
#include "analyzer/graph/views/precision.h"
#include "analyzer/report/firmware_summary.h"
#include "analyzer/report/wait_summary.h"

#include <inttypes.h>
#include <math.h>

/* Less CPU time than this share goes unsampled in any run, at its start and its end. */
#define UNSAMPLED_WORTH_TELLING 0.05
#define CAUSE_WORTH_TELLING 0.005
#define CUT_WORTH_A_ROW 0.01
#define LEAST_SHOWN_SHARE 0.001
#define MOST_CAUSES_LISTED 8
#define MOST_THREADS_NAMED 3
#define CHARACTERS_A_SECOND 11520.0 /* at 115,200 baud */
#define MOST_LIBRARIES_NAMED 4

#define ALLOW_PERF_EVENTS "allow perf events with 'sysctl kernel.perf_event_paranoid=2'"

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static int decimals(double seconds)
{
    return seconds < 0.1 ? 3 : 2;
}

static void describe_time(const struct graph *graph, GPtrArray *lines)
{
    const struct totals *totals = &graph->selection->totals;
    const struct gmon_run *run = &graph->profile->source->run;
    GString *line = g_string_new(NULL);
    double elapsed = (double)run->elapsed_ns / 1e9,
           sampled = totals->run_value * graph->metric.period;
    if (elapsed > 0)
        g_string_append_printf(line, "%.*f s elapsed, ", decimals(elapsed), elapsed);
    if (graph->profile->thread_count == 0 || gmon_profile_is_firmware(graph->profile->source)) {
        g_string_append_printf(line, "%.*f %s sampled", decimals(sampled), sampled,
                               graph->metric.unit);
    } else {
        /* A thread that was killed never stored its last reading of the clock. */
        double cpu = run->unfinished ? MAX(totals->cpu_seconds, sampled) : totals->cpu_seconds;
        g_string_append_printf(line, "%.*f s of CPU in %" PRIu64 " thread%s%s", decimals(cpu), cpu,
                               totals->thread_count, plural(totals->thread_count),
                               totals->process_count > 1 ? " of several processes" : "");
    }
    if (graph->metric.has_waits)
        g_string_append_printf(line, ", and %.2f s of waiting",
                               totals->wait_value * graph->metric.period);
    if (totals->run_value > 0 && (graph->profile->thread_count > 0 || totals->profiler_value > 0))
        g_string_append_printf(line, "; the profiler's share is %.1f%%",
                               100 * totals->profiler_value / totals->run_value);
    g_ptr_array_add(lines, g_string_free(line, false));
}

static double in_step_hits(struct hits hits)
{
    return hits.in_step;
}

static double busy_start_hits(struct hits hits)
{
    return hits.busy_start;
}

/* Returns a new string that lists the selected threads of which more than a tolerable part of the
 * hits are `biased`. Returns NULL if there are none. */
static char *list_biased_threads(const struct graph *graph, double (*biased)(struct hits))
{
    g_autoptr(GString) list = g_string_new(NULL);
    uint32_t count = 0;
    for (uint32_t i = 0; i < graph->profile->thread_count; i++) {
        struct hits hits = graph->selection->totals.thread_hits[i];
        if (biased(hits) > hits.all * TOLERABLE_BIAS && count++ < MOST_THREADS_NAMED)
            g_string_append_printf(list, "%sthread %" PRIu32 " (%s)", count > 1 ? ", " : "", i + 1,
                                   graph->profile->threads[i].label);
    }
    if (count > MOST_THREADS_NAMED)
        g_string_append_printf(list, " and %" PRIu32 " more", count - MOST_THREADS_NAMED);
    return count > 0 ? g_strdup(list->str) : NULL;
}

/* A thread in step is named even if it is a small part of the run, because its own shares may be
 * wholly wrong. Every run has some short threads, so those are named only if they matter to all. */
static void describe_bias(const struct graph *graph, bool matters, GPtrArray *lines)
{
    g_autofree char *in_step = list_biased_threads(graph, in_step_hits);
    g_autofree char *busy = matters ? list_biased_threads(graph, busy_start_hits) : NULL;
    if (in_step)
        gmon_notice(
            lines,
            "the shares of %s may be far off: the wake-ups kept in step with the kernel's tick, "
            "which takes the samples, and no perf event could take its place; " ALLOW_PERF_EVENTS,
            in_step);
    if (busy)
        gmon_notice(
            lines,
            "the shares of %s may be far off: the kernel's tick samples a short run unevenly "
            "on a busy machine; use a longer run or an idle machine, or " ALLOW_PERF_EVENTS,
            busy);
}

/* A fixed period can keep step with inner loops, and no count in the profile shows that. */
static bool lockstep_could_hide(const struct gmon_profile *profile)
{
    return gmon_profile_is_firmware(profile) && !(profile->run.sampling & ARCPROF_RUN_DITHERED);
}

static void describe_precision(const struct graph *graph, GPtrArray *lines)
{
    struct precision precision = graph_precision(graph);
    double count = precision.hits;
    if (count < 1)
        return;
    if (!precision.is_known)
        gmon_notice(lines,
                    "%.0f sample%s, of which %.0f may be biased, so no precision can be stated",
                    count, plural((uint64_t)count), ceil(precision.biased_hits));
    else
        gmon_notice(lines, "%.0f sample%s, so shares are within %.1f points (95%% confidence)%s",
                    count, plural((uint64_t)count), precision.points,
                    lockstep_could_hide(graph->profile->source)
                        ? ", unless the work keeps step with the sampling interrupt"
                        : "");
    if (gmon_profile_is_firmware(graph->profile->source))
        summarize_firmware_bias(graph, lines);
    else
        describe_bias(graph, !precision.is_known, lines);
}

static const char *cause_of(enum arcprof_mark mark)
{
    static const char *const causes[ARCPROF_MARK_LIMIT] = {
        [ARCPROF_MARK_IN_STEP] =
            ("it ran between the kernel's ticks, or in step with them; that costs "
             "only the start of a run, unless perf events are refused (see "
             "kernel.perf_event_paranoid)"),
        [ARCPROF_MARK_SIGNAL_BLOCKED] = "it blocked or took SIGURG, the signal that takes samples",
        [ARCPROF_MARK_KERNEL] = "it was in the kernel, where a sample would interrupt its waits",
        [ARCPROF_MARK_SANDBOXED] = "it installed a seccomp filter, which could forbid sampling",
        [ARCPROF_MARK_LIMITS] = "RLIMIT_AS or RLIMIT_SIGPENDING left no room; raise them",
        [ARCPROF_MARK_STATIC] = "it is statically linked; link it dynamically, or with -larcprof",
        [ARCPROF_MARK_SET_ID] = "it is set-user-id or set-group-id, so it loads no profiler",
        [ARCPROF_MARK_OTHER_MACHINE] = "it is for another instruction set",
        [ARCPROF_MARK_NO_LIBC] = "it does not use the C library, as Go without cgo does not",
        [ARCPROF_MARK_ENVIRONMENT] =
            "it was started with a cleared environment, without LD_PRELOAD",
        [ARCPROF_MARK_OTHER_ROOT] =
            "it was started in a chroot or container that hides the profiler",
        [ARCPROF_MARK_KERNEL_REFUSED] = ("it was in the kernel; to see which code it worked for, "
                                         "use 'sysctl kernel.perf_event_paranoid=1'"),
        [ARCPROF_MARK_EVENTS_REFUSED] = "the kernel refused perf events on it",
    };
    return causes[mark] ? causes[mark] : "its threads or processes were too short to sample";
}

/* With one program and no particular cause, the total says all that is known. */
static void describe_causes(const struct graph *graph, double whole, bool told_total,
                            GPtrArray *lines)
{
    const GArray *all = graph->selection->totals.unsampled;
    guint listed = 0;
    double rest = 0;
    for (guint i = 0; i < all->len; i++) {
        const struct unsampled_time *time = &g_array_index(all, struct unsampled_time, i);
        if (time->cause == ARCPROF_MARK_UNSAMPLED &&
            (!told_total || graph->profile->process_count == 1))
            continue;
        if (time->value < whole * CAUSE_WORTH_TELLING || listed++ >= MOST_CAUSES_LISTED)
            rest += time->value;
        else
            gmon_notice(lines, "%.1f%% of the CPU time was not sampled in %s: %s",
                        100 * time->value / whole,
                        resolved_module_name(graph->profile, time->program), cause_of(time->cause));
    }
    if (rest >= whole * CAUSE_WORTH_TELLING && rest > 0)
        gmon_notice(lines, "%.1f%% more was not sampled in smaller parts, which --by=process lists",
                    100 * rest / whole);
}

static void describe_gaps(const struct graph *graph, const struct summary_options *options,
                          GPtrArray *lines)
{
    const struct totals *totals = &graph->selection->totals;
    struct coverage coverage = graph_coverage(graph);
    bool tells_total = coverage.unsampled > coverage.whole * UNSAMPLED_WORTH_TELLING;
    if (tells_total)
        gmon_notice(lines, "%.1f%% of the CPU time was not sampled",
                    100 * coverage.unsampled / coverage.whole);
    describe_causes(graph, coverage.whole, tells_total, lines);
    double cut_share = totals->cut_value / (coverage.whole + totals->wait_value);
    if (totals->cut_value > 0 && (options->place != SUMMARY_IN_TOP || cut_share >= CUT_WORTH_A_ROW))
        gmon_notice(lines, "%s%.1f%% of the time has stacks that were cut short",
                    cut_share < LEAST_SHOWN_SHARE ? "under " : "",
                    100 * MAX(cut_share, LEAST_SHOWN_SHARE));
}

static void describe_sandboxes(const struct graph *graph, GPtrArray *lines)
{
    const struct resolved_profile *profile = graph->profile;
    for (uint32_t i = 0; i < profile->thread_count; i++)
        if (graph->selection->totals.has_thread[i] && profile->threads[i].recorded->sandboxed)
            gmon_notice(lines, "%s entered a sandbox (a seccomp filter), after which it was %s%s",
                        resolved_module_name(profile, profile->threads[i].recorded->program),
                        profile_has_waits(profile->source) ? "sampled only if perf events could"
                                                           : "not sampled",
                        profile->source->arcs->len ? "; its calls were still counted" : "");
}

/* True if it is a library that `record --calls` leaves out unless it is named. */
static bool could_be_counted(const struct module *module)
{
    return !module->is_own_code && module->path && is_in_system_folder(module->path) &&
           !g_str_has_prefix(module->name, "ld-") && !g_str_has_prefix(module->name, "libarcprof");
}

static bool has_shown_mark(const struct graph *graph, uint32_t index)
{
    const struct graph_row *row = &graph->rows[index];
    bool has_figures = graph_row_all_calls(row) || row->self > 0 || graph_row_total(row) > 0;
    return graph_function(graph, index)->may_be_incomplete &&
           (row->shown || graph_row_passes(row, FILTER_FLAT)) &&
           (has_figures || graph->options->selection.unused);
}

static void describe_marks(const struct graph *graph, GPtrArray *lines)
{
    g_autofree bool *is_named = g_new0(bool, graph->profile->module_count);
    g_autoptr(GString) names = g_string_new(NULL);
    uint32_t count = 0, in_libraries = 0, library_count = 0;
    for (uint32_t i = 0; i < graph->row_count; i++) {
        if (!has_shown_mark(graph, i))
            continue;
        count++;
        const struct module *module = graph_row_module(graph, i);
        if (!could_be_counted(module))
            continue;
        in_libraries++;
        if (!is_named[module->index])
            g_string_append_printf(names, "%s%.*s", library_count++ ? "," : "",
                                   (int)strcspn(module->name, "."), module->name);
        is_named[module->index] = true;
    }
    if (count > 0)
        gmon_notice(lines,
                    "%" PRIu32 " count%s marked" INCOMPLETE_MARK
                    ": some calls may be missing, or have the wrong caller",
                    count, count == 1 ? " is" : "s are");
    if (in_libraries > 0)
        gmon_notice(lines,
                    "%" PRIu32 " of them %s in %s whose own calls were not counted; record with "
                    "--calls=%s",
                    in_libraries, in_libraries == 1 ? "is" : "are",
                    library_count == 1 ? "a library" : "libraries",
                    library_count > MOST_LIBRARIES_NAMED ? "all" : names->str);
}

static void describe_losses(const struct gmon_run *run, GPtrArray *lines)
{
    if (run->lost_calls)
        gmon_notice(lines, "%" PRIu64 " call%s lost for lack of memory, so some counts are too low",
                    run->lost_calls, plural(run->lost_calls));
    if (run->lost_samples)
        gmon_notice(lines, "%" PRIu64 " sample%s lost", run->lost_samples,
                    plural(run->lost_samples));
}

/* Samples time firmware's output, so a short one, or one with interrupts off, has no time. */
static void describe_output(const struct gmon_run *run, GPtrArray *lines)
{
    double seconds = (double)run->output_ns / 1e9;
    double at_usual_rate = (double)run->output_characters / CHARACTERS_A_SECOND;
    if (seconds > 0)
        gmon_notice(lines, "output took %.*f s, for %" PRIu64 " characters", decimals(seconds),
                    seconds, run->output_characters);
    else if (run->output_characters > 0)
        gmon_notice(lines,
                    "output was %" PRIu64
                    " characters, which no sample timed; at 115,200 baud they "
                    "take %.*f s",
                    run->output_characters, decimals(at_usual_rate), at_usual_rate);
    if (run->buffer_needed > 0)
        gmon_notice(lines, "a buffer of %" PRIu64 " bytes would have %s", run->buffer_needed,
                    run->lost_calls ? "lost nothing" : "needed no output before the dump");
}

static void describe_state(const struct gmon_profile *profile,
                           const struct summary_options *options, GPtrArray *lines)
{
    const struct {
        bool applies;
        const char *text;
    } states[] = {
        {profile->run.timer_fallback, "perf events were refused, so ARCPROF_HZ was not reached"},
        {profile->run.events_refused,
         "to sample the processes that the runtime cannot enter, " ALLOW_PERF_EVENTS},
        {profile->run.drained,
         "some calls were sent to the transport and are not in this dump, so "
         "some counts are too low; name the run's log with it, if there is one"},
        {profile->run.spilled,
         "the live file could not grow, so later calls and samples are missing from it"},
        {profile->run.unfinished && !options->is_watching,
         "the profile is live: the program is still running, or ended without a normal exit"},
        {profile->partial, "the profile is partial: a file was cut short or damaged"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++)
        if (states[i].applies)
            gmon_notice(lines, "%s", states[i].text);
}

static char *how_to_see_waits(const struct summary_options *options)
{
    if (options->place == SUMMARY_IN_PAGE)
        return g_strdup("choose Wall, above");
    return g_strjoin(" ", options->place == SUMMARY_IN_TOP ? "arcprof top --tree" : "arcprof",
                     "--time=wall --thread=main", options->operands, NULL);
}

GPtrArray *report_summary(const struct graph *graph, const struct summary_options *options)
{
    const struct gmon_profile *source = graph->profile->source;
    GPtrArray *lines = gmon_notices_new();
    describe_time(graph, lines);
    describe_precision(graph, lines);
    g_autofree char *way_to_waits = how_to_see_waits(options);
    summarize_waits(graph, way_to_waits, lines);
    describe_losses(&source->run, lines);
    if (options->place != SUMMARY_IN_TOP)
        describe_marks(graph, lines);
    describe_output(&source->run, lines);
    describe_gaps(graph, options, lines);
    if (gmon_profile_is_firmware(source))
        summarize_firmware_stacks(graph, lines);
    describe_sandboxes(graph, lines);
    describe_state(source, options, lines);
    return lines;
}
