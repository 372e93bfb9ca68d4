#include "analyzer/report/wait_summary.h"

#include "analyzer/graph/select/thread_groups.h"
#include "analyzer/resolve/marks.h"

#include <inttypes.h>

/* A report of CPU time mentions waiting if it took this share of the main thread's time, and at
 * least these seconds. */
#define MOSTLY 0.5
#define SECONDS_WORTH_TELLING 0.1
#define MOST_GROUPS_LISTED 6

/* The time of the executable's main threads. */
struct main_time {
    double blocked, whole;
    bool is_one_thread;
};

static struct main_time find_main_time(const struct graph *graph)
{
    const struct gmon_profile *source = graph->profile->source;
    if (!profile_has_waits(source))
        return (struct main_time){unwatched_wait_seconds(graph->selection),
                                  (double)source->run.elapsed_ns / 1e9, true};
    g_autoptr(GArray) groups = find_waiting_groups(graph->selection);
    const struct thread_group *first = (const void *)groups->data;
    if (groups->len == 0 || !thread_group_is_main(first))
        return (struct main_time){0};
    return (struct main_time){first->blocked, first->running + first->blocked + first->ready,
                              first->thread_count <= 1};
}

bool run_mostly_waited(const struct graph *graph)
{
    struct main_time time = find_main_time(graph);
    double idle = time.blocked - other_threads_busy_seconds(graph->profile);
    return idle >= SECONDS_WORTH_TELLING && idle > time.whole * MOSTLY;
}

static void suggest_wall_time(const struct graph *graph, const char *way_to_waits, GPtrArray *lines)
{
    struct main_time time = find_main_time(graph);
    double percent = 100 * time.blocked / time.whole;
    if (!profile_has_waits(graph->profile->source))
        gmon_notice(lines,
                    "the main thread waited for %.2f s, %.0f%% of the run; to see where, run the "
                    "program under 'arcprof record'",
                    time.blocked, percent);
    else
        gmon_notice(lines,
                    "the main thread%s waited for %.2f s, %.0f%% of %s time; to see where: %s",
                    time.is_one_thread ? "" : "s", time.blocked, percent,
                    time.is_one_thread ? "its" : "their", way_to_waits);
}

static bool has_several_programs(const struct resolved_profile *profile)
{
    for (uint32_t i = 1; i < profile->thread_count; i++)
        if (profile->threads[i].recorded->program != profile->threads[0].recorded->program)
            return true;
    return false;
}

/* A group is called what --thread takes for it: its start function, or else its name. */
static void describe_group(const struct resolved_profile *profile, const struct thread_group *group,
                           bool names_program, GPtrArray *lines)
{
    const struct thread *first = group->first;
    GString *line = g_string_new(group->thread_count > 1 ? "threads " : "thread ");
    if (first->function)
        g_string_append(line, first->function);
    else
        g_string_append_printf(line, "\"%s\"", first->recorded->name);
    if (group->thread_count > 1)
        g_string_append_printf(line, " (%" PRIu64 ")", group->thread_count);
    if (names_program)
        g_string_append_printf(line, " of %s",
                               resolved_module_name(profile, first->recorded->program));
    struct wait_site site = thread_group_longest_wait(profile, group);
    g_string_append_printf(line, " waited for %.2f s, %.0f%% of the time; the most is %.2f s of %s",
                           group->blocked, 100 * thread_group_blocked_share(group), site.seconds,
                           mark_name(site.kind));
    if (site.function)
        g_string_append_printf(line, " in %s", site.function);
    g_ptr_array_add(lines, g_string_free(line, false));
}

static void describe_groups(const struct graph *graph, GPtrArray *lines)
{
    const struct resolved_profile *profile = graph->profile;
    g_autoptr(GArray) groups = find_waiting_groups(graph->selection);
    bool names_programs = has_several_programs(profile);
    for (guint i = 0; i < MIN(groups->len, MOST_GROUPS_LISTED); i++)
        describe_group(profile, &g_array_index(groups, struct thread_group, i), names_programs,
                       lines);
    if (groups->len > 1)
        gmon_notice(lines, "the report adds up all threads, idle ones included; --thread=NAME "
                           "selects some, and --by=thread lists them");
}

static void describe_missing_stacks(const struct graph *graph, GPtrArray *lines)
{
    const double *values = graph->selection->totals.wait_values;
    if (values[ARCPROF_MARK_WAIT_HIDDEN] > 0)
        gmon_notice(lines,
                    "%.2f s of waiting has no stacks: the kernel hides those of a process that "
                    "belongs to another user, has changed its user or is not dumpable; record as "
                    "root to see them",
                    values[ARCPROF_MARK_WAIT_HIDDEN] * graph->metric.period);
    if (values[ARCPROF_MARK_WAIT_UNTRACED] > 0)
        gmon_notice(lines,
                    "%.2f s of waiting has no stacks: a security module such as Yama hides them; "
                    "allow them with 'sudo sysctl kernel.yama.ptrace_scope=0', or record as root",
                    values[ARCPROF_MARK_WAIT_UNTRACED] * graph->metric.period);
    const struct gmon_run *run = &graph->profile->source->run;
    if (run->watched_ns < run->elapsed_ns)
        gmon_notice(lines,
                    "only %.2f s of the elapsed time has its waits, since not every run was made "
                    "with 'arcprof record'",
                    (double)run->watched_ns / 1e9);
}

void summarize_waits(const struct graph *graph, const char *way_to_waits, GPtrArray *lines)
{
    if (graph->metric.has_waits) {
        describe_groups(graph, lines);
        describe_missing_stacks(graph, lines);
    } else if (run_mostly_waited(graph)) {
        suggest_wall_time(graph, way_to_waits, lines);
    }
}
