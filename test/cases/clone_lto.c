/* Compiled twice, with and without -DSECOND. Each unit has a static function
 * named step; link-time optimisation renames them step.lto_priv.N. */
#include "spin.h"

void second(void);

#ifdef SECOND
KEEP static void step(void)
{
    SPIN_MS(100);
}

KEEP void second(void)
{
    for (int i = 0; i < 3; i++)
        step();
    NO_TAIL_CALL();
}
#else
KEEP static void step(void)
{
    SPIN_MS(350);
}

int main(void)
{
    step();
    step();
    second();
    return 0;
}
#endif
