/* As in many servers, the worker blocks every signal and leaves them to the
 * main thread. Both threads compute. */
#include "spin.h"

#include <pthread.h>
#include <signal.h>

KEEP void serve(void)
{
    SPIN_MS(700);
}

KEEP void supervise(void)
{
    SPIN_MS(300);
}

KEEP void *worker(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    serve();
    return unused;
}

int main(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, worker, NULL) != 0)
        return 1;
    supervise();
    return pthread_join(thread, NULL);
}
