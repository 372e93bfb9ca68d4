/* A library to preload, which makes the CPU clocks run ten times as fast, as libfaketime can. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's declaration
int clock_gettime(clockid_t clock, struct timespec *time)
{
    enum { FACTOR = 10, NS_PER_SECOND = 1000000000 };
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID) {
        long long ns = ((long long)time->tv_sec * NS_PER_SECOND + time->tv_nsec) * FACTOR;
        *time = (struct timespec){ns / NS_PER_SECOND, ns % NS_PER_SECOND};
    }
    return result;
}
