/* Runs a script with Duktape and prints its value. Usage: duktape SCRIPT ROUNDS [THREADS] */
#include "duktape.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_THREADS = 64 };

static char script[1 << 16];
static int rounds;

static void *interpret(void *unused)
{
    duk_context *context = duk_create_heap_default();
    duk_push_int(context, rounds);
    duk_put_global_string(context, "ROUNDS");
    int failed = duk_peval_string(context, script);
    puts(duk_safe_to_string(context, -1));
    if (failed)
        exit(1);
    duk_destroy_heap(context);
    return unused;
}

int main(int argc, char **argv)
{
    FILE *file = argc > 2 ? fopen(argv[1], "r") : NULL;
    long count = argc > 3 ? strtol(argv[3], NULL, 10) : 1;
    size_t size = file ? fread(script, 1, sizeof script - 1, file) : 0;
    if (!file || fclose(file) || size == 0 || count > MAX_THREADS)
        return 2;
    rounds = (int)strtol(argv[2], NULL, 10);
    pthread_t threads[MAX_THREADS];
    for (long i = 1; i < count; i++)
        if (pthread_create(&threads[i], NULL, interpret, NULL) != 0)
            return 1;
    interpret(NULL);
    for (long i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
