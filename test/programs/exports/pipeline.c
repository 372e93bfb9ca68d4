/* A little of everything that an export must carry: two threads, an inlined function, a cycle, a
 * function that calls itself, time in the C library, and two callers of unequal cost. */
#include "spin.h"

#include <pthread.h>
#include <string.h>

static char text[1 << 20];

KEEP static void compute(int milliseconds)
{
    SPIN_MS(milliseconds); /* the hot line of compute */
}

static inline __attribute__((always_inline)) void checksum(void)
{
    SPIN_MS(60); /* the hot line of checksum */
}

KEEP static void decode(void)
{
    checksum();
}

KEEP static void pong(int depth);

KEEP static void ping(int depth)
{
    if (depth > 0)
        pong(depth);
    else
        compute(40);
    NO_TAIL_CALL();
}

KEEP static void pong(int depth)
{
    ping(depth - 1);
    NO_TAIL_CALL();
}

KEEP static void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    NO_TAIL_CALL();
}

KEEP static size_t scan(void)
{
    size_t length = 0;
    double start, now;
    memset(text, 'x', sizeof text - 1);
    READ_CPU_MS(start);
    do {
        __asm__ volatile("" ::: "memory");
        length += strlen(text);
        READ_CPU_MS(now);
    } while (now - start < 60);
    return length;
}

KEEP static void *worker(void *unused)
{
    for (int i = 0; i < 4; i++)
        compute(25);
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
    compute(0);   /* a free call */
    compute(120); /* the costly call */
    decode();
    ping(3);
    descend(9);
    return scan() == 0;
}
