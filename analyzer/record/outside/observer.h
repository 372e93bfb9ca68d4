/* Follows a tree of processes from outside. It watches the waits of every thread, and samples the
 * CPU time of the processes that have no runtime to do that, through perf events. */
#ifndef ANALYZER_RECORD_OUTSIDE_OBSERVER_H
#define ANALYZER_RECORD_OUTSIDE_OBSERVER_H

#include "analyzer/record/outside/tasks.h"

/* True if a runtime in the process, which runs the program at `path`, records for the recorder. */
typedef bool runtime_test(void *context, pid_t pid, const char *path);

struct observer_options {
    unsigned rate; /* of perf events' samples */
    bool follows_own_children;
    runtime_test *has_runtime;
    void *context;
    GPtrArray *notices; /* borrowed; they say what the kernel refused, and how to allow it */
};

struct observer;

struct observer *observer_new(struct observer_options options);
void observer_free(struct observer *observer);

/* Arranges that the program which the next child executes is sampled from its first instruction.
 * Returns false if the kernel refuses. */
bool observer_sample_next_child(struct observer *observer);

/* Follows a process and its descendants. */
void observer_add_process(struct observer *observer, pid_t pid);

/* For processes that are running already: takes the first look, which leaves out their past. */
void observer_skip_past(struct observer *observer);

/* Does the work that is due, and returns when it should next be called, on the monotonic clock. */
gint64 observer_poll(struct observer *observer);

/* False once every process has ended. */
bool observer_has_processes(const struct observer *observer);

/* True if the process needed perf events, and the kernel refused them. */
bool observer_was_refused(const struct observer *observer, pid_t pid);

/* Takes the last look, and closes the events. The result lives as long as the observer. */
struct observations *observer_finish(struct observer *observer);

#endif
