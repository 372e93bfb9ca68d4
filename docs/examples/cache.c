/* A lookup is slow although it uses little CPU, because refresh() holds the lock while it waits. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <time.h>

#define NOT_INLINED __attribute__((noinline))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t refresh_began;
static int cached;

/* Stands for a request to a slow server. */
NOT_INLINED static int fetch(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 500000000}, NULL);
    return cached + 1;
}

static void *refresh(void *unused)
{
    pthread_mutex_lock(&lock);
    sem_post(&refresh_began);
    cached = fetch();
    pthread_mutex_unlock(&lock);
    return unused;
}

NOT_INLINED static int lookup(void)
{
    pthread_mutex_lock(&lock);
    int value = cached;
    pthread_mutex_unlock(&lock);
    return value;
}

int main(void)
{
    pthread_t thread;
    sem_init(&refresh_began, 0, 0);
    pthread_create(&thread, NULL, refresh, NULL);
    sem_wait(&refresh_began);
    printf("%d\n", lookup());
    return pthread_join(thread, NULL);
}
