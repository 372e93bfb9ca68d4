/* work(n) calls leaf() n times directly, and pointed_to() n times through a pointer. */
#ifndef TEST_PROGRAMS_CALLS_WORK_H
#define TEST_PROGRAMS_CALLS_WORK_H

#include "scenario.h"

EMPTY(leaf)

KEEP void pointed_to(void)
{
    volatile int local = 0;
    (void)local;
}

static void (*volatile pointer)(void) = pointed_to;

KEEP void work(long count)
{
    for (long i = 0; i < count; i++) {
        leaf();
        pointer();
    }
}

#endif
