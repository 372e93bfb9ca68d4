/* Waits in one way after another, each in a function of its own, and prints the seconds for which
 * each function was blocked and the seconds of the whole. The argument is the number of rounds. */
#include "test/cases/spin.h"

#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t taken;
static int ready, ends[2];

static void rest(long ms)
{
    if (nanosleep(&(struct timespec){0, ms * 1000000}, NULL) != 0)
        abort();
}

static void *helper(void *unused)
{
    pthread_mutex_lock(&lock);
    pthread_barrier_wait(&taken);
    rest(150);
    pthread_mutex_unlock(&lock);
    rest(60);
    pthread_mutex_lock(&lock);
    ready = 1;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    rest(110);
    return write(ends[1], "", 1) == 1 ? unused : NULL;
}

KEEP void on_mutex(void)
{
    pthread_mutex_lock(&lock);
    NO_TAIL_CALL();
}

KEEP void on_condition(void)
{
    while (!ready)
        pthread_cond_wait(&changed, &lock);
    ready = 0;
    pthread_mutex_unlock(&lock);
}

KEEP void on_pipe(void)
{
    if (read(ends[0], &(char){0}, 1) != 1)
        abort();
}

KEEP void on_poll(void)
{
    if (poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 40) != 0)
        abort();
}

KEEP void on_sleep(void)
{
    rest(90);
}

KEEP void on_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        rest(70);
        _exit(0);
    }
    if (waitpid(child, NULL, 0) != child)
        abort();
}

KEEP void compute(void)
{
    SPIN_MS(30);
}

static double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A clock that stands still while the thread has a CPU, or is in the queue for one. */
static double blocked_seconds(void)
{
    char line[99] = "", *next = line;
    FILE *counts = fopen("/proc/thread-self/schedstat", "r");
    if (!counts || !fgets(line, sizeof line, counts))
        abort();
    fclose(counts);
    strtod(next, &next);
    return seconds_of(CLOCK_MONOTONIC) - seconds_of(CLOCK_THREAD_CPUTIME_ID) -
           strtod(next, NULL) / 1e9;
}

#define TIME(function)                                                                             \
    do {                                                                                           \
        double before = blocked_seconds();                                                         \
        function();                                                                                \
        printf(#function " %f\n", blocked_seconds() - before);                                     \
    } while (0)

int main(int argc, char **argv)
{
    double start = seconds_of(CLOCK_MONOTONIC);
    pthread_barrier_init(&taken, NULL, 2);
    if (argc != 2 || pipe(ends) != 0)
        return 2;
    for (long round = strtol(argv[1], NULL, 10); round > 0; round--) {
        pthread_t thread;
        pthread_create(&thread, NULL, helper, NULL);
        pthread_barrier_wait(&taken);
        TIME(on_mutex);
        TIME(on_condition);
        TIME(on_pipe);
        pthread_join(thread, NULL);
        TIME(on_poll);
        TIME(on_sleep);
        TIME(on_child);
        compute();
    }
    printf("all %f\n", seconds_of(CLOCK_MONOTONIC) - start);
    return 0;
}
