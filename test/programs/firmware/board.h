/* What each emulated board gives a test program. */
#ifndef TEST_PROGRAMS_FIRMWARE_BOARD_H
#define TEST_PROGRAMS_FIRMWARE_BOARD_H

#include <arcprof/firmware.h>
#include <stdbool.h>

#define NOT_INLINED __attribute__((noinline))

enum way_out {
    SEMIHOSTING,
    CONSOLE,
    CONSOLE_LOCKED,
    CONSOLE_UNDRAINED,
    DEBUGGER,
    PROFILED_CONSOLE,
    DEFERRED
};

/* The test stores these before the board starts. */
extern const struct board_options {
    uint32_t way_out, buffer_size, scenario, waits_for_debugger;
} board_options;

extern char board_stack_bottom[], board_stack_top[], board_handler_stack_top[], board_buffer[];

/* The transport that the options name. */
const struct arcprof_transport *board_transport(void);
/* Calls arcprof_init() as the options say. */
void board_start_profile(uint32_t rate);
/* Dumps, unless a debugger is to read the buffer. */
int board_dump(void);

/* Samples every `microseconds`. One instruction takes 32 ns. */
void board_start_timer(uint32_t microseconds);
void board_stop_timer(void);
/* With arcprof_dither() here, a Cortex-M's timer varies its period, as that of the other boards
 * always does. As there, each period then starts after the sample. */
extern uint32_t (*board_dither)(uint32_t period);

/* Hooks for the timer's interrupt; each may be NULL. A tick calls the first with interrupts off. It
 * then calls the second with interrupts on, unless it interrupted that one. The third takes the
 * interrupted task's stack and returns that of the next task. */
extern void (*board_on_tick)(void);
extern void (*board_after_tick)(void);
extern void *(*board_next_task)(void *sp);
/* NULL if the board cannot switch tasks. */
void *board_new_task(void *stack_top, void (*entry)(void));
/* Switches at once to the task that board_next_task returns. */
void board_yield(void);

int board_put(int character);
void board_print(const char *name, uint32_t value);
_Noreturn void board_exit(int status);

/* Unlike the rest of a board, these two are built with -pg. */
void profiled_start_up(void);
int profiled_put(int character);

/* The start-up code calls this, and it calls main(). */
_Noreturn void board_boot(void);
int main(void);

#endif
