/* GCC splits guarded() into a test and guarded.part.0, which the test jumps to. */
#include <stdio.h>

volatile int sink;

void guarded(int value)
{
    if (value % 2 == 0)
        return;
    for (int i = 0; i < value; i++) {
        sink = snprintf(NULL, 0, "%d %d", i, sink);
        sink = snprintf(NULL, 0, "%d %d", sink, value);
        sink = snprintf(NULL, 0, "%d %d", value, i);
    }
}

void never_called(int value)
{
    guarded(value);
    guarded(sink);
}

int main(void)
{
    void (*volatile pointer)(int) = guarded;
    for (int i = 0; i < 10; i++)
        pointer(i);
    return 0;
}
