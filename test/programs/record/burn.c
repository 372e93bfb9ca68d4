/* Uses the CPU for as many milliseconds as its argument says. */
#include "test/cases/spin.h"

#include <stdlib.h>

KEEP void burn(double ms)
{
    SPIN_MS(ms);
}

int main(int argc, char **argv)
{
    burn(argc > 1 ? strtod(argv[1], NULL) : 0);
    return 0;
}
