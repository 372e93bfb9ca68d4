/* Three threads share a job unevenly, while the main thread waits for them. */
#include <pthread.h>
#include <stdio.h>

enum { WORKERS = 3, SHARE = 200000 };

struct job {
    unsigned first, last, longest;
};

__attribute__((noinline)) static unsigned steps(unsigned long long n)
{
    unsigned count = 0;
    for (; n != 1; count++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return count;
}

static void *worker(void *argument)
{
    struct job *job = argument;
    for (unsigned n = job->first; n <= job->last; n++) {
        unsigned count = steps(n);
        job->longest = count > job->longest ? count : job->longest;
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[WORKERS];
    struct job jobs[WORKERS];
    for (unsigned i = 0; i < WORKERS; i++) {
        jobs[i] = (struct job){i * i * SHARE + 1, (i + 1) * (i + 1) * SHARE, 0};
        pthread_create(&threads[i], NULL, worker, &jobs[i]);
    }
    for (unsigned i = 0; i < WORKERS; i++) {
        pthread_join(threads[i], NULL);
        printf("from %u: at most %u steps\n", jobs[i].first, jobs[i].longest);
    }
    return 0;
}
