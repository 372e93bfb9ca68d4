/* Two tasks take turns on one stack. The control task is slow once in 200 steps. */
#include "board.h"

#include <arcprof/firmware.h>
#include <arcprof/tasks.h>
#include <arcprof/timing.h>

enum { SAMPLE_HZ = 1000, STEPS = 1000 };

static volatile unsigned level;

static void filter(unsigned taps)
{
    for (unsigned i = 0; i < taps; i++)
        level = (level * 7 + i) / 8;
}

static void control_step(unsigned step)
{
    ARCPROF_TIME_FUNCTION();
    filter(step % 200 == 0 ? 20000 : 2000);
}

static void log_step(void)
{
    filter(500);
    arcprof_pump(16);
}

int main(void)
{
    static char buffer[8192];
    arcprof_timing_init(cycles, CLOCK_HZ, 1);
    arcprof_init_stacks(buffer, sizeof buffer, SAMPLE_HZ, arcprof_deferred(uart_put));
    arcprof_watch_stack(stack_bottom, stack_top);
    arcprof_timer_start(CLOCK_HZ / SAMPLE_HZ);

    for (unsigned step = 0; step < STEPS; step++) {
        arcprof_task_switch("control", stack_bottom, stack_top);
        control_step(step);
        arcprof_task_switch("logger", stack_bottom, stack_top);
        log_step();
    }
    return arcprof_dump();
}
