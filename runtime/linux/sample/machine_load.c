#include "runtime/linux/sample/machine_load.h"

#include "runtime/linux/os/system.h"

#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FRESH_MS = 20, MOST_CPUS = 4096, LOAD_AVERAGES = 3 };

/* The kernel's count of threads that are running or ready to; 0 if it does not say. */
static uint32_t runnable_threads(void)
{
    char line[64];
    arcprof_read_file("/proc/loadavg", line, sizeof line);
    const char *next = line;
    for (int spaces = 0; *next && spaces < LOAD_AVERAGES; next++)
        spaces += *next == ' ';
    return arcprof_parse_number(&next);
}

static uint32_t usable_cpus(void)
{
    unsigned char set[MOST_CPUS / 8];
    long size = syscall(SYS_sched_getaffinity, 0L, sizeof set, set);
    uint32_t count = 0;
    for (long i = 0; i < size; i++)
        count += (uint32_t)__builtin_popcount(set[i]);
    return size > 0 ? count : MOST_CPUS;
}

bool arcprof_machine_is_busy(void)
{
    static atomic_uint read_at_ms;
    static atomic_bool is_busy;
    unsigned now_ms = (unsigned)(arcprof_clock_ns(CLOCK_MONOTONIC) / 1000000);
    if (now_ms - read_at_ms >= FRESH_MS) {
        is_busy = runnable_threads() > usable_cpus();
        read_at_ms = now_ms;
    }
    return is_busy;
}
