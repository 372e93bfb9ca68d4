/* Parent and child both work and both exit normally. The child outlives the
 * parent: it waits for the end of a pipe that only the parent holds open. */
#include "spin.h"

#include <unistd.h>

KEEP void before_fork(void)
{
    SPIN_MS(200);
}

KEEP void in_parent(void)
{
    SPIN_MS(300);
}

KEEP void in_child(void)
{
    SPIN_MS(500);
}

int main(void)
{
    int ends[2];
    char byte;
    before_fork();
    if (pipe(ends) != 0)
        return 1;
    pid_t child = fork();
    if (child < 0)
        return 1;
    if (child > 0) {
        in_parent();
        return 0;
    }
    close(ends[1]);
    if (read(ends[0], &byte, 1) != 0)
        return 1;
    in_child();
    return 0;
}
