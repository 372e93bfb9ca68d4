/* Two tasks, an interrupt and the idle task all do the same work, and count how much. Each has its
 * turn for many whole ticks, so the tick can take the samples without bias. */
#include "board.h"
#include "scheduler/scheduler.h"
#include "stacks/load.h"

#include <arcprof/tasks.h>

enum scenario { TASKS, CALLERS, BRIEF, RESET, UNBOUNDED };
enum { CYCLE = 500, MICROSECONDS = 125 };
#ifndef CALLER_SAMPLES
#define CALLER_SAMPLES 12000
#endif
enum { CONTROL_TICKS = 80, PARSER_TICKS = 300, HANDLER_START = 400, HANDLER_TICKS = 40 };

static volatile uint32_t by_control, by_parser, by_handler, by_idle, ticks;

static void control_task(void)
{
    for (uint32_t start = 0;; start += CYCLE) {
        scheduler_sleep_until(start);
        while (scheduler_now() < start + CONTROL_TICKS)
            work(20, &by_control);
    }
}

static void parser_task(void)
{
    for (uint32_t start = 0;; start += CYCLE) {
        scheduler_sleep_until(start);
        while (scheduler_now() < start + PARSER_TICKS)
            uneven_callers(&by_parser);
    }
}

static void slow_handler(void)
{
    static uint32_t start = HANDLER_START;
    if (scheduler_now() < start)
        return;
    const char *outer = arcprof_interrupt_enter("slow");
    while (scheduler_now() < start + HANDLER_TICKS)
        work(20, &by_handler);
    start += CYCLE;
    arcprof_interrupt_leave(outer);
}

static void idle_hook(void)
{
    work(20, &by_idle);
    __asm__ volatile(""); /* no tail call */
}

static ARCPROF_UNPROFILED void count_tick(void)
{
    ticks++;
}

static ARCPROF_UNPROFILED void *same_task(void *sp)
{
    return sp;
}

static NOT_INLINED void run_callers(void)
{
    arcprof_task_switch("only", board_stack_bottom, board_stack_top);
    board_after_tick = NULL;
    board_on_tick = count_tick;
    board_next_task = same_task;
    board_start_timer(MICROSECONDS);
    while (ticks < CALLER_SAMPLES)
        uneven_callers(&by_parser);
    board_stop_timer();
}

static int start_profile(size_t size, uint32_t rate)
{
#ifdef __ARM_ARCH_6M__ /* That board's buffer is small, and there are few arcs. */
    return arcprof_init_stacks_split(board_buffer, size, size - 1024, rate, board_transport());
#else
    return arcprof_init_stacks(board_buffer, size, rate, board_transport());
#endif
}

int main(void)
{
    uint32_t scenario = board_options.scenario;
    if (start_profile(board_options.buffer_size, 1000000 / MICROSECONDS) != 0)
        return 3;
    if (scenario != UNBOUNDED)
        arcprof_watch_stack(board_stack_top + 4, board_handler_stack_top);
    board_dither = arcprof_dither;
    if (scenario == CALLERS) {
        run_callers();
    } else {
        board_after_tick = slow_handler;
        scheduler_add("control", control_task, 2);
        scheduler_add("parser", parser_task, 1);
        scheduler_run(MICROSECONDS, scenario == TASKS ? 16 * CYCLE : CYCLE, idle_hook);
    }
    if (scenario == RESET) {
        arcprof_reset();
        ticks = CALLER_SAMPLES - 100;
        run_callers();
    }
    board_print("control", by_control);
    board_print("parser", by_parser);
    board_print("handler", by_handler);
    board_print("idle", by_idle);
    return board_dump() != 0;
}
