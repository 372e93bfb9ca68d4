/* The program installs no signal handler, so its waits are never interrupted.
 * The main thread polls while a worker, with all signals blocked, computes.
 * With any argument the worker leaves signals unblocked. */
#include "spin.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

KEEP void *worker(void *leave_unblocked)
{
    sigset_t all;
    sigfillset(&all);
    if (!leave_unblocked)
        pthread_sigmask(SIG_BLOCK, &all, NULL);
    SPIN_MS(500);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    int interrupted = 0;
    if (pthread_create(&thread, NULL, worker, argc > 1 ? argv[1] : NULL) != 0)
        return 2;
    for (int i = 0; i < 20; i++)
        if (poll(NULL, 0, 25) < 0 && errno == EINTR)
            interrupted++;
    pthread_join(thread, NULL);
    printf("%d of 20 waits interrupted\n", interrupted);
    return interrupted != 0;
}
