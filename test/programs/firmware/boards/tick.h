/* What a board whose traps run on the interrupted task's stack does after each sample. */
#ifndef TEST_PROGRAMS_FIRMWARE_BOARDS_TICK_H
#define TEST_PROGRAMS_FIRMWARE_BOARDS_TICK_H

#include "board.h"

/* The file that includes this one defines it. */
static inline void allow_interrupts(bool allowed);

/* Calls the hooks of board.h, and returns the trap frame to resume. */
static inline __attribute__((always_inline)) void *finish_tick(void *frame)
{
    static bool nested;
    if (!board_on_tick)
        return frame;
    board_on_tick();
    if (nested)
        return frame;
    if (board_after_tick) {
        nested = true;
        allow_interrupts(true);
        board_after_tick();
        allow_interrupts(false);
        nested = false;
    }
    return board_next_task(frame);
}

#endif
