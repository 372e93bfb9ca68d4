/* A signal handler counts on the very arc that it interrupts. Prints the calls of leaf(). */
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

static volatile sig_atomic_t signals;

__attribute__((noinline)) void leaf(void)
{
    __asm__ volatile("");
}

__attribute__((noinline)) void through(void)
{
    leaf();
    __asm__ volatile("");
}

static void on_alarm(int number)
{
    (void)number;
    through();
    signals++;
}

int main(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    long calls = 0;
    for (; signals < 300; calls++)
        through();
    signal(SIGALRM, SIG_IGN);
    printf("%ld\n", calls + signals);
    return 0;
}
