/* Runs the recorded command so that it behaves as if it had been started directly.
 *
 * `record` is two processes. The relay is the one that the user started; it only passes signals on
 * and returns the exit status. Its child, the recorder, starts the command and writes the profile.
 * The recorder leaves the session, so the profile is written even if the relay, or its whole
 * process group, is killed. */
#ifndef ANALYZER_RECORD_JOB_H
#define ANALYZER_RECORD_JOB_H

#include "analyzer/record/monitor.h"

#include <signal.h>

/* Start with all fields zero. */
struct record_job {
    pid_t relay, command;
    int wait_status;         /* of the command, as waitpid() gives it */
    int exec_error;          /* the errno with which the command could not be executed, or 0 */
    gint64 command_ended_us; /* on the monotonic clock; 0 while the command runs */
    bool asked_to_end;       /* the relay has received SIGINT, SIGTERM, SIGHUP or SIGQUIT */
    bool reported_background;
    /* The relay's original signal settings, which the command inherits. */
    sigset_t mask;
    struct sigaction on_child;
};

/* Creates the recorder. Returns 0 in the recorder, its pid in the relay, or -1 with an error. */
pid_t record_job_fork(struct record_job *job, GError **error);

/* In the relay: passes signals on until the recorder ends, and stores its wait status. */
void record_job_relay(struct record_job *job, pid_t recorder);

/* In the recorder: starts the command. If it cannot be executed, `exec_error` is set too. */
bool record_job_start(struct record_job *job, char **command, char **environment, GError **error);

/* Sets `exec_error` to `number`, and `error` to a message about `command`. Returns false. */
bool record_job_fail_exec(struct record_job *job, const char *command, int number, GError **error);

enum record_job_state {
    RECORD_JOB_RUNNING,    /* the deadline has come */
    RECORD_JOB_ENDED,      /* every process has ended */
    RECORD_JOB_BACKGROUND, /* the command ended a second ago, but others run on; returned once */
    RECORD_JOB_ABANDONED,  /* others run on, and the user has asked not to wait for them */
};

/* In the recorder: waits for the command and for every process that it started, but no longer than
 * until `deadline_us` on the monotonic clock. `monitor`, unless it is NULL, is shown each child
 * before it is reaped. Call it again after RECORD_JOB_RUNNING and RECORD_JOB_BACKGROUND. */
enum record_job_state record_job_wait(struct record_job *job, struct record_monitor *monitor,
                                      gint64 deadline_us);

#endif
