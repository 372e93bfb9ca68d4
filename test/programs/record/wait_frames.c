/* Sleeps under frames that are hard to walk without the frame pointer, which the kernel does not
 * give for a blocked thread. Each sleep is reached through a chain of calls of its own. */
#include "test/cases/spin.h"

#include <signal.h>

#define SLEEP() nanosleep(&(struct timespec){0, 60000000}, NULL)
#define USE(array) __asm__ volatile("" : : "r"(array) : "memory")

static volatile int length = 4000;

/* Leaves the stack below its caller full of frame records that lead up to that caller. */
KEEP void litter(int depth, void (*at_bottom)(int))
{
    if (depth > 0)
        litter(depth - 1, at_bottom);
    else
        at_bottom(0);
    NO_TAIL_CALL();
}

KEEP void large_frame(int sleeps)
{
    char unused[3000];
    USE(unused);
    if (sleeps)
        SLEEP();
    USE(unused);
}

KEEP void variable_frame(int sleeps)
{
    char unused[sleeps ? length : 1];
    USE(unused);
    if (sleeps)
        SLEEP();
    USE(unused);
}

KEEP void nothing(int unused)
{
    (void)unused;
}

KEEP void calls_large(void)
{
    litter(20, large_frame);
    large_frame(1);
    NO_TAIL_CALL();
}

KEEP void calls_variable(void)
{
    litter(100, nothing);
    variable_frame(1);
    NO_TAIL_CALL();
}

KEEP void calls_pointer(void (*function)(int))
{
    function(1);
    NO_TAIL_CALL();
}

KEEP void recurse(int depth)
{
    if (depth > 0)
        recurse(depth - 1);
    else
        SLEEP();
    NO_TAIL_CALL();
}

KEEP void handler(int number)
{
    (void)number;
    SLEEP(); // NOLINT(bugprone-signal-handler): POSIX programs may sleep in a handler
    NO_TAIL_CALL();
}

KEEP void raises(void)
{
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    NO_TAIL_CALL();
}

int main(void)
{
    calls_large();
    calls_variable();
    calls_pointer(large_frame);
    calls_pointer(variable_frame);
    recurse(500);
    raises();
    return 0;
}
