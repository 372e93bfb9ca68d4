/* A timer that signals the calling thread at the kernel's ticks that find it running. It costs
 * nothing between ticks, and does not outlive exec. Call these inside a guard. */
#ifndef RUNTIME_LINUX_SAMPLE_TICK_TIMER_H
#define RUNTIME_LINUX_SAMPLE_TICK_TIMER_H

#include <signal.h>
#include <stdbool.h>

/* The calling thread's clocks that advance by a whole tick at each tick that it meets. */
enum { ARCPROF_CLOCK_TICKS = -4, ARCPROF_CLOCK_USER_TICKS = -3 };

struct arcprof_tick_timer {
    bool running;
    int id;
};

/* False if there is no timer. Each timer counts against RLIMIT_SIGPENDING, and the runtime leaves
 * nearly all of that limit to the program. */
bool arcprof_tick_timer_start(struct arcprof_tick_timer *timer, int signal);

/* Any thread may call it. */
void arcprof_tick_timer_stop(struct arcprof_tick_timer *timer);

/* Call it in a new child, which has none of its parent's timers. */
void arcprof_tick_timers_follow_fork(void);

/* The timer's periods that a signal stands for; 0 if it is not from such a timer. */
unsigned arcprof_tick_timer_periods(const siginfo_t *info);

#endif
