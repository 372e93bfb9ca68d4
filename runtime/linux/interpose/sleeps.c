/* Sees a thread sleep; see wait.h. The shared library wraps more waits, in shared/waits.c. */
#include "runtime/linux/interpose/wait.h"

#include <errno.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

/* A static program has no other definition of the names below, but its C library has this one. A
 * weak reference takes nothing from an archive, so thrd_sleep() brings it in. */
__attribute__((weak)) __typeof__(clock_nanosleep) __clock_nanosleep;
__attribute__((used)) static __typeof__(thrd_sleep) *const needs_clock_nanosleep = thrd_sleep;

ARCPROF_FOR_PROGRAM static int static_nanosleep(const struct timespec *time, struct timespec *left)
{
    int error = __clock_nanosleep(CLOCK_REALTIME, 0, time, left);
    if (error)
        errno = error;
    return error ? -1 : 0;
}

ARCPROF_FOR_PROGRAM static int static_usleep(useconds_t time)
{
    enum { PER_SECOND = 1000000, NS_EACH = 1000 };
    return static_nanosleep(
        &(struct timespec){(time_t)(time / PER_SECOND), (long)(time % PER_SECOND) * NS_EACH}, NULL);
}

#define REAL(name, in_static_program)                                                              \
    (arcprof_libc_is_static() ? (uintptr_t)(in_static_program) : arcprof_libc_find(#name))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's declarations
ARCPROF_WRAP_WAIT(int, clock_nanosleep, REAL(clock_nanosleep, __clock_nanosleep),
                  (clockid_t clock, int flags, const struct timespec *time, struct timespec *left),
                  (clock, flags, time, left))
ARCPROF_WRAP_WAIT(int, nanosleep, REAL(nanosleep, static_nanosleep),
                  (const struct timespec *time, struct timespec *left), (time, left))
ARCPROF_WRAP_WAIT(int, usleep, REAL(usleep, static_usleep), (useconds_t time), (time))
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
