/* Two RISC-V harts count into one profile, under the firmware's own lock. */
#include "board.h"
#include "leaves.h"

#include <stdatomic.h>

extern void (*volatile board_second_core)(void);

static atomic_int cores_done;

static void work(void)
{
    for (volatile int round = 0; round < 100; round++) {
        for (int call = 0; call < 2000; call++)
            leaves[0](0);
        for (int i = 1; i < LEAVES; i++)
            leaves[i](0);
    }
    cores_done++;
}

int main(void)
{
    board_start_profile(1000);
    board_second_core = work;
    work();
    while (cores_done < 2)
        continue;
    return board_dump();
}
