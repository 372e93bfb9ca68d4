/* GCC renames or splits these functions at -O2. A reader that ignores the new
 * names bills their time and calls to whichever symbol comes before. */
#include "spin.h"

struct job {
    int ms;
    long unused[8];
};

volatile int enabled = 1, duration = 100;

/* Becomes by_field.isra.0. */
__attribute__((noinline)) static void by_field(const struct job *job)
{
    int ms = job->ms;
    SPIN_MS(ms);
}

/* Becomes by_constant.constprop.0. */
__attribute__((noinline)) static void by_constant(int ms)
{
    SPIN_MS(ms);
}

/* The test is inlined into callers; the rest becomes guarded.part.0. */
void guarded(int on)
{
    if (__builtin_expect(!on, 1))
        return;
    SPIN_MS(25);
    SPIN_MS(25);
    SPIN_MS(25);
    SPIN_MS(25);
}

int main(void)
{
    struct job job = {.ms = duration};
    for (int i = 0; i < 5; i++)
        by_field(&job);
    for (int i = 0; i < 3; i++)
        by_constant(100);
    guarded(enabled);
    guarded(enabled);
    return 0;
}
