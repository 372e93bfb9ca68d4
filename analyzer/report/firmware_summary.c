#include "analyzer/report/firmware_summary.h"

#include <inttypes.h>

/* Each of these shares of the samples is too small to be worth a line. */
#define FEW_DELAYED 0.002
#define FEW_CUT 0.01

#define USE_ANOTHER_TIMER                                                                          \
    "sample from a timer that does nothing else, with arcprof_timer_start() or arcprof_dither()"
#define FILL_THE_TABLE                                                                             \
    "run 'arcprof unwind-table' on the executable after each link, and flash the result"

static const char *name_of(const struct graph *graph, uint32_t function)
{
    return function_name(graph->profile, &graph->profile->tables.functions[function]);
}

void summarize_firmware_bias(const struct graph *graph, GPtrArray *lines)
{
    const struct resolved_profile *profile = graph->profile;
    const struct sampling_bias *bias = &profile->bias;
    if (bias->called_in_step != GMON_NONE)
        gmon_notice(lines,
                    "the shares may be far off: %s is called in step with the samples, so their "
                    "interrupt drives the work; " USE_ANOTHER_TIMER,
                    name_of(graph, bias->called_in_step));
    else if (graph->selection->totals.hits.in_step > 0)
        gmon_notice(lines, "the shares may be far off: the samples keep step with the scheduler's "
                           "tick, which drives the work; " USE_ANOTHER_TIMER);
    if ((double)bias->delayed <= profile->survey.total * FEW_DELAYED)
        return;
    bool knows_where = bias->most_delayed != GMON_NONE;
    gmon_notice(
        lines,
        "%" PRIu64 " samples (%.1f%%) were delayed by masked interrupts, and are charged to "
        "the code that unmasked them%s%s; give the sampling interrupt a priority that "
        "critical sections do not mask",
        bias->delayed, 100 * (double)bias->delayed / profile->survey.total,
        knows_where ? ", above all " : "", knows_where ? name_of(graph, bias->most_delayed) : "");
}

static void describe_missing_stacks(const struct graph *graph, GPtrArray *lines)
{
    const struct resolved_profile *profile = graph->profile;
    const struct totals *totals = &graph->selection->totals;
    uint16_t flags = profile->source->run.sampling;
    if (flags & ARCPROF_RUN_TABLE_MISSING)
        gmon_notice(lines, "no stacks were walked, because the firmware's unwind table is missing "
                           "or empty; " FILL_THE_TABLE);
    if (flags & ARCPROF_RUN_TABLE_STALE)
        gmon_notice(lines, "no stacks were walked, because the firmware's unwind table is stale: "
                           "the code has changed since it was made; " FILL_THE_TABLE);
    if (flags & ARCPROF_RUN_TREE_FULL)
        gmon_notice(lines, "the tree of stacks was full, so some samples skip from an outer caller "
                           "to <cut stack>; enlarge the buffer");
    if (flags & ARCPROF_RUN_UNBOUNDED && totals->cut_value > totals->run_value * FEW_CUT)
        gmon_notice(lines, "some stacks were not walked, because their bounds were unknown; give "
                           "them to arcprof_watch_stack() or arcprof_task_switch()");
    if (!graph->measured && !profile->options.no_callers && profile->source->arcs->len > 0 &&
        totals->run_value > 0)
        gmon_notice(lines, "callers' times are estimates from call counts, and may be far off%s",
                    profile->thread_count ? "" : "; to measure them, use arcprof_init_stacks()");
}

void summarize_firmware_stacks(const struct graph *graph, GPtrArray *lines)
{
    const struct resolved_profile *profile = graph->profile;
    describe_missing_stacks(graph, lines);
    if (profile->source->run.stack_bytes > 0)
        gmon_notice(lines,
                    "the deepest sample used %" PRIu64
                    " bytes of the watched stack, the profiler's frames included",
                    profile->source->run.stack_bytes);
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        const struct thread *thread = &profile->threads[i];
        struct gmon_deepest_stack deepest = thread->recorded->deepest;
        if (graph->selection->totals.has_thread[i] && deepest.size > 0)
            gmon_notice(
                lines,
                "the deepest sample of %s used %" PRIu32 " of %" PRIu32 " bytes of stack%s%s",
                thread->unique_label, deepest.bytes, deepest.size, thread->deepest_path ? ": " : "",
                thread->deepest_path ? thread->deepest_path : "");
    }
}
