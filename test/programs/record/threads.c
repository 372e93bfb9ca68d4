/* Usage: threads BUSY IDLE ROUNDS. Each busy thread takes turns at working for about 50 us and
 * sleeping for 1 ms, while the idle ones wait for good. With no rounds, the main thread instead
 * passes a byte to and fro with a busy thread 100,000 times. It prints the seconds that this took.
 */
#include "test/cases/spin.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_BUSY = 100, EXCHANGES = 100000 };

static long rounds;
static int there[2], back[2];

KEEP void *idle(void *unused)
{
    pause();
    return unused;
}

KEEP void *work(void *unused)
{
    for (long round = 0; round < rounds; round++) {
        for (volatile int i = 0; i < 30000; i++)
            continue;
        nanosleep(&(struct timespec){0, 1000000}, NULL);
    }
    char byte;
    for (long i = 0; rounds == 0 && i < EXCHANGES; i++)
        if (read(there[0], &byte, 1) != 1 || write(back[1], &byte, 1) != 1)
            abort();
    return unused;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    pthread_t threads[MOST_BUSY];
    long busy = argc == 4 ? strtol(argv[1], NULL, 10) : -1;
    if (busy < 0 || busy > MOST_BUSY || pipe(there) != 0 || pipe(back) != 0)
        return 2;
    rounds = strtol(argv[3], NULL, 10);
    for (long i = strtol(argv[2], NULL, 10); i > 0; i--)
        pthread_create(threads, NULL, idle, NULL);
    double start = now();
    for (long i = 0; i < busy; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    char byte = 0;
    for (long i = 0; rounds == 0 && i < EXCHANGES; i++)
        if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
            abort();
    for (long i = 0; i < busy; i++)
        pthread_join(threads[i], NULL);
    printf("%f\n", now() - start);
    return 0;
}
