/* Sorts the selected threads into groups that do the same job, such as the workers of a pool, so
 * that many idle threads do not hide the waits of a busy one. */
#ifndef ANALYZER_GRAPH_SELECT_THREAD_GROUPS_H
#define ANALYZER_GRAPH_SELECT_THREAD_GROUPS_H

#include "analyzer/graph/select/selection.h"
#include "analyzer/resolve/wait_site.h"

/* Threads of one program with one start function, whose names differ only in their digits. The
 * main threads of a program are one group, whatever their names. */
struct thread_group {
    const struct thread *first;
    GArray *members; /* uint32_t: indexes of the profile's threads */
    uint64_t thread_count;
    double running, blocked, ready; /* as in struct thread */
};

/* Returns a new array of the groups that were ever blocked. The executable's main threads come
 * first, and the others follow by their CPU time. */
GArray *find_waiting_groups(const struct selection *selection);

/* True if the group is that of the executable's main threads. */
static inline bool thread_group_is_main(const struct thread_group *group)
{
    return group->first->recorded->is_main && group->first->recorded->program == GMON_EXECUTABLE;
}

/* The part of the group's wall time in which it was blocked. */
static inline double thread_group_blocked_share(const struct thread_group *group)
{
    return group->blocked / (group->running + group->blocked + group->ready);
}

struct wait_site thread_group_longest_wait(const struct resolved_profile *profile,
                                           const struct thread_group *group);

/* For a run of one process whose waits nobody watched: the seconds that its main thread spent off
 * the CPU. Returns 0 if that cannot be told, or the thread is not selected. */
double unwatched_wait_seconds(const struct selection *selection);

/* The seconds for which the threads other than the executable's main ones ran, or were ready to. */
double other_threads_busy_seconds(const struct resolved_profile *profile);

#endif
