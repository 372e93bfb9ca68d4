/* A small preemptive scheduler, which uses the board's timer and its hooks. The most urgent task
 * that is awake runs, and tasks of equal priority take turns at each tick. */
#ifndef TEST_PROGRAMS_FIRMWARE_SCHEDULER_H
#define TEST_PROGRAMS_FIRMWARE_SCHEDULER_H

#include <stdbool.h>
#include <stdint.h>

/* Adds one of at most six tasks, or three on a Cortex-M0. `entry` must not return. A higher
 * `priority`, from 1, is more urgent. Returns false if the board cannot switch tasks. */
bool scheduler_add(const char *name, void (*entry)(void), unsigned priority);

/* Starts the board's timer, runs the tasks for `ticks` ticks and stops the timer. Meanwhile the
 * caller is the idle task, which calls `idle` over and over unless that is NULL. */
void scheduler_run(uint32_t tick_microseconds, uint32_t ticks, void (*idle)(void));

/* The number of ticks so far. */
uint32_t scheduler_now(void);

/* Returns at once if that tick has come. */
void scheduler_sleep_until(uint32_t tick);

#endif
