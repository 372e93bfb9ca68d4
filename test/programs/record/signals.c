/* Prints each signal that it gets, and ends on SIGTERM. */
#include <signal.h>
#include <stdio.h>

int main(void)
{
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGURG);
    sigprocmask(SIG_BLOCK, &all, NULL);
    for (int number = 0; number != SIGTERM; sigwait(&all, &number)) {
        printf("%d\n", number);
        fflush(stdout);
    }
    return 42;
}
