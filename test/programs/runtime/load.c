/* Loads of one kind, in any amount. Usage: load KIND COUNT [PROGRAM | THREADS | ROUND_TRIPS] */
#include "spin.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { USUAL_DEPTH = 40 };

KEEP void job(void)
{
    NO_TAIL_CALL();
}

KEEP void *worker(void *unused)
{
    job();
    return unused;
}

/* A fixed amount of work, about 1 ms of it, at the bottom of a stack. */
KEEP void descend(int depth)
{
    unsigned state = 1;
    if (depth > 0)
        descend(depth - 1);
    for (int i = 0; depth == 0 && i < 1000000; i++) {
        state = state * 1664525U + 1013904223U;
        __asm__ volatile("" : "+r"(state));
    }
}

static int run_thread(void)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, worker, NULL) || pthread_join(thread, NULL);
}

static pthread_barrier_t all_started;

KEEP void *wait_for_the_rest(void *unused)
{
    job();
    pthread_barrier_wait(&all_started);
    return unused;
}

/* Threads that are all alive at once. */
static int run_crowd(unsigned count)
{
    enum { MOST = 100000 };
    static pthread_t threads[MOST];
    pthread_attr_t small;
    if (count > MOST || pthread_attr_init(&small) || pthread_attr_setstacksize(&small, 1 << 17) ||
        pthread_barrier_init(&all_started, NULL, count))
        return 1;
    for (unsigned i = 0; i < count; i++)
        if (pthread_create(&threads[i], &small, wait_for_the_rest, NULL))
            exit(1);
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return pthread_barrier_destroy(&all_started);
}

static int pipes[2][2];
static long round_trips;

KEEP void *bounce(void *side)
{
    int to = side != NULL;
    char byte = 0;
    for (long i = 0; i < round_trips; i++)
        if (((i > 0 || to) && read(pipes[!to][0], &byte, 1) != 1) ||
            write(pipes[to][1], &byte, 1) != 1)
            exit(1);
    return NULL;
}

/* Two threads that wake each other through pipes. */
static int run_ping_pong(long count)
{
    pthread_t thread;
    round_trips = count;
    if (pipe(pipes[0]) || pipe(pipes[1]) || pthread_create(&thread, NULL, bounce, &thread))
        return 1;
    bounce(NULL);
    return pthread_join(thread, NULL);
}

static int run_child(void (*end)(int), char *program)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        if (program)
            execl(program, program, "work", "0", (char *)NULL);
        job();
        end(program != NULL);
    }
    return waitpid(child, &status, 0) != child || status != 0;
}

int main(int argc, char **argv)
{
    int failed = argc < 3;
    for (long left = failed ? 0 : strtol(argv[2], NULL, 10); left > 0; left--) {
        if (strcmp(argv[1], "threads") == 0)
            failed |= run_thread();
        else if (strcmp(argv[1], "crowds") == 0)
            failed |= run_crowd((unsigned)strtoul(argv[3], NULL, 10));
        else if (strcmp(argv[1], "ping_pong") == 0)
            failed |= run_ping_pong(strtol(argv[3], NULL, 10));
        else if (strcmp(argv[1], "children") == 0)
            failed |= run_child(exit, NULL);
        else if (strcmp(argv[1], "sudden_children") == 0)
            failed |= run_child(_exit, NULL);
        else if (strcmp(argv[1], "programs") == 0)
            failed |= run_child(_exit, argv[3]);
        else
            descend(USUAL_DEPTH);
    }
    return failed;
}
