/* Profile one build and read the data against the other. -DEDITED only swaps
 * the order of two functions of equal size. */
#include "spin.h"

#ifdef EDITED
KEEP void light(void)
{
    SPIN_MS(100);
}
KEEP void heavy(void)
{
    SPIN_MS(300);
}
#else
KEEP void heavy(void)
{
    SPIN_MS(300);
}
KEEP void light(void)
{
    SPIN_MS(100);
}
#endif

int main(void)
{
    for (int i = 0; i < 3; i++)
        heavy();
    light();
    return 0;
}
