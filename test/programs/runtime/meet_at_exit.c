/* Linked into a program, waits for the test as meet_test() does before the program ends. */
#include <unistd.h>

__attribute__((destructor)) static void meet_at_exit(void)
{
    char byte;
    if (write(STDOUT_FILENO, "\n", 1) != 1 || read(STDIN_FILENO, &byte, 1) < 0)
        _exit(1);
}
