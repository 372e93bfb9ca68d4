/* Tail calls: a chain of them, and a choice between two ways to one function. */
#include <stdlib.h>

#define WHOLE __attribute__((noinline))

static volatile int sink;

WHOLE static void end_of_chain(void)
{
    sink = 1;
}

WHOLE static void second(void)
{
    sink = 2;
    end_of_chain();
}

WHOLE void first(void)
{
    sink = 3;
    second();
}

WHOLE void joined(void)
{
    sink = 4;
}

WHOLE void left(void)
{
    sink = 5;
    joined();
}

WHOLE void right(void)
{
    sink = 6;
    joined();
}

WHOLE void choose(void)
{
    if (sink)
        left();
    else
        right();
}

int main(void)
{
    for (int i = 0; i < 7; i++) {
        first();
        choose();
    }
    return EXIT_SUCCESS;
}
