/* Links what a typical firmware needs of the runtime, with the one transport TRANSPORT. */
#include "board.h"

#ifndef TRANSPORT
#define TRANSPORT NULL
#endif

int main(void)
{
    static char buffer[1024];
    arcprof_init(buffer, sizeof buffer, 1000, TRANSPORT);
    board_start_timer(1000);
    return arcprof_dump();
}
