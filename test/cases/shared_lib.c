/* A shared library built with -pg, for shared_main.c and plugin_host.c.
 * -DWORKER=name gives each build its own inner function. */
#include "spin.h"

#ifndef WORKER
#define WORKER lib_worker
#endif

KEEP static void WORKER(void)
{
    SPIN_MS(100);
}

KEEP void lib_run(int rounds)
{
    for (int i = 0; i < rounds; i++)
        WORKER();
    NO_TAIL_CALL();
}
