/* Prints the longest Collatz sequence that starts at or below the argument. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    unsigned long limit = argc > 1 ? strtoul(argv[1], NULL, 10) : 1, longest = 0;
    for (unsigned long start = 1; start <= limit; start++) {
        unsigned long steps = 0;
        for (unsigned long n = start; n > 1; steps++)
            n = n % 2 ? 3 * n + 1 : n / 2;
        if (steps > longest)
            longest = steps;
    }
    printf("%lu steps\n", longest);
    return 0;
}
