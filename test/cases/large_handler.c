/* An SA_ONSTACK handler in a program with no alternate stack, so it may use the whole main stack.
 * Right: status 0; on_signal has 1 call. */
#include "spin.h"

#include <signal.h>

KEEP void on_signal(int number)
{
    volatile char scratch[600000];
    for (long i = sizeof scratch - 1; i >= 0; i--)
        scratch[i] = (char)number;
}

int main(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, 0);
    return raise(SIGUSR1);
}
