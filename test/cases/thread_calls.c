/* Four threads call one function at the same time. */
#include "spin.h"

#include <pthread.h>

enum { THREADS = 4, CALLS_EACH = 2500000 };

static pthread_barrier_t start;

KEEP void leaf(void)
{
    __asm__ volatile("");
}

KEEP void *worker(void *unused)
{
    pthread_barrier_wait(&start);
    for (int i = 0; i < CALLS_EACH; i++)
        leaf();
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, worker, NULL) != 0)
            return 1;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
