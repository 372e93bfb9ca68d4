/* What the scheduler last said is running; see arcprof/tasks.h. */
#ifndef RUNTIME_FIRMWARE_STACKS_RUNNING_H
#define RUNTIME_FIRMWARE_STACKS_RUNNING_H

#include <stdbool.h>
#include <stdint.h>

struct arcprof_running {
    const char *task; /* ARCPROF_IDLE for the idle task */
    uintptr_t stack_bottom, stack_top;
    const char *interrupt; /* NULL outside the handlers that name themselves */
    uint32_t ticks;        /* of the scheduler since the last sample */
    bool has_task;         /* false until the first switch */
};

/* Read it under the lock. */
extern struct arcprof_running arcprof_running;

#endif
