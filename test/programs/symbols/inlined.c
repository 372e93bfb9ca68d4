/* Optimised code with nested inlining, a cold piece, and functions that nothing calls. */
#include "counted.h"

#define INLINE static inline __attribute__((always_inline))
#define WHOLE __attribute__((noinline))
#define TEN(statement)                                                                             \
    statement statement statement statement statement statement statement statement statement      \
        statement

static volatile int sink;

/* Larger than the distance from address 0, where the linker leaves it, to the real code. */
/* NOLINTNEXTLINE(readability-function-size) */
void dropped(void)
{
    TEN(TEN(TEN(sink += 3;)))
}

INLINE void innermost(int value)
{
    sink = value;
    sink = halve(sink);
}

INLINE void middle(int value)
{
    for (int i = 0; i < value; i++)
        innermost(i);
}

WHOLE __attribute__((cold)) void complain(int value)
{
    sink = -value;
}

WHOLE int other(int value)
{
    middle(value);
    if (sink == 12345) {
        complain(value);
        innermost(value);
    }
    return sink;
}

int main(void)
{
    return other(sink + 5) + other(2) == 0;
}
