/* A memcmp() that spends WASTE more steps for each call, so that one binary can stand for a build
 * and for the same build with one slower function. */
#include <stdlib.h>
#include <string.h>

enum { BURST = 64 };

static long waste;

__attribute__((constructor)) static void read_setting(void)
{
    const char *setting = getenv("WASTE");
    waste = setting ? strtol(setting, NULL, 10) : 0;
}

int memcmp(const void *s1, const void *s2, size_t n)
{
    /* The steps come in long bursts, whose time grows in proportion to their number. */
    static unsigned calls;
    for (long steps = ++calls % BURST == 0 ? BURST * waste : 0; steps > 0; steps--)
        __asm__ volatile("");
    const unsigned char *a = s1, *b = s2;
    for (size_t i = 0; i < n; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}
