/* For -finstrument-functions, which counts inlined functions too. */
#include "spin.h"

static volatile int sink;

__attribute__((always_inline)) static inline void inner(void)
{
    sink++;
}

__attribute__((noinline)) static void outer(int times)
{
    for (int i = 0; i < times; i++)
        inner();
}

int main(void)
{
    for (int i = 0; i < 3; i++)
        outer(10);
    return 0;
}
