/* Gives -fprofile-generate something of each kind to count: branches, divisions, indirect calls and
 * copies. Its argument is the number of rounds. */
#include <stdlib.h>
#include <string.h>

int unused_helper(int value);

static int increment(int value)
{
    return value + 1;
}

static int halve(int value)
{
    return value / 2;
}

int (*steps[2])(int) = {increment, halve};
char source[64], copy[64];

int main(int argc, char **argv)
{
    unsigned rounds = (unsigned)strtoul(argv[argc - 1], NULL, 10);
    unsigned state = 1;
    for (unsigned i = 0; i < rounds; i++) {
        state += (unsigned)steps[i % 3 == 0]((int)i);
        state %= rounds + 7;
        if (state > 3 && i % 2)
            memcpy(copy, source, i % 5 + rounds % 4);
    }
    return argc > 2 ? unused_helper((int)state) : 0;
}
