/* How a scheduler tells the firmware runtime what is running. The runtime keeps no list of tasks,
 * so it need not be told when one is created or deleted. These calls may come before
 * arcprof_init_stacks(), and from an interrupt. */
#ifndef ARCPROF_TASKS_H
#define ARCPROF_TASKS_H

#ifdef __cplusplus
extern "C" {
#endif

/* Call whenever a task is switched in, the first one too. `name` is borrowed until the next call.
 * Its first 15 characters count, and tasks of one name are reported as one. The task's stack lies
 * from `stack_bottom` up to `stack_top`. Pass null pointers if that is unknown; the task's samples
 * then have no callers. */
void arcprof_task_switch(const char *name, const void *stack_bottom, const void *stack_top);
/* The name to give for the idle task. */
#define ARCPROF_IDLE ((const char *)0)

/* Call at each tick of the scheduler's clock, so that the report can tell if the samples keep in
 * step with it. */
void arcprof_task_tick(void);

/* Call these around a handler that the sampling interrupt can preempt, to report it under `name`.
 * Pass the result of the first to the second. A Cortex-M needs neither. */
const char *arcprof_interrupt_enter(const char *name);
void arcprof_interrupt_leave(const char *outer);

#ifdef __cplusplus
}
#endif

#endif
