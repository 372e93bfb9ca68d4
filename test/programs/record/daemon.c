/* Takes the steps that its arguments name, as a server does when it starts:
 *
 *   serve   calls serve() 2,000 times, from 200 threads that are all alive at once
 *   user    becomes the user nobody
 *   chroot  makes the folder "jail" its root
 *   fork    goes on in a child, and waits for it
 *   dump    writes the profile so far
 *   exec    takes the remaining steps in a new program
 *   kill    ends by SIGKILL */
#define _GNU_SOURCE
#include "test/cases/spin.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 200, CALLS_PER_THREAD = 10, NOBODY = 65534 };

__attribute__((weak)) int arcprof_dump(void);

static pthread_barrier_t all_started;
static volatile long requests;

KEEP void serve(void)
{
    requests++;
}

KEEP void *worker(void *unused)
{
    pthread_barrier_wait(&all_started);
    for (int i = 0; i < CALLS_PER_THREAD; i++)
        serve();
    return unused;
}

static int run_pool(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&all_started, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, worker, NULL) != 0)
            return -1;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return pthread_barrier_destroy(&all_started);
}

static int continue_in_child(void)
{
    pid_t child = fork();
    int status;
    if (child > 0)
        exit(waitpid(child, &status, 0) != child || status != 0);
    return child;
}

/* Returns 0 on success. */
static int take_step(char **step, char *program)
{
    if (strcmp(*step, "serve") == 0)
        return run_pool();
    if (strcmp(*step, "user") == 0)
        return setgid(NOBODY) || setuid(NOBODY);
    if (strcmp(*step, "chroot") == 0)
        return chroot("jail") || chdir("/");
    if (strcmp(*step, "fork") == 0)
        return continue_in_child();
    if (strcmp(*step, "dump") == 0)
        return !arcprof_dump || arcprof_dump();
    if (strcmp(*step, "kill") == 0)
        return raise(SIGKILL);
    *step = program;
    return execv(program, step);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (take_step(&argv[i], argv[0]) != 0) {
            perror(argv[i]);
            return 1;
        }
    }
    return 0;
}
