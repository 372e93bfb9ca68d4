#include "frames.h"

#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>
#endif

#define KEEP __attribute__((noinline))

static volatile int sink;
static int (*volatile target)(int) = with_vectors;

KEEP int leaf(int n)
{
    return n + sink;
}

KEEP int leaf_with_frame(int n)
{
    volatile int local[40];
    for (int i = 0; i < 3; i++)
        local[i] = n;
    return local[1];
}

/* With SVE, the size of this frame depends on the length of a vector. */
KEEP int with_vectors(int n)
{
#ifdef __ARM_FEATURE_SVE
    svint32_t vector = svdup_s32(n);
    __asm__ volatile("" : : "r"(&vector) : "memory");
#endif
    return leaf_with_frame(n) + sink;
}

KEEP int jumps_through_pointer(int n)
{
    return target(leaf(n) + n);
}

KEEP int jumps_on(int n)
{
    return jumps_through_pointer(leaf(n) + n);
}

KEEP int switches(int n)
{
    switch (jumps_on(n) % 7) {
    case 0:
        return sink;
    case 1:
        return sink * 3;
    case 2:
        sink = 0;
        return 5;
    case 3:
        return sink - n;
    case 4:
        return sink ^ n;
    case 5:
        return sink | n;
    default:
        return n;
    }
}

KEEP int saves_registers(int n)
{
    int a = sink, b = sink, c = sink, d = sink, e = sink;
    return (((switches(n) ^ a) + b) ^ c) + (d ^ n) * e;
}

/* The compiler sets up this frame only on the path that needs it. */
KEEP int exits_early(int n)
{
    if (__builtin_expect(n % 3 == 0, 0))
        return sink + sink * sink;
    return saves_registers(n) + 1;
}

KEEP int with_array(int n)
{
    volatile char array[n % 50 + 1];
    array[0] = (char)exits_early(n);
    return array[0];
}

KEEP int top(int n)
{
    return with_array(n) + leaf(n);
}
