#include "runtime/linux/os/lock.h"

#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/os/system_call.h"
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

enum { FREE, HELD, HAS_WAITERS };
enum { WAIT_PRIVATE = 128, WAKE_PRIVATE = 129 }; /* operations of futex() */

/* A holder that has entered a sandbox may not wake anybody, so no wait is for ever. */
static void futex(atomic_int *lock, long operation, long value)
{
    static const long one_second[2] = {1, 0};
    if (!arcprof_is_sandboxed())
        arcprof_system_call(SYS_futex,
                            (const long[6]){(long)lock, operation, value, (long)one_second});
}

/* Waiters sleep, because thousands that polled would keep the holder from running. */
void arcprof_lock(atomic_int *lock)
{
    if (atomic_compare_exchange_strong(lock, &(int){FREE}, HELD))
        return;
    while (atomic_exchange(lock, HAS_WAITERS) != FREE)
        futex(lock, WAIT_PRIVATE, HAS_WAITERS);
}

void arcprof_unlock(atomic_int *lock)
{
    if (atomic_exchange(lock, FREE) == HAS_WAITERS)
        futex(lock, WAKE_PRIVATE, 1);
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
