#include "runtime/linux/sample/perf_event.h"

#include "runtime/linux/os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The first published version of struct perf_event_attr, for which musl has no header. */
struct perf_attributes {
    uint32_t type, size;
    uint64_t config, period, sample_type, read_format;
    __extension__ uint64_t disabled : 1, : 4, exclude_kernel : 1, exclude_hypervisor : 1, : 57;
    uint64_t unused[2];
};

enum {
    PERF_SOFTWARE = 1,
    PERF_TASK_CLOCK = 1,
    PERF_CLOSE_ON_EXEC = 8,
    PERF_ENABLE = 0x2400,
    PERF_ENABLE_FOR_SIGNALS = 0x2402, /* PERF_EVENT_IOC_REFRESH */
    FIRST_QUEUED_SIGNAL = 32,
    FEWEST_QUEUED = 16,
    MOST_QUEUED = 1024,
    LEAST_JITTER = 8,     /* periods are spread over at least this fraction of their length */
    DRIFT_CORRECTION = 8, /* each new period makes up this fraction of the drift */
};

static atomic_bool is_forbidden, has_been_used;

uint32_t arcprof_perf_highest_rate(uint32_t tick_rate)
{
    char setting[16];
    const char *text = setting;
    arcprof_read_file("/proc/sys/kernel/perf_event_max_sample_rate", setting, sizeof setting);
    uint32_t limit = arcprof_parse_number(&text);
    if (text == setting)
        return UINT32_MAX;
    /* The kernel throttles an event that reaches its share of the limit between two ticks. Leave
     * room for a late tick, and for the spread of our periods. */
    uint32_t per_tick = limit / tick_rate;
    return per_tick > 1 ? (per_tick - 1) * tick_rate / 8 * 7 : 0;
}

static int open_event(uint32_t period_ns)
{
    struct perf_attributes attributes = {.type = PERF_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = PERF_TASK_CLOCK,
                                         .period = period_ns,
                                         .disabled = 1,
                                         .exclude_kernel = 1,
                                         .exclude_hypervisor = 1};
    if (is_forbidden)
        return -1;
    int fd = (int)syscall(SYS_perf_event_open, &attributes, 0L, -1L, -1L, (long)PERF_CLOSE_ON_EXEC);
    if (fd < 0 && (errno == EACCES || errno == EPERM || errno == ENOSYS))
        is_forbidden = true;
    return fd;
}

bool arcprof_perf_is_granted(void)
{
    int fd = open_event(0);
    return fd >= 0 && arcprof_close(fd) == 0;
}

void arcprof_perf_forbid(void)
{
    is_forbidden = true;
}

/* If the queue of real-time signals overflowed, the kernel would send SIGIO, which kills. So an
 * event that sends one stops after a number of signals that the queue can easily hold. */
static bool enable(int fd, int signal)
{
    if (signal < FIRST_QUEUED_SIGNAL)
        return syscall(SYS_ioctl, (long)fd, (long)PERF_ENABLE, 0L) == 0;
    uint64_t room = arcprof_limit(RLIMIT_SIGPENDING) / 16;
    return room >= FEWEST_QUEUED && syscall(SYS_ioctl, (long)fd, (long)PERF_ENABLE_FOR_SIGNALS,
                                            room < MOST_QUEUED ? (long)room : MOST_QUEUED) == 0;
}

/* An event's period cannot change without a descriptor, so a new event replaces the old. If the
 * kernel refuses one, the old event stays. */
static bool replace(struct arcprof_perf_event *event, uint32_t period_ns, uint32_t signals)
{
    int fd = open_event(period_ns);
    if (fd < 0)
        return false;
    has_been_used = true;
    arcprof_perf_stop(event);
    struct f_owner_ex owner = {F_OWNER_TID, (pid_t)syscall(SYS_gettid)};
    if (fcntl(fd, F_SETOWN_EX, &owner) == 0 && fcntl(fd, F_SETSIG, event->signal) == 0 &&
        fcntl(fd, F_SETFL, O_ASYNC) == 0)
        event->page = arcprof_map(arcprof_page_size(), MAP_SHARED, fd, 0);
    if (event->page && !enable(fd, event->signal))
        arcprof_perf_stop(event);
    arcprof_close(fd);
    event->period_ns = period_ns;
    event->signals = 0;
    event->signals_to_send = signals;
    return event->page != NULL;
}

/* A random change to the mean period. Over a tick's worth of periods it adds up to a whole one, so
 * that the next tick's samples fall anywhere in a loop that takes as long as the period. */
static int64_t jitter_ns(const struct arcprof_perf_event *event)
{
    uint32_t count = event->periods_per_tick;
    uint32_t range = event->mean_period_ns / (count < LEAST_JITTER ? count : LEAST_JITTER);
    return (int64_t)arcprof_random(range) - range / 2;
}

/* The first period is distributed like the time from a random moment to the next sample, so that
 * even a very short thread has a fair chance of one. */
bool arcprof_perf_start(struct arcprof_perf_event *event, int signal, uint32_t mean_period_ns,
                        uint32_t tick_ns)
{
    *event = (struct arcprof_perf_event){
        .signal = signal,
        .mean_period_ns = mean_period_ns,
        .periods_per_tick = tick_ns > mean_period_ns ? tick_ns / mean_period_ns : 1};
    int64_t first_ns = arcprof_random(mean_period_ns) + jitter_ns(event);
    return replace(event, 1 + (uint32_t)(first_ns < 0 ? -first_ns : first_ns), 1);
}

bool arcprof_perf_continue(struct arcprof_perf_event *event, const siginfo_t *info)
{
    bool has_ended = info->si_code == POLL_HUP;
    if (++event->signals < event->signals_to_send && !has_ended)
        return true;
    int64_t mean_ns = event->mean_period_ns;
    int64_t period_ns = mean_ns + jitter_ns(event) - event->drift_ns / DRIFT_CORRECTION;
    period_ns = period_ns > mean_ns / 4 ? period_ns : mean_ns / 4;
    if (!replace(event, (uint32_t)period_ns, event->periods_per_tick))
        return event->page && !has_ended && event->period_ns >= mean_ns / 4;
    event->drift_ns += period_ns - mean_ns;
    return true;
}

void arcprof_perf_stop(struct arcprof_perf_event *event)
{
    if (event->page)
        arcprof_unmap(event->page, arcprof_page_size());
    event->page = NULL;
}

bool arcprof_perf_sent(const siginfo_t *info)
{
    return (info->si_code == POLL_IN || info->si_code == POLL_HUP) && has_been_used;
}
