/* Tells the x86 hooks how much to save on a miss. They call this with arguments still in the vector
 * registers, so it must touch none. */
#if defined __x86_64__ || defined __i386__
#include "runtime/linux/hook.h"

#include <cpuid.h>
#include <stdatomic.h>
#include <stdbool.h>

#define SPARES_VECTORS __attribute__((target("no-mmx,no-sse")))

enum processor { NOT_ASKED, HAS_NO_XSAVE, CANNOT_TELL_USE, TELLS_USE };

SPARES_VECTORS static enum processor ask_processor(void)
{
    enum { XSAVE_LEAF = 13, XINUSE_BIT = 4 };
    unsigned eax, ebx, ecx, edx;
    __cpuid(1, eax, ebx, ecx, edx);
    if (!(ecx & bit_OSXSAVE))
        return HAS_NO_XSAVE;
    __cpuid_count(XSAVE_LEAF, 1, eax, ebx, ecx, edx);
    return eax & XINUSE_BIT ? TELLS_USE : CANNOT_TELL_USE;
}

bool arcprof_wide_vectors_in_use(void);

/* A hypervisor makes asking slow, so a program without -pg never does. */
SPARES_VECTORS bool arcprof_wide_vectors_in_use(void)
{
    static _Atomic enum processor known;
    if (known == NOT_ASKED)
        known = ask_processor();
    if (known != TELLS_USE)
        return known == CANNOT_TELL_USE;
    unsigned in_use;
    __asm__ volatile("xgetbv" : "=a"(in_use) : "c"(1) : "edx");
    return in_use & ARCPROF_WIDE_VECTORS;
}

#else
typedef int no_code; /* ISO C forbids an empty file */
#endif
