/* Work before main starts and after it returns. */
#include "spin.h"

#include <stdlib.h>

__attribute__((constructor)) KEEP void load_tables(void)
{
    SPIN_MS(200);
}

__attribute__((destructor)) KEEP void flush_caches(void)
{
    SPIN_MS(500);
}

KEEP void save_state(void)
{
    SPIN_MS(200);
}

KEEP void compute(void)
{
    SPIN_MS(100);
}

int main(void)
{
    compute();
    return atexit(save_state);
}
