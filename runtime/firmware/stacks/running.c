#include "runtime/firmware/stacks/running.h"

#include "arcprof/tasks.h"
#include "runtime/firmware/ports/lock.h"

struct arcprof_running arcprof_running;

void arcprof_task_switch(const char *name, const void *stack_bottom, const void *stack_top)
{
    uintptr_t lock = arcprof_port_lock();
    arcprof_running.task = name;
    arcprof_running.stack_bottom = (uintptr_t)stack_bottom;
    arcprof_running.stack_top = (uintptr_t)stack_top;
    arcprof_running.has_task = true;
    arcprof_port_unlock(lock);
}

void arcprof_task_tick(void)
{
    uintptr_t lock = arcprof_port_lock();
    arcprof_running.ticks++;
    arcprof_port_unlock(lock);
}

/* This needs no lock, because a handler that preempts it puts back what it found. */
const char *arcprof_interrupt_enter(const char *name)
{
    const char *outer = arcprof_running.interrupt;
    arcprof_running.interrupt = name;
    return outer;
}

void arcprof_interrupt_leave(const char *outer)
{
    arcprof_running.interrupt = outer;
}
