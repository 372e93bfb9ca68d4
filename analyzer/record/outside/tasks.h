/* The processes and threads that the recorder is following from outside. */
#ifndef ANALYZER_RECORD_OUTSIDE_TASKS_H
#define ANALYZER_RECORD_OUTSIDE_TASKS_H

#include "analyzer/record/outside/thread_start.h"
#include "analyzer/record/outside/wait_account.h"
#include "analyzer/record/procfs.h"

/* Who samples the CPU time of a process. */
enum sampled_by { SAMPLED_BY_UNKNOWN, SAMPLED_BY_RUNTIME, SAMPLED_BY_EVENTS, SAMPLED_BY_NOBODY };

struct watched_process {
    pid_t pid, inner_pid;
    GPtrArray *threads; /* struct watched_thread, which it owns */
    uint32_t threads_seen;
    struct address_space space;

    /* These describe the program that it is running. */
    const struct mapped_file *program; /* NULL if that is not known */
    const char *program_name;          /* the kernel's path for it, interned; or NULL */
    enum sampled_by sampled_by;
    unsigned polls;

    bool has_ended;
    bool may_have_grown; /* it has run since its threads and children were last listed */
    gint64 next_sandbox_check_us;
};

struct watched_thread {
    pid_t tid, inner_tid;
    struct watched_process *process;
    uint32_t number;
    uint32_t observed; /* its index in the observations; GMON_NONE until it is needed */
    char name[PROCFS_NAME_SIZE];
    struct start_vote start_vote;
    bool has_ended;
    bool may_have_forked; /* it has run since its children were last listed */

    struct wait_account account;
    int64_t blocked_since_ns;
    uint64_t looks, active_looks; /* all, and those that did not find it still asleep */
    int counts_file, system_call_file;

    bool has_events;
    pid_t event_owner; /* the thread on which the events that sample it were opened; or 0 */
    /* For a thread whose time in the kernel may not be sampled: its CPU time less its samples, as
     * of the last look, and its samples since. */
    int64_t kernel_ns, recent_samples_ns;
};

struct tasks {
    struct observations observations;
    GPtrArray *processes; /* struct watched_process, which it owns */
    GHashTable *by_pid, *by_tid;
    struct stack *stack; /* scratch space */
};

/* The struct must not move afterwards. */
void tasks_init(struct tasks *tasks);
void tasks_clear(struct tasks *tasks);

static inline struct watched_process *tasks_find_process(const struct tasks *tasks, pid_t pid)
{
    return g_hash_table_lookup(tasks->by_pid, GINT_TO_POINTER(pid));
}

static inline struct watched_thread *tasks_find_thread(const struct tasks *tasks, pid_t tid)
{
    return g_hash_table_lookup(tasks->by_tid, GINT_TO_POINTER(tid));
}

/* Each returns the one that is already there, or else adds it. A new process has its main thread.
 */
struct watched_process *tasks_process(struct tasks *tasks, pid_t pid);
struct watched_thread *tasks_thread(struct tasks *tasks, struct watched_process *process,
                                    pid_t tid);

/* Flushes the accounts of those that have ended, and frees them. A main thread stays until the
 * whole process has ended, as it does in /proc. */
void tasks_remove_ended(struct tasks *tasks);

/* Ends what is recorded for the process's earlier program. Either argument may be NULL. */
void tasks_change_program(struct tasks *tasks, struct watched_process *process,
                          const struct mapped_file *program, const char *name);

void tasks_name_thread(struct tasks *tasks, struct watched_thread *thread, const char *name);
void tasks_read_name(struct tasks *tasks, struct watched_thread *thread);

/* The thread's index in the observations. `stack` is one of its own, or NULL. */
uint32_t tasks_observed_thread(struct tasks *tasks, struct watched_thread *thread,
                               const struct stack *stack);

#endif
