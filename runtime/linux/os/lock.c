#include "runtime/linux/os/lock.h"

#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/os/text.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

void arcprof_pause(void)
{
    static const long moment[2] = {0, 20000};
    if (!arcprof_is_sandboxed())
        syscall(SYS_nanosleep, moment, NULL);
}

void arcprof_lock(atomic_int *lock)
{
    while (atomic_exchange_explicit(lock, 1, memory_order_acquire))
        arcprof_pause();
}

void arcprof_unlock(atomic_int *lock)
{
    atomic_store_explicit(lock, 0, memory_order_release);
}

void arcprof_mutex_init(pthread_mutex_t *mutex)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    /* Emulators lack robust mutexes. There, what a dead thread held stays held. */
    pthread_mutex_t fresh;
    if (pthread_mutex_init(&fresh, &attributes) != 0)
        pthread_mutex_init(&fresh, NULL);
    /* ThreadSanitizer would take initialising it in place for a race with its next user. */
    arcprof_copy(mutex, &fresh, sizeof fresh);
}

bool arcprof_mutex_try(pthread_mutex_t *mutex)
{
    int result = pthread_mutex_trylock(mutex);
    return result == 0 || (result == EOWNERDEAD && pthread_mutex_consistent(mutex) == 0);
}
