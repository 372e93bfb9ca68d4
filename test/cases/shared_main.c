/* A thin program over a shared library (shared_lib.c), both built with -pg.
 * The library does most of the work. */
#include "spin.h"

/* Defined in the library; each round takes 100 ms. */
void lib_run(int rounds);

KEEP void app_work(void)
{
    SPIN_MS(200);
}

int main(void)
{
    app_work();
    lib_run(4);
    lib_run(4);
    return 0;
}
