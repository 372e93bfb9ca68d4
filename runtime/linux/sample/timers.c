#include "runtime/linux/sample/timers.h"

#include "runtime/linux/os/settings.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_RATE 10000
#define QUOTE(value) #value
#define QUOTED(macro) QUOTE(macro)

enum { SLOWEST_TICK_NS = 10000000, FASTEST_TICK_NS = 1000000 };

/* The kernel's structures, for which C libraries have differing declarations, or none. */

struct timer_event {
    void *value;
    int signal, how, thread;
    int padding[12];
};

enum { SIGNAL_A_THREAD = 4 };

struct perf_attributes { /* the first published version */
    uint32_t type, size;
    uint64_t config, period, sample_type, read_format;
    __extension__ uint64_t disabled : 1, : 4, exclude_kernel : 1, exclude_hypervisor : 1, : 57;
    uint64_t unused[2];
};

enum { PERF_SOFTWARE = 1, PERF_TASK_CLOCK = 1, PERF_CLOSE_ON_EXEC = 8 };

struct arcprof_rates arcprof_rates;

/* Signals for time in the kernel would interrupt system calls, so the timer covers that. */
static int open_perf_event(uint32_t period_ns)
{
    struct perf_attributes attributes = {.type = PERF_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = PERF_TASK_CLOCK,
                                         .period = period_ns,
                                         .exclude_kernel = 1,
                                         .exclude_hypervisor = 1};
    return (int)syscall(SYS_perf_event_open, &attributes, 0L, -1L, -1L, (long)PERF_CLOSE_ON_EXEC);
}

/* A mapping keeps the event alive without a descriptor, and no child inherits it. */
static void *start_perf_event(pid_t thread)
{
    int fd = open_perf_event(arcprof_rates.weight_ns);
    if (fd < 0)
        return NULL;
    struct f_owner_ex owner = {F_OWNER_TID, thread};
    void *page = NULL;
    if (fcntl(fd, F_SETOWN_EX, &owner) == 0 && fcntl(fd, F_SETSIG, ARCPROF_SIGNAL) == 0 &&
        fcntl(fd, F_SETFL, O_ASYNC) == 0)
        page = arcprof_map(arcprof_page_size(), MAP_SHARED, fd, 0);
    arcprof_close(fd);
    return page;
}

static bool perf_events_work(void)
{
    int fd = open_perf_event(0);
    return fd >= 0 && arcprof_close(fd) == 0;
}

/* 0 for the default. */
static uint32_t requested_rate(void)
{
    const char *text = arcprof_setting("ARCPROF_HZ");
    if (!text)
        return 0;
    uint32_t rate = 0;
    const char *next = text;
    for (; *next >= '0' && *next <= '9'; next++)
        rate = rate > MAX_RATE ? rate : rate * 10 + (uint32_t)(*next - '0');
    if (*next || rate == 0) {
        arcprof_warn("ARCPROF_HZ=", text, " is ignored: give a number from 1 to " QUOTED(MAX_RATE),
                     NULL);
        return 0;
    }
    if (rate > MAX_RATE)
        arcprof_warn("ARCPROF_HZ=", text, " is too high; using " QUOTED(MAX_RATE), NULL);
    return rate < MAX_RATE ? rate : MAX_RATE;
}

static uint32_t kernel_tick_ns(void)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    bool plausible = tick.tv_nsec >= FASTEST_TICK_NS && tick.tv_nsec <= SLOWEST_TICK_NS;
    return plausible ? (uint32_t)tick.tv_nsec : SLOWEST_TICK_NS;
}

void arcprof_rates_init(void)
{
    struct arcprof_rates *rates = &arcprof_rates;
    rates->tick_ns = kernel_tick_ns();
    uint32_t tick_rate = (ARCPROF_NS_PER_SECOND + rates->tick_ns / 2) / rates->tick_ns;
    uint32_t rate = requested_rate();
    if (rate > tick_rate) {
        rates->uses_perf = perf_events_work();
        rates->fell_back = !rates->uses_perf;
    }
    if (rates->fell_back)
        arcprof_warn("ARCPROF_HZ needs perf events, which are refused here (see "
                     "kernel.perf_event_paranoid); sampling with the timer, once a kernel tick",
                     NULL);
    rates->weight_per_second = rate == 0 || rates->fell_back ? tick_rate : rate;
    rates->weight_ns = ARCPROF_NS_PER_SECOND / rates->weight_per_second;
    rates->timer_ns = rates->uses_perf ? rates->tick_ns : rates->weight_ns;
}

/* A thread's chance of a sample must follow its CPU time, however short that is. At the tick rate
 * the next tick does that; at lower rates, one of the first few, at random. */
static long first_expiry_ns(void)
{
    uint32_t ticks = arcprof_rates.timer_ns / arcprof_rates.tick_ns;
    uint64_t chosen = ticks > 1 ? arcprof_clock_ns(CLOCK_MONOTONIC) / 100 % ticks : 0;
    return 1 + (long)(chosen * arcprof_rates.tick_ns);
}

void arcprof_timers_start(struct arcprof_timers *timers)
{
    pid_t thread = (pid_t)syscall(SYS_gettid);
    struct timer_event event = {&arcprof_rates, ARCPROF_SIGNAL, SIGNAL_A_THREAD, thread, {0}};
    long times[4] = {(long)(arcprof_rates.timer_ns / ARCPROF_NS_PER_SECOND),
                     (long)(arcprof_rates.timer_ns % ARCPROF_NS_PER_SECOND), 0, first_expiry_ns()};
    timers->running =
        syscall(SYS_timer_create, (long)CLOCK_THREAD_CPUTIME_ID, &event, &timers->timer) == 0 &&
        syscall(SYS_timer_settime, (long)timers->timer, 0L, times, NULL) == 0;
    timers->perf_page = arcprof_rates.uses_perf ? start_perf_event(thread) : NULL;
}

void arcprof_timers_stop(struct arcprof_timers *timers)
{
    if (timers->running)
        syscall(SYS_timer_delete, (long)timers->timer);
    if (timers->perf_page)
        arcprof_unmap(timers->perf_page, arcprof_page_size());
    *timers = (struct arcprof_timers){0};
}

bool arcprof_timers_sent(const siginfo_t *info, unsigned *periods)
{
    bool from_timer = info->si_code == SI_TIMER && info->si_value.sival_ptr == &arcprof_rates;
    *periods = from_timer ? 1 + (unsigned)info->si_overrun : 0;
    return from_timer || (info->si_code == POLL_IN && arcprof_rates.uses_perf);
}
