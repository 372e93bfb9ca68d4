/* An event loop with no signal handler, on a kernel without CONFIG_POSIX_CPU_TIMERS_TASK_WORK.
 * Right: prints 0. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    static struct pollfd idle[200];
    int ends[2], interrupted = 0;
    if (pipe(ends))
        return 1;
    for (int i = 0; i < 200; i++)
        idle[i] = (struct pollfd){ends[0], POLLIN, 0};
    for (int i = 0; i < 3000; i++) {
        for (volatile int j = 0; j < 20000; j++)
            continue;
        interrupted += poll(idle, 200, 1) < 0 && errno == EINTR;
    }
    printf("%d\n", interrupted);
}
