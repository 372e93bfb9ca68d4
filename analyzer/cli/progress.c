/* The progress line. A thread of its own draws it, so that long steps need not report their
 * progress. */
#include "analyzer/cli/cli.h"
#include "analyzer/cli/terminal.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

/* The state is global, because a process has only one terminal. */
static struct progress {
    GMutex lock;
    GCond ended;
    GThread *thread;
    char *step; /* NULL tells the thread to end */
} progress;

static gpointer draw_until_ended(gpointer unused)
{
    gint64 start = g_get_monotonic_time(), seconds = 1;
    bool drawn = false;
    g_mutex_lock(&progress.lock);
    while (progress.step) {
        if (g_cond_wait_until(&progress.ended, &progress.lock, start + seconds * G_USEC_PER_SEC))
            continue;
        /* A background job must not draw. The result is -1 if this is not our controlling
         * terminal. */
        pid_t foreground = tcgetpgrp(STDERR_FILENO);
        if (progress.step && (foreground == -1 || foreground == getpgrp())) {
            fprintf(stderr, ERASE_LINE "arcprof: %s (%d s)", progress.step, (int)seconds);
            drawn = true;
        }
        seconds = (g_get_monotonic_time() - start) / G_USEC_PER_SEC + 1;
    }
    g_mutex_unlock(&progress.lock);
    if (drawn)
        fputs(ERASE_LINE, stderr);
    return unused;
}

static void end_step(void)
{
    g_mutex_lock(&progress.lock);
    g_clear_pointer(&progress.step, g_free);
    g_cond_signal(&progress.ended);
    g_mutex_unlock(&progress.lock);
    g_thread_join(g_steal_pointer(&progress.thread));
}

static void start_step(const char *step)
{
    /* Signals are for the main thread, which cleans up half-written files. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    progress.step = g_strdup(step);
    progress.thread = g_thread_try_new("progress", draw_until_ended, NULL, NULL);
    if (!progress.thread)
        g_clear_pointer(&progress.step, g_free);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void cli_progress(const char *step)
{
    if (progress.thread)
        end_step();
    if (step && terminal_is_capable(stderr))
        start_step(step);
}
