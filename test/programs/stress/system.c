/* Loads that make and end threads, processes, libraries and descriptors. */
#include "stress.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern const char *plugin_path;

static void *live_briefly(void *argument)
{
    unsigned seed = (unsigned)(uintptr_t)argument;
    void *result = (void *)(uintptr_t)compute(seed);
    if (seed % 3 == 0)
        pthread_exit(result);
    if (seed % 3 == 1)
        pause(); /* until it is cancelled */
    return result;
}

unsigned churn_threads(unsigned seed)
{
    for (int i = 0; i < 8; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, live_briefly, (void *)(uintptr_t)seed) != 0)
            abort();
        if (seed % 3 == 1)
            pthread_cancel(thread);
        void *result;
        pthread_join(thread, &result);
        seed = seed * 5 + (unsigned)(uintptr_t)result;
    }
    return seed;
}

static void end_child(unsigned seed, char *const *command)
{
    int status = (int)(compute(compute(seed)) % 100);
    if (seed % 4 == 0)
        raise(SIGKILL);
    if (seed % 4 == 1)
        execv(command[0], command);
    _exit(status);
}

unsigned storm_forks(unsigned seed)
{
    char *const command[] = {"/bin/false", NULL};
    for (int i = 0; i < 4; i++) {
        pid_t child = -1;
        if (seed % 7 == 0)
            posix_spawn(&child, command[0], NULL, NULL, command, environ);
        else if ((child = seed % 7 == 1 ? _Fork() : fork()) == 0)
            end_child(seed, command);
        int status;
        if (child < 0 || waitpid(child, &status, 0) != child)
            abort();
        seed = compute(seed + (unsigned)status);
    }
    return seed;
}

unsigned load_plugin(unsigned seed)
{
    for (int i = 0; i < 4; i++) {
        void *plugin = dlopen(plugin_path, RTLD_NOW);
        if (!plugin)
            abort();
        seed = ((load *)dlsym(plugin, "plugin_load"))(seed);
        dlclose(plugin);
    }
    return seed;
}

/* The profiler must not take the lowest numbers, nor touch a number that has been used again. */
unsigned close_descriptors(unsigned seed)
{
    closefrom(3);
    int ends[2];
    if (pipe2(ends, O_NONBLOCK) != 0)
        abort();
    for (int fd = ends[1] + 1; fd < 1024; fd++)
        dup2(ends[1], fd);
    seed = churn_threads(compute(seed));
    for (int fd = 0; fd < 1024; fd++)
        seed = seed * 3 + (fcntl(fd, F_GETFD) == 0);
    char byte;
    seed += (unsigned)(ends[0] + read(ends[0], &byte, 1));
    closefrom(3);
    /* An ordinary exit, which no other thread can be holding a lock against. */
    pid_t child = fork();
    if (child == 0)
        exit((int)(compute(seed) % 100));
    int status;
    waitpid(child, &status, 0);
    return seed + (unsigned)status;
}

/* A sample that interrupts a wait would change the result. */
unsigned sleep_briefly(unsigned seed)
{
    const struct timespec moment = {.tv_nsec = 20000};
    for (int i = 0; i < 4; i++) {
        seed = compute(seed + (unsigned)nanosleep(&moment, NULL));
        seed = compute(seed + (unsigned)ppoll(NULL, 0, &moment, NULL));
    }
    return seed;
}
