#include "runtime/linux/sample/tick_timer.h"

#include "runtime/linux/os/system.h"
#include "runtime/linux/os/system_call.h"
#include "runtime/linux/sample/rates.h"

#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's struct sigevent, for which C libraries have differing declarations. */
struct timer_event {
    void *value;
    int signal, how, thread;
    int padding[12];
};

enum { SIGNAL_A_THREAD = 4, SHARE_OF_LIMIT = 16 };

/* Its address also tells our timers' signals from the program's. */
static atomic_uint timer_count;

/* A thread's chance of a sample must follow its CPU time, however short that is. At the tick rate
 * the next tick does that; at lower rates, one of the first few, at random. */
static long first_expiry_ns(void)
{
    return 1 + (long)arcprof_random(arcprof_rates.timer_ns / arcprof_rates.tick_ns) *
                   (long)arcprof_rates.tick_ns;
}

static bool is_within_share(unsigned count)
{
    uint64_t limit = arcprof_limit(RLIMIT_SIGPENDING);
    return count <= limit / SHARE_OF_LIMIT || (count == 1 && limit >= SHARE_OF_LIMIT / 2);
}

bool arcprof_tick_timer_start(struct arcprof_tick_timer *timer, int signal)
{
    struct timer_event event = {
        &timer_count, signal, SIGNAL_A_THREAD, (int)syscall(SYS_gettid), {0}};
    long clock = arcprof_rates.can_sample_kernel ? ARCPROF_CLOCK_TICKS : ARCPROF_CLOCK_USER_TICKS;
    timer->running = is_within_share(atomic_fetch_add(&timer_count, 1) + 1) &&
                     syscall(SYS_timer_create, clock, &event, &timer->id) == 0;
    if (!timer->running) {
        timer_count--;
        return false;
    }
    long times[4] = {(long)(arcprof_rates.timer_ns / ARCPROF_NS_PER_SECOND),
                     (long)(arcprof_rates.timer_ns % ARCPROF_NS_PER_SECOND), 0, first_expiry_ns()};
    if (syscall(SYS_timer_settime, (long)timer->id, 0L, times, NULL) != 0)
        arcprof_tick_timer_stop(timer);
    return timer->running;
}

void arcprof_tick_timer_stop(struct arcprof_tick_timer *timer)
{
    if (!timer->running)
        return;
    syscall(SYS_timer_delete, (long)timer->id);
    timer->running = false;
    timer_count--;
}

void arcprof_tick_timers_follow_fork(void)
{
    timer_count = 0;
}

unsigned arcprof_tick_timer_periods(const siginfo_t *info)
{
    bool is_ours = info->si_code == SI_TIMER && info->si_value.sival_ptr == &timer_count;
    return is_ours ? 1 + (unsigned)info->si_overrun : 0;
}
