/* route ends in a call that the compiler turns into a jump, so handle sees
 * the return address of route's caller. main never calls handle. */
#include "spin.h"

KEEP void handle(void)
{
    SPIN_MS(200);
}

/* Compiles to the entry hook followed by a jump. */
KEEP void route(void)
{
    handle();
}

int main(void)
{
    for (int i = 0; i < 5; i++)
        route();
    NO_TAIL_CALL();
    return 0;
}
