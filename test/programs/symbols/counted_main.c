#include "counted.h"

static int start(int depth)
{
    if (depth > 0)
        return start(depth - 1);
    return other(10) + other(halve(4));
}

int main(void)
{
    return start(3) == 0;
}
