/* A library whose builds differ in nothing but the name WORKER. */
#include "spin.h"

#ifndef WORKER
#define WORKER lib_worker
#endif

KEEP static void WORKER(void)
{
    NO_TAIL_CALL();
}

KEEP void lib_run(int rounds)
{
    for (int i = 0; i < rounds; i++)
        WORKER();
    NO_TAIL_CALL();
}

__attribute__((constructor)) KEEP static void lib_load(void)
{
    NO_TAIL_CALL();
}

__attribute__((destructor)) KEEP static void lib_unload(void)
{
    NO_TAIL_CALL();
}
