#include "preemption.h"

#include "board.h"
#include "leaves.h"

enum context { FIRST_TASK, SECOND_TASK, TICK, AFTER_TICK, CONTEXTS };
enum { TICKS = 1500 };

static volatile uint32_t calls[CONTEXTS], ticks, nested_ticks, switches;
static volatile bool after_tick_runs, second_task_done;
static void *waiting_task;

/* Every context comes through this one call site, so all count in the same slots. */
static NOT_INLINED void make_calls(enum context context, uint32_t count, uint32_t mask)
{
    for (volatile uint32_t i = 0; i < count; i++) {
        leaves[i & mask](0);
        calls[context]++;
    }
}

static void on_tick(void)
{
    ticks++;
    nested_ticks += after_tick_runs;
    if (ticks < TICKS)
        make_calls(TICK, 1 + (ticks & 3), 1);
}

/* This sometimes runs for longer than a tick, so that the next tick nests inside it. */
static void after_tick(void)
{
    after_tick_runs = true;
    if (ticks < TICKS)
        make_calls(AFTER_TICK, ticks & 15 ? 3 : 300, 1);
    after_tick_runs = false;
}

static void *next_task(void *sp)
{
    void *next = waiting_task;
    if (!next)
        return sp;
    waiting_task = sp;
    switches++;
    return next;
}

static void work(enum context task)
{
    while (ticks < TICKS) {
        make_calls(task, 500, 1);
        make_calls(task, LEAVES, LEAVES - 1);
    }
}

static void second_task(void)
{
    work(SECOND_TASK);
    for (;;)
        second_task_done = true;
}

void run_preempted_tasks(void)
{
    static _Alignas(16) char stack[2048];
    waiting_task = board_new_task(stack + sizeof stack, second_task);
    second_task_done = !waiting_task;
    board_after_tick = after_tick;
    board_next_task = next_task;
    board_on_tick = on_tick;
    board_start_timer(250);
    work(FIRST_TASK);
    while (!second_task_done)
        continue;
    board_stop_timer();
    board_print("calls", calls[FIRST_TASK] + calls[SECOND_TASK] + calls[TICK] + calls[AFTER_TICK]);
    board_print("ticks", ticks);
    board_print("nested_ticks", nested_ticks);
    board_print("switches", switches);
}
