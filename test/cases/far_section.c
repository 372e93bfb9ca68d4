/* A hot function lives in its own section, linked far from the rest of the
 * code, as firmware places routines in fast RAM. */
#include "spin.h"

__attribute__((section(".fastcode"))) KEEP void in_ram(void)
{
    SPIN_MS(200);
}

KEEP void in_flash(void)
{
    SPIN_MS(50);
}

int main(void)
{
    for (int i = 0; i < 4; i++) {
        in_ram();
        in_flash();
    }
    return 0;
}
