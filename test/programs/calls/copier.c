/* Runs a copy of one of its own functions, as a simple JIT compiler does. */
#include "spin.h"

#include <string.h>
#include <sys/mman.h>

KEEP int pattern(int value)
{
    return value * 3 + 1;
}

static volatile size_t size = 64;

int main(void)
{
    void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(copy, (const void *)pattern, size);
    mprotect(copy, size, PROT_READ | PROT_EXEC);
    return ((int (*)(int))copy)(2) != 7 || pattern(1) != 4;
}
