/* A thread that pthread_create() did not make.
 * Right: work has 100%. */
#include "spin.h"

#include <threads.h>

KEEP int work(void *unused)
{
    SPIN_MS(1200);
    return unused != 0;
}

int main(void)
{
    thrd_t thread;
    thrd_create(&thread, work, 0);
    return thrd_join(thread, 0);
}
