/* Regions whose durations are known by construction. It needs QEMU's mps2 for its clock. */
#include "board.h"

#include <arcprof/timing.h>

#define TIMER ((volatile uint32_t *)0x40000000)

enum scenario { SPIKE, MADE_UP };
enum { CLOCK_HZ = 25000000, MICROSECOND = CLOCK_HZ / 1000000 };

static ARCPROF_UNPROFILED uint32_t now(void)
{
    return ~TIMER[1];
}

static inline __attribute__((always_inline)) void spin(uint32_t microseconds)
{
    for (uint32_t start = now(); now() - start < microseconds * MICROSECOND;)
        continue;
}

/* The mean is 79 microseconds, of which about one is that of reading the clock. */
static NOT_INLINED ARCPROF_UNPROFILED void control_step(unsigned step)
{
    ARCPROF_TIME_FUNCTION();
    if (step == 600) {
        spin(776);
        return;
    }
    spin(step % 3 ? 77 : 78);
}

static void on_tick(void)
{
    ARCPROF_TIME_SCOPE("tick");
    spin(5);
}

static void do_nothing(void)
{
}

static void *same_task(void *sp)
{
    return sp;
}

static void spike(void)
{
    control_step(600);
    arcprof_reset();
    for (unsigned step = 0; step < 1000; step++)
        control_step(step);
    board_after_tick = do_nothing;
    board_next_task = same_task;
    board_on_tick = on_tick;
    board_start_timer(1000);
    spin(20500);
    board_stop_timer();
    arcprof_stop();
    control_step(600);
}

static ARCPROF_UNPROFILED uint32_t stopped_clock(void)
{
    return 0;
}

/* Each region gets durations from the generator that test_timings.py has too, cut to some bits. */
static void made_up(void)
{
    static const char again[] = "narrow";
    static const char *const names[] = {"narrow", "wide", "a region with a name that is long, 1",
                                        "a region with a name that is long, 2", "fifth"};
    uint32_t random = 1;
    for (unsigned i = 0; i < 20000; i++) {
        random = random * 1664525 + 1013904223;
        uint32_t spread = random >> (random >> 8 & 31);
        uint32_t cycles[] = {1000 + (random >> 24), spread, i < 100 ? spread | 512 : 7, 3, 4};
        for (unsigned region = 0; region < 5; region++)
            arcprof_time_since(region == 0 && i % 2 ? again : names[region], 0 - cycles[region]);
    }
}

int main(void)
{
    TIMER[2] = UINT32_MAX;
    TIMER[0] = 1;
    arcprof_timing_init(board_options.scenario == SPIKE ? now : stopped_clock, CLOCK_HZ, 4);
    board_start_profile(1000);
    if (board_options.scenario == SPIKE)
        spike();
    else
        made_up();
    return board_dump() != 0;
}
