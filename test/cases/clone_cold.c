/* GCC moves a branch it believes unlikely to parse.cold, far from parse.
 * Here that branch is the one that runs. */
#include "spin.h"

volatile int errors;

__attribute__((cold)) KEEP void note_error(void)
{
    errors++;
}

KEEP void parse(int malformed)
{
    if (malformed) {
        note_error();
        SPIN_MS(200);
    }
    SPIN_MS(50);
}

int main(void)
{
    for (int i = 0; i < 4; i++)
        parse(1);
    return 0;
}
