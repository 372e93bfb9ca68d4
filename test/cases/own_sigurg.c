/* A server that takes its wake-ups as SIGURG from a signalfd, as PostgreSQL's backends do.
 * Right: work has 100%; the signalfd yields the program's one signal and no other; status 0. */
#define _GNU_SOURCE
#include "spin.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

KEEP void work(void)
{
    SPIN_MS(1000);
}

int main(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGURG);
    sigprocmask(SIG_BLOCK, &set, 0);
    int fd = signalfd(-1, &set, SFD_NONBLOCK);
    struct signalfd_siginfo info;
    kill(getpid(), SIGURG);
    if (read(fd, &info, sizeof info) != sizeof info)
        return 1;
    work();
    return read(fd, &info, sizeof info) > 0;
}
