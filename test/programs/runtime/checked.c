/* A correct program for checkers to run: its threads meet new modules and stack pages at once. */
#include "scenario.h"

#include <dlfcn.h>

enum { THREADS = 4 };

KEEP void deep_work(int depth)
{
    volatile char unused[5000];
    unused[0] = 0;
    (void)unused[0];
    if (depth > 0)
        deep_work(depth - 1);
    else
        SPIN_MS(50);
    NO_TAIL_CALL();
}

KEEP void *use_plugin(void *plugin)
{
    ((void (*)(int))dlsym(plugin, "lib_run"))(100);
    deep_work(5);
    return NULL;
}

KEEP void *leave(void *unused)
{
    return unused;
}

KEEP void *stay(void *unused)
{
    pause();
    return unused;
}

KEEP void *work_briefly(void *unused)
{
    SPIN_MS(10);
    return unused;
}

/* Each of these threads is sampled on a signal stack that an earlier one has had. */
static void start_sampled_threads(void)
{
    for (int i = 0; i < 8; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, work_briefly, NULL) == 0);
        pthread_detach(thread);
        usleep(20000);
    }
}

/* Nothing orders these threads, and the later ones pass their tables on. */
static void start_detached_threads(void)
{
    for (int i = 0; i < 300; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, i == 0 ? stay : leave, NULL) == 0);
        pthread_detach(thread);
        usleep(100);
    }
}

static void threads_and_plugins(void)
{
    pthread_t threads[THREADS];
    void *plugins[THREADS];
    for (int i = 0; i < THREADS; i++) {
        char name[32];
        snprintf(name, sizeof name, "./plugin%d.so", i);
        CHECK((plugins[i] = dlopen(name, RTLD_NOW)));
    }
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, use_plugin, plugins[i]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    deep_work(5);
    start_sampled_threads();
    start_detached_threads();
}

SCENARIOS(SCENARIO(threads_and_plugins))
