/* With many mappings, one fork takes longer than a sampling period. A kernel
 * that restarts fork when a signal is pending may then never finish it. */
#include "spin.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGES = 40000 };

KEEP int fork_and_wait(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    return child > 0 && waitpid(child, NULL, 0) == child;
}

int main(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *area = aligned_alloc(page, PAGES * page);
    if (!area)
        return 1;
    for (size_t i = 0; i < PAGES; i += 2)
        if (mprotect(area + i * page, page, PROT_READ) != 0)
            return 1;
    alarm(10);
    for (int i = 0; i < 5; i++)
        if (!fork_and_wait())
            return 1;
    return 0;
}
