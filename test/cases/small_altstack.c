/* A busy signal handler on a 16 KiB alternate stack that it fits with about 4 KiB to spare.
 * Right: prints "done", status 0, as without a profiler and with glibc's; in_handler has 100 calls.
 */
#define _GNU_SOURCE
#include "spin.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
KEEP void in_handler(void)
{
    SPIN_MS(3);
}
KEEP static void on_usr1(int s)
{
    volatile char big[9000];
    big[0] = (char)s;
    in_handler();
    big[1] = big[0];
}
int main(void)
{
    const size_t page = 4096;
    char *p = mmap(0, 5 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(p + page, 4 * page, PROT_READ | PROT_WRITE);
    stack_t s = {.ss_sp = p + page, .ss_size = 4 * page};
    if (sigaltstack(&s, 0))
        return perror("sigaltstack"), 1;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_usr1, .sa_flags = SA_ONSTACK}, 0);
    for (int i = 0; i < 100; i++)
        raise(SIGUSR1);
    puts("done");
}
