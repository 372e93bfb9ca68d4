/* Two programs that differ by one function, which -DOTHER adds. Neither may be reported with the
 * other's profile. */
#include "spin.h"

#ifdef OTHER
KEEP void never_ran(void)
{
    SPIN_MS(1);
    SPIN_MS(2);
}
#endif

KEEP void heavy(void)
{
    SPIN_MS(3);
}

KEEP void light(void)
{
    SPIN_MS(1);
}

int main(void)
{
    for (int i = 0; i < 10; i++) {
        heavy();
        light();
    }
    return 0;
}
