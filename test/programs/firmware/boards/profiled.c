#include "board.h"

void profiled_start_up(void)
{
    __asm__ volatile("");
}

int profiled_put(int character)
{
    return board_put(character);
}
