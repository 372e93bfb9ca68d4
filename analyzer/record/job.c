#include "analyzer/record/job.h"

#include "analyzer/record/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The relay queues each signal to the recorder with the sender's pid as its value, or with this if
 * the command has received the signal too. */
#define ALREADY_DELIVERED (-1)

/* How long background processes may outlive the command before the user is told. */
#define GRACE_US G_USEC_PER_SEC

/* Every signal but those of job control, which must stop the relay together with the command. */
static sigset_t awaited_signals(void)
{
    sigset_t set;
    sigfillset(&set);
    sigdelset(&set, SIGTSTP);
    sigdelset(&set, SIGTTIN);
    sigdelset(&set, SIGTTOU);
    sigdelset(&set, SIGCONT);
    return set;
}

pid_t record_job_fork(struct record_job *job, GError **error)
{
    sigset_t awaited = awaited_signals();
    sigprocmask(SIG_BLOCK, &awaited, &job->mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &job->on_child);
    job->relay = getpid();
    pid_t recorder = fork();
    if (recorder < 0)
        gmon_fail_errno(error, "record", "cannot start a process");
    return recorder;
}

/* A terminal sends its signals to the whole foreground process group, which includes the command.
 * The exception is a hang-up, which goes only to the leader of the session. */
static bool has_reached_the_command(const siginfo_t *info)
{
    if (info->si_code != SI_KERNEL)
        return false;
    if (info->si_signo == SIGHUP)
        return getsid(0) != getpid();
    return info->si_signo == SIGINT || info->si_signo == SIGQUIT || info->si_signo == SIGWINCH;
}

void record_job_relay(struct record_job *job, pid_t recorder)
{
    sigset_t awaited = awaited_signals();
    while (waitpid(recorder, &job->wait_status, WNOHANG) == 0) {
        siginfo_t info;
        if (sigwaitinfo(&awaited, &info) < 0 || info.si_signo == SIGCHLD)
            continue;
        int sender = has_reached_the_command(&info) ? ALREADY_DELIVERED : info.si_pid;
        sigqueue(recorder, info.si_signo, (union sigval){.sival_int = sender});
    }
}

bool record_job_fail_exec(struct record_job *job, const char *command, int number, GError **error)
{
    job->exec_error = errno = number;
    return gmon_fail_errno(error, command, "cannot run");
}

/* Runs in the forked child and does not return. If exec fails, the child sends the errno through
 * `error_pipe` and ends without running the recorder's exit handlers. */
static void execute(const struct record_job *job, char **command, char **environment,
                    int error_pipe)
{
    sigaction(SIGCHLD, &job->on_child, NULL);
    sigprocmask(SIG_SETMASK, &job->mask, NULL);
    execvpe(command[0], command, environment);
    int number = errno;
    while (write(error_pipe, &number, sizeof number) < 0 && errno == EINTR)
        continue;
    raise(SIGKILL);
}

bool record_job_start(struct record_job *job, char **command, char **environment, GError **error)
{
    /* Orphans become our children, so that we can wait for them and count their time. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return gmon_fail_errno(error, command[0], "cannot start a process");
    job->command = fork();
    if (job->command == 0)
        execute(job, command, environment, ends[1]);
    bool started = job->command > 0 || gmon_fail_errno(error, command[0], "cannot start a process");
    setsid();
    close(ends[1]);
    int number;
    if (read(ends[0], &number, sizeof number) == sizeof number) {
        waitpid(job->command, NULL, 0);
        started = record_job_fail_exec(job, command[0], number, error);
    }
    close(ends[0]);
    return started;
}

/* Reaps the children that have ended. Returns whether any child is still running. */
static bool reap(struct record_job *job, struct record_monitor *monitor)
{
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0)
            return false;
        if (ended.si_pid == 0)
            return true;
        if (monitor)
            record_monitor_child_ended(monitor, ended.si_pid);
        int status;
        if (waitpid(ended.si_pid, &status, 0) == job->command && !job->command_ended_us) {
            job->wait_status = status;
            job->command_ended_us = g_get_monotonic_time();
        }
    }
}

static bool asks_to_end(int number)
{
    return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}

/* Sleeps until a signal arrives or `timeout_us` has passed. A signal from the relay is passed on to
 * the command. */
static void await_signal(struct record_job *job, gint64 timeout_us)
{
    sigset_t awaited = awaited_signals();
    struct timespec timeout = timespec_of_us(timeout_us);
    siginfo_t info;
    if (sigtimedwait(&awaited, &info, &timeout) < 0 || info.si_code != SI_QUEUE ||
        info.si_pid != job->relay)
        return;
    job->asked_to_end |= asks_to_end(info.si_signo);
    /* If the command sent the signal, it sent it to its whole process group, itself included. */
    int sender = info.si_value.sival_int;
    if (!job->command_ended_us && sender != ALREADY_DELIVERED && sender != job->command)
        kill(job->command, info.si_signo);
}

enum record_job_state record_job_wait(struct record_job *job, struct record_monitor *monitor,
                                      gint64 deadline_us)
{
    while (reap(job, monitor)) {
        gint64 now = g_get_monotonic_time();
        bool overdue = job->command_ended_us && now >= job->command_ended_us + GRACE_US;
        if (overdue && job->asked_to_end)
            return RECORD_JOB_ABANDONED;
        if (overdue && !job->reported_background) {
            job->reported_background = true;
            return RECORD_JOB_BACKGROUND;
        }
        if (now >= deadline_us)
            return RECORD_JOB_RUNNING;
        await_signal(job, MIN(deadline_us - now, GRACE_US));
    }
    return RECORD_JOB_ENDED;
}
