/* stress SEED ROUNDS PLUGIN: runs random loads, several at once, and prints their checksums. */
#include "stress.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define AT_ONCE 3

const char *plugin_path;

static load *const loads[] = {throw_exceptions,      jump,          switch_coroutines,
                              recurse_on_tiny_stack, churn_threads, storm_forks,
                              load_plugin,           sleep_briefly};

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
