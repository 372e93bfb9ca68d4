#include "analyzer/cli/record/job.h"

#include "analyzer/cli/cli.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127, SIGNALLED = 128 };

/* All but job control, which has to stop the relay together with the command. */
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
    pid_t keeper = fork();
    if (keeper < 0)
        gmon_fail_errno(error, "record", "cannot start a process");
    return keeper;
}

/* A terminal signals the whole foreground group, except that a hang-up goes to the leader of the
 * session alone. */
static bool has_reached_the_command(const siginfo_t *info)
{
    if (info->si_code != SI_KERNEL)
        return false;
    if (info->si_signo == SIGHUP)
        return getsid(0) != getpid();
    return info->si_signo == SIGINT || info->si_signo == SIGQUIT || info->si_signo == SIGWINCH;
}

/* The keeper gets each signal with its sender, or with ALREADY_DELIVERED. */
#define ALREADY_DELIVERED (-1)

void record_job_relay(struct record_job *job, pid_t keeper)
{
    sigset_t awaited = awaited_signals();
    while (waitpid(keeper, &job->wait_status, WNOHANG) == 0) {
        siginfo_t info;
        if (sigwaitinfo(&awaited, &info) < 0 || info.si_signo == SIGCHLD)
            continue;
        int sender = has_reached_the_command(&info) ? ALREADY_DELIVERED : info.si_pid;
        sigqueue(keeper, info.si_signo, (union sigval){.sival_int = sender});
    }
}

int record_job_refuse(const char *command, int error)
{
    cli_say("%s: cannot run: %s", command, g_strerror(error));
    return error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE;
}

/* Collects the children that have ended. Returns whether any are left. */
static bool reap(struct record_job *job, bool *command_ended)
{
    int status;
    pid_t child;
    while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
        if (child == job->command && !*command_ended) {
            job->wait_status = status;
            *command_ended = true;
        }
    }
    return child == 0;
}

static bool asks_to_end(int number)
{
    return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}

static void wait_for_all(struct record_job *job)
{
    sigset_t awaited = awaited_signals();
    const struct timespec tick = {.tv_nsec = 100000000};
    gint64 patience_ends = G_MAXINT64;
    bool command_ended = false;
    bool told_to_end = false;
    bool explained = false;
    while ((job->still_running = reap(job, &command_ended))) {
        gint64 now = g_get_monotonic_time();
        if (command_ended)
            patience_ends = MIN(patience_ends, now + G_USEC_PER_SEC);
        if (now >= patience_ends && told_to_end)
            return;
        if (now >= patience_ends && !explained) {
            cli_say("the command has ended; waiting for the processes that it left running "
                    "(interrupt to write the profile now)");
            explained = true;
        }

        siginfo_t info;
        if (sigtimedwait(&awaited, &info, command_ended && !explained ? &tick : NULL) < 0 ||
            info.si_code != SI_QUEUE || info.si_pid != job->relay)
            continue;
        told_to_end |= asks_to_end(info.si_signo);
        /* A command that signals its own group has had the signal. */
        int sender = info.si_value.sival_int;
        if (!command_ended && sender != ALREADY_DELIVERED && sender != job->command)
            kill(job->command, info.si_signo);
    }
}

static uint64_t nanoseconds(struct timeval time)
{
    return ((uint64_t)time.tv_sec * G_USEC_PER_SEC + (uint64_t)time.tv_usec) * 1000;
}

bool record_job_run(struct record_job *job, char **command, char **environment, GError **error)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    job->command = fork();
    if (job->command < 0)
        return gmon_fail_errno(error, command[0], "cannot start a process");
    if (job->command == 0) {
        sigaction(SIGCHLD, &job->on_child, NULL);
        sigprocmask(SIG_SETMASK, &job->mask, NULL);
        execvpe(command[0], command, environment);
        _exit(record_job_refuse(command[0], errno));
    }
    setsid();
    wait_for_all(job);
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    job->cpu_ns = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
    return true;
}

int record_job_pass_status(const struct record_job *job)
{
    if (!WIFSIGNALED(job->wait_status))
        return WEXITSTATUS(job->wait_status);
    int number = WTERMSIG(job->wait_status);
    prctl(PR_SET_DUMPABLE, 0); /* our core would replace the command's */
    signal(number, SIG_DFL);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, number);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(number);
    return SIGNALLED + number;
}
