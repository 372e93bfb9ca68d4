/* Runs the recorded command, so that it behaves as if it had been started directly.
 *
 * `record` is two processes. The one that the user started only relays signals and the exit status.
 * Its child, the keeper, starts the command and writes the profile. The keeper leaves the session,
 * so the profile is written even if the first process, or its whole process group, is killed. */
#ifndef ANALYZER_CLI_RECORD_JOB_H
#define ANALYZER_CLI_RECORD_JOB_H

#include "gmon/base/error.h"

#include <signal.h>

struct record_job {
    pid_t relay, command;
    int wait_status;
    uint64_t cpu_ns;    /* of the processes that have ended */
    bool still_running; /* the wait for background processes was given up */
    /* What the command inherits. */
    sigset_t mask;
    struct sigaction on_child;
};

/* As fork(): 0 in the keeper, its pid in the relay, or -1 with an error. */
pid_t record_job_fork(struct record_job *job, GError **error);

/* In the relay: passes signals on until the keeper ends, and takes over its wait status. */
void record_job_relay(struct record_job *job, pid_t keeper);

/* In the keeper: runs the command, and waits for it and for every process that it started. */
bool record_job_run(struct record_job *job, char **command, char **environment, GError **error);

/* Returns the exit status, or ends this process by the signal that ended the command. */
int record_job_pass_status(const struct record_job *job);

/* Says why `command` cannot be run, and returns the status that a shell gives then. */
int record_job_refuse(const char *command, int error);

#endif
