#include "runtime/linux/sample/rates.h"

#include "runtime/linux/os/message.h"
#include "runtime/linux/os/settings.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"
#include "runtime/linux/sample/perf_event.h"

#include <string.h>
#include <sys/utsname.h>

#define MAX_RATE 10000
#define QUOTE(value) #value
#define QUOTED(macro) QUOTE(macro)

enum { SLOWEST_TICK_NS = 10000000, FASTEST_TICK_NS = 1000000 };

struct arcprof_rates arcprof_rates;

/* Returns 0 for the default. */
static uint32_t requested_rate(void)
{
    const char *text = arcprof_setting("ARCPROF_HZ"), *rest = text;
    if (!text)
        return 0;
    uint32_t rate = arcprof_parse_number(&rest);
    if (*rest || rate == 0) {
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

/* Whether the kernel has CONFIG_POSIX_CPU_TIMERS_TASK_WORK, which cannot be turned off on a machine
 * that supports it. A kernel that is not known to have it is taken to lack it. */
static bool timers_wait_for_user_mode(void)
{
    static const struct {
        char machine[8];
        uint32_t major, minor;
    } first_releases[] = {{"x86_64", 5, 10},
                          {"i686", 5, 10},
                          {"aarch64", 5, 16},
                          {"armv8l", 5, 16},
                          {"riscv64", 6, 1}};
    struct utsname system;
    if (uname(&system) != 0)
        return false;
    const char *release = system.release;
    uint32_t major = arcprof_parse_number(&release);
    release += *release == '.';
    uint32_t minor = arcprof_parse_number(&release);
    for (size_t i = 0; i < sizeof first_releases / sizeof first_releases[0]; i++)
        if (strcmp(system.machine, first_releases[i].machine) == 0)
            return major != first_releases[i].major ? major > first_releases[i].major
                                                    : minor >= first_releases[i].minor;
    return false;
}

/* Returns the rate that perf events can give in place of `rate`, or else `tick_rate`. */
static uint32_t rate_of_perf_events(uint32_t rate, uint32_t tick_rate)
{
    if (!arcprof_perf_is_granted()) {
        arcprof_warn("ARCPROF_HZ needs perf events, which are refused here, so the timer samples "
                     "once a kernel tick; set kernel.perf_event_paranoid to 2, and in a container "
                     "allow perf_event_open",
                     NULL);
        return tick_rate;
    }
    uint32_t highest = arcprof_perf_highest_rate(tick_rate);
    if (rate <= highest)
        return rate;
    rate = highest > tick_rate ? highest : tick_rate;
    char digits[16];
    arcprof_text_add_number(&ARCPROF_TEXT(digits), rate);
    arcprof_warn("ARCPROF_HZ is more than kernel.perf_event_max_sample_rate allows; using ", digits,
                 NULL);
    return rate;
}

void arcprof_rates_init(void)
{
    struct arcprof_rates *rates = &arcprof_rates;
    rates->tick_ns = kernel_tick_ns();
    rates->can_sample_kernel = timers_wait_for_user_mode();
    uint32_t tick_rate = (ARCPROF_NS_PER_SECOND + rates->tick_ns / 2) / rates->tick_ns;
    uint32_t rate = requested_rate();
    if (rate > tick_rate) {
        rate = rate_of_perf_events(rate, tick_rate);
        rates->uses_perf = rate > tick_rate;
        rates->fell_back = !rates->uses_perf;
    }
    rates->weight_per_second = rate ? rate : tick_rate;
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no tick is as long as a second
    rates->weight_ns = ARCPROF_NS_PER_SECOND / rates->weight_per_second;
    rates->timer_ns = rates->weight_per_second >= tick_rate ? rates->tick_ns : rates->weight_ns;
}
