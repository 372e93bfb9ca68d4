/* The program uses SIGPROF and ITIMER_PROF itself, as a CPU time limit. Its
 * handler must run once, when the limit expires, and never before. */
#include "spin.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

static volatile sig_atomic_t expiries;

KEEP void on_limit(int number)
{
    expiries += number == SIGPROF;
}

KEEP void set_up(void)
{
    SPIN_MS(200);
}

KEEP void limited(void)
{
    SPIN_MS(800);
}

int main(void)
{
    struct sigaction action = {.sa_handler = on_limit};
    struct itimerval limit = {.it_value = {.tv_usec = 100000}};
    sigemptyset(&action.sa_mask);
    sigaction(SIGPROF, &action, NULL);
    set_up();
    setitimer(ITIMER_PROF, &limit, NULL);
    limited();
    printf("%d expiries\n", (int)expiries);
    return expiries != 1;
}
