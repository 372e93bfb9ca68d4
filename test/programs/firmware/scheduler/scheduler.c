#include "scheduler/scheduler.h"

#include "board.h"

#include <arcprof/tasks.h>

#ifdef __ARM_ARCH_6M__ /* That board has only 16 KiB. */
enum { MAX_TASKS = 3, STACK_BYTES = 1024 };
#else
enum { MAX_TASKS = 6, STACK_BYTES = 4096 };
#endif

struct task {
    const char *name;
    char *stack_bottom, *stack_top;
    void *sp;
    unsigned priority;
    volatile uint32_t wake_tick;
};

static struct task tasks[1 + MAX_TASKS]; /* the idle task comes first */
static unsigned task_count = 1, current;
static volatile uint32_t now, last_tick;

bool scheduler_add(const char *name, void (*entry)(void), unsigned priority)
{
    static _Alignas(16) char stacks[MAX_TASKS][STACK_BYTES];
    struct task *task = &tasks[task_count];
    task->name = name;
    task->stack_bottom = stacks[task_count - 1];
    task->stack_top = task->stack_bottom + STACK_BYTES;
    task->sp = board_new_task(task->stack_top, entry);
    task->priority = priority;
    task_count += task->sp != NULL;
    return task->sp != NULL;
}

static ARCPROF_UNPROFILED void count_tick(void)
{
    now++;
    arcprof_task_tick();
}

static ARCPROF_UNPROFILED void *switch_task(void *sp)
{
    unsigned best = 0, candidate = current;
    for (unsigned tried = 0; tried < task_count && now < last_tick; tried++) {
        candidate = candidate + 1 < task_count ? candidate + 1 : 0;
        if (tasks[candidate].wake_tick <= now && tasks[candidate].priority > tasks[best].priority)
            best = candidate;
    }
    tasks[current].sp = sp;
    current = best;
    arcprof_task_switch(tasks[best].name, tasks[best].stack_bottom, tasks[best].stack_top);
    return tasks[best].sp;
}

void scheduler_run(uint32_t tick_microseconds, uint32_t ticks, void (*idle)(void))
{
    tasks[0].name = ARCPROF_IDLE;
    tasks[0].stack_bottom = board_stack_bottom;
    tasks[0].stack_top = board_stack_top;
    arcprof_task_switch(ARCPROF_IDLE, board_stack_bottom, board_stack_top);
    last_tick = now + ticks;
    board_next_task = switch_task;
    board_on_tick = count_tick;
    board_start_timer(tick_microseconds);
    while (now < last_tick)
        if (idle)
            idle();
    board_stop_timer();
}

uint32_t scheduler_now(void)
{
    return now;
}

void scheduler_sleep_until(uint32_t tick)
{
    tasks[current].wake_tick = tick;
    if (tick > now)
        board_yield();
}
