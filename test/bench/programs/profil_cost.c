/* A fixed amount of work, under profil() if there is an argument. */
#define _DEFAULT_SOURCE
#include <unistd.h>

extern char __executable_start[];

static unsigned short bins[1 << 16];

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1 && profil(bins, sizeof bins, (size_t)__executable_start, 0x10000) != 0)
        return 1;
    unsigned state = 1;
    for (unsigned i = 0; i < 500000000; i++) {
        state = state * 1664525U + 1013904223U;
        __asm__ volatile("" : "+r"(state));
    }
    return 0;
}
