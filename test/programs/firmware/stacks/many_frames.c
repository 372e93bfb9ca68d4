/* 320 functions, each with a frame of another size, so that the table needs more rules than one
 * byte can number. */
#include "board.h"

static NOT_INLINED void spin(volatile char *byte)
{
    for (unsigned round = 0; round < 2000; round++)
        *byte = 0;
}

#define DEFINE(n)                                                                                  \
    static NOT_INLINED void frame_##n(void)                                                        \
    {                                                                                              \
        volatile char array[8 * (0##n + 1)];                                                       \
        spin(array);                                                                               \
    }
#define CALL(n) frame_##n();
#define EIGHT(m, n) m(n##0) m(n##1) m(n##2) m(n##3) m(n##4) m(n##5) m(n##6) m(n##7)
#define SIXTY_FOUR(m, n)                                                                           \
    EIGHT(m, n##0)                                                                                 \
    EIGHT(m, n##1)                                                                                 \
    EIGHT(m, n##2) EIGHT(m, n##3) EIGHT(m, n##4) EIGHT(m, n##5) EIGHT(m, n##6) EIGHT(m, n##7)
#define ALL(m) SIXTY_FOUR(m, 0) SIXTY_FOUR(m, 1) SIXTY_FOUR(m, 2) SIXTY_FOUR(m, 3) SIXTY_FOUR(m, 4)

ALL(DEFINE)

int main(void)
{
    arcprof_init_stacks(board_buffer, board_options.buffer_size, 10000, board_transport());
    arcprof_watch_stack(board_stack_bottom, board_stack_top);
    board_start_timer(100);
    ALL(CALL)
    return board_dump();
}
