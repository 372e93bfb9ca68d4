/* Measures the CPU time of the recorder's descendants from outside, and finds out which programs
 * they run. This is how time is accounted for in processes that the runtime cannot sample.
 *
 * The monitor polls the process tree through /proc. It therefore misses the end of most processes,
 * and the whole of many short ones. Only the recorder's own children are measured to their end. */
#ifndef ANALYZER_RECORD_MONITOR_H
#define ANALYZER_RECORD_MONITOR_H

#include "analyzer/record/obstacle.h"

/* A program that a process was seen to run. */
struct record_program {
    char *path;
    bool is_guess; /* the kernel did not give the path, so it was found from the process's name */
    enum arcprof_mark obstacle;
    uint64_t cpu_ns; /* measured while the process ran this program */
};

struct record_process {
    pid_t pid;
    struct procfs_ids ids;
    struct procfs_stat stat; /* the latest */
    GArray *programs;        /* struct record_program, in the order of exec; never empty */
    uint64_t cpu_ns;         /* measured, for all of its programs */
    uint64_t skipped_ns;     /* what it had used before the recording began */
    /* An estimate of the CPU time that it used after the last poll. For a process that was seen
     * only once, it also stands for the similar processes that no poll saw. */
    uint64_t missed_ns;
    double load;       /* the CPUs that it is expected to use until the next poll, on average */
    unsigned readings; /* how often it was measured */
    bool was_reaped;   /* by the recorder, so `cpu_ns` is final */
};

#define RECORD_PROGRAM(process, i) (&g_array_index((process)->programs, struct record_program, i))

struct record_monitor {
    GPtrArray *processes;  /* every struct record_process that was seen */
    GHashTable *alive;     /* from a pid to one of `processes` */
    GHashTable *postponed; /* the pids of new processes that the last poll found in exec */
    struct record_examiner examiner;
    const char *command; /* borrowed: the path of the recorded command */
    bool can_poll;
    uint64_t skipped_ns; /* what all processes had used before the recording began */
    /* Times on the monotonic clock. */
    gint64 start_us, last_poll_us, next_poll_us, last_obstacle_us;
    uint64_t last_cost_ns; /* the CPU time that the last poll took */
};

/* The monitor borrows the three paths. `runtime` and `folder` are as for record_environment(). All
 * three are NULL if there is no command; it then follows the processes that it is given, in place
 * of the recorder's children, and finds no obstacles. */
void record_monitor_init(struct record_monitor *monitor, const char *command, const char *runtime,
                         const char *folder);
/* Also accepts a monitor that is all zeros. */
void record_monitor_clear(struct record_monitor *monitor);

/* Follows a process that is not the recorder's child, and its descendants. */
void record_monitor_add(struct record_monitor *monitor, pid_t pid);

/* For processes that are running already: leaves out the time that they have used so far. */
void record_monitor_skip_past(struct record_monitor *monitor);

/* Measures every descendant, and sets `next_poll_us` to the time for the next call. */
void record_monitor_poll(struct record_monitor *monitor);

/* Takes the last measurement of a child that has ended. Call it just before reaping the child. */
void record_monitor_child_ended(struct record_monitor *monitor, pid_t child);

/* Polls for the last time, and returns the CPU time of all descendants by the kernel's account. */
uint64_t record_monitor_finish(struct record_monitor *monitor);

#endif
