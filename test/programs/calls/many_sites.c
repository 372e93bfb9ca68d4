/* An x86-64 program with 64 threads, each of which runs a few of its 200,000 call sites. */
#include "work.h"

KEEP void never_runs(void)
{
    __asm__ volatile(".rept 200000\ncall leaf\n.endr");
}

static pthread_barrier_t all_there;

KEEP void *waiting_thread(void *unused)
{
    work(10);
    pthread_barrier_wait(&all_there);
    pthread_barrier_wait(&all_there);
    return unused;
}

/* Prints the KiB of counters that are in memory. */
static void measure(void)
{
    enum { THREADS = 64 };
    pthread_t threads[THREADS];
    pthread_barrier_init(&all_there, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, waiting_thread, NULL) == 0);
    pthread_barrier_wait(&all_there);
    char line[4096];
    long total = 0;
    int is_counters = 0;
    FILE *maps = fopen("/proc/self/smaps", "r");
    CHECK(maps);
    while (fgets(line, sizeof line, maps)) {
        if (strncmp(line, "Rss:", 4) == 0) {
            total += is_counters ? strtol(line + 4, NULL, 10) : 0;
            is_counters = 0;
        }
        is_counters |= strstr(line, "arcprof-counters") != NULL;
    }
    fclose(maps);
    printf("%ld\n", total);
}

SCENARIOS(SCENARIO(measure))
