/* Sees a thread wait for a descriptor, a signal or another thread; see interpose/wait.h. Only the
 * shared library has these, since a static program would have no real function to go on to. */
#include "runtime/linux/interpose/wait.h"

#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

#define WRAP(type, name, parameters, arguments)                                                    \
    ARCPROF_WRAP_WAIT(type, name, arcprof_libc_find(#name), parameters, arguments)

/* On some machines glibc also has obsolete condition variables, which dlsym() may find first. */
static uintptr_t find_condition_wait(const char *name)
{
    return arcprof_libc_find_version(name, "GLIBC_2.3.2");
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's declarations
WRAP(ssize_t, read, (int fd, void *bytes, size_t size), (fd, bytes, size))
WRAP(int, poll, (struct pollfd * fds, nfds_t count, int timeout), (fds, count, timeout))
WRAP(int, ppoll,
     (struct pollfd * fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask),
     (fds, count, timeout, mask))
WRAP(int, select, (int count, fd_set *in, fd_set *out, fd_set *errors, struct timeval *timeout),
     (count, in, out, errors, timeout))
WRAP(int, pselect,
     (int count, fd_set *in, fd_set *out, fd_set *errors, const struct timespec *timeout,
      const sigset_t *mask),
     (count, in, out, errors, timeout, mask))
WRAP(int, epoll_wait, (int fd, struct epoll_event *events, int count, int timeout),
     (fd, events, count, timeout))
WRAP(int, epoll_pwait,
     (int fd, struct epoll_event *events, int count, int timeout, const sigset_t *mask),
     (fd, events, count, timeout, mask))
WRAP(int, pause, (void), ())
WRAP(int, sigsuspend, (const sigset_t *mask), (mask))
WRAP(int, sigwait, (const sigset_t *set, int *number), (set, number))
WRAP(int, sigwaitinfo, (const sigset_t *set, siginfo_t *info), (set, info))
WRAP(int, sem_wait, (sem_t * semaphore), (semaphore))
WRAP(int, sem_timedwait, (sem_t * semaphore, const struct timespec *time), (semaphore, time))
ARCPROF_WRAP_WAIT(int, pthread_cond_wait, find_condition_wait("pthread_cond_wait"),
                  (pthread_cond_t * condition, pthread_mutex_t *mutex), (condition, mutex))
ARCPROF_WRAP_WAIT(int, pthread_cond_timedwait, find_condition_wait("pthread_cond_timedwait"),
                  (pthread_cond_t * condition, pthread_mutex_t *mutex, const struct timespec *time),
                  (condition, mutex, time))
#if defined __GLIBC__ && __GLIBC_MINOR__ >= 30
WRAP(int, pthread_cond_clockwait,
     (pthread_cond_t * condition, pthread_mutex_t *mutex, clockid_t clock,
      const struct timespec *time),
     (condition, mutex, clock, time))
#endif
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
