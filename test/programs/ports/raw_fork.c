/* raw_fork GATE: calls leaf() 1,000 times before _Fork(), and 1,000 times in each process after it.
 * QEMU ignores MADV_WIPEONFORK, so the child wipes the runtime's page at the hex address GATE. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((noinline)) void leaf(void)
{
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    pid_t child = 0;
    for (int i = 0; i < 2000; i++) {
        if (i == 1000 && (child = _Fork()) == 0)
            memset((void *)strtoul(argv[argc - 1], NULL, 16), 0, 4096);
        leaf();
    }
    if (child == 0)
        _exit(0);
    return wait(NULL) != child;
}
