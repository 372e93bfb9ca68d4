/* A task's stack lies just above the handlers'. A handler that has pushed nothing then has its
 * stack pointer at the bottom of the task's stack, which it is not using. */
#include "arcprof/tasks.h"
#include "board.h"

enum { HANDLER_WORDS = 16, TASK_WORDS = 64, USED_WORDS = 6 };

int main(void)
{
    static uint32_t stacks[HANDLER_WORDS + TASK_WORDS];
    const uint32_t *border = stacks + HANDLER_WORDS, *top = border + TASK_WORDS;
    arcprof_init_stacks(board_buffer, board_options.buffer_size, 1000, board_transport());
    arcprof_watch_stack(stacks, border);
    arcprof_task_switch("neighbour", border, top);
    arcprof_sample((uintptr_t)main, (uintptr_t)(top - USED_WORDS));
    arcprof_sample((uintptr_t)main, (uintptr_t)border);
    return board_dump();
}
