/* The same work near the top of the stack and 2,000 frames down.
 * Right: shallow and deep have 50% each, and the summary states what sampling cost. */
#include "spin.h"

static volatile unsigned long state;

#define WORK()                                                                                     \
    do {                                                                                           \
        for (long i = 0; i < 3000000; i++)                                                         \
            state = state * 6364136223846793005u + 1;                                              \
    } while (0)

KEEP void shallow(void)
{
    WORK();
}
KEEP void deep(void)
{
    WORK();
}

KEEP void descend(int levels)
{
    levels ? descend(levels - 1) : deep();
    NO_TAIL_CALL();
}

int main(void)
{
    for (int i = 0; i < 120; i++) {
        shallow();
        descend(2000);
    }
}
