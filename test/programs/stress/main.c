/* stress SEED ROUNDS PLUGIN: runs random loads, several at once, and prints their checksums. */
#include "stress.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define AT_ONCE 3

const char *plugin_path;

static load *loads[] = {storm_forks,   throw_exceptions,      jump,       switch_coroutines,
                        churn_threads, recurse_on_tiny_stack, load_plugin};

__attribute__((noinline)) static unsigned mix(unsigned state)
{
    for (int i = 0; i < 40; i++)
        state = (state ^ state >> 15) * 2654435761U + 1;
    return state;
}

__attribute__((noinline)) unsigned compute(unsigned seed)
{
    volatile int *error = &errno;
    *error = EDOM;
    for (int i = 0; i < 500; i++)
        seed = mix(seed);
    return seed + (unsigned)*error;
}

static void *run_load(void *argument)
{
    unsigned *state = argument;
    *state = loads[*state % (sizeof loads / sizeof *loads)](*state);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    unsigned state = (unsigned)atol(argv[1]);
    plugin_path = argv[3];
    for (long round = 0; round < atol(argv[2]); round++) {
        /* A SIGCHLD during posix_spawn() wakes a sleeper in another thread, and a sample that is
         * due just then ends its sleep. So these two take turns. */
        loads[0] = round % 2 == 0 ? storm_forks : sleep_briefly;
        pthread_t threads[AT_ONCE];
        unsigned results[AT_ONCE];
        for (int i = 0; i < AT_ONCE; i++)
            results[i] = state = mix(state);
        for (int i = 1; i < AT_ONCE; i++)
            if (pthread_create(&threads[i], NULL, run_load, &results[i]) != 0)
                abort();
        run_load(&results[0]);
        for (int i = 1; i < AT_ONCE; i++)
            pthread_join(threads[i], NULL);
        /* This load would close the descriptors of the others. */
        unsigned alone = round % 8 == 0 ? close_descriptors(state) : 0;
        printf("%08x %08x %08x %08x\n", results[0], results[1], results[2], alone);
        fflush(stdout);
    }
    return 0;
}
