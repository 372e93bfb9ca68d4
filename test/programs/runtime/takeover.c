/* A program with all that trips up a runtime as it starts and ends: a resolver that runs before TLS
 * exists, a constructor and a destructor, its own versions of the C library's functions, and names
 * that ISO C leaves to the program. */
#include "spin.h"

#include <stddef.h>

int open, close, write, link, unlink, access, flock, stat;

KEEP size_t strlen(const char *string)
{
    const volatile char *end = string;
    while (*end)
        end++;
    return (size_t)(end - string);
}

KEEP static void chosen(void)
{
    NO_TAIL_CALL();
}

__attribute__((used)) static void (*choose(void))(void)
{
    return chosen;
}

void indirect(void) __attribute__((ifunc("choose")));

__attribute__((constructor(101))) KEEP void first(void)
{
    NO_TAIL_CALL();
}

__attribute__((destructor(101))) KEEP void last(void)
{
    NO_TAIL_CALL();
}

int main(void)
{
    for (int i = 0; i < 1000; i++)
        indirect();
    return 3;
}
