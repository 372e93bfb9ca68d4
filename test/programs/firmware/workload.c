#include "workload.h"

#include "leaves.h"

#include <stdarg.h>

/* Neither inlined nor specialised, so every call and argument is really there. */
#ifdef __clang__
#define WHOLE __attribute__((noinline, used))
#else
#define WHOLE __attribute__((noipa))
#endif

static volatile uint32_t rounds = 20;

static inline __attribute__((always_inline)) uint32_t spin(uint32_t value, uint32_t turns)
{
    for (volatile uint32_t turn = 0; turn < turns; turn++)
        value = value * 1664525 + 1013904223;
    return value;
}

static WHOLE uint32_t heavy(uint32_t value, uint32_t turns)
{
    return spin(value, turns);
}

__attribute__((section(".ram_code"))) static WHOLE uint32_t light(uint32_t value, uint32_t turns)
{
    return spin(value, turns);
}

static WHOLE uint32_t depth(uint32_t levels)
{
    volatile uint32_t below = levels ? depth(levels - 1) : 0;
    return below + 1;
}

WHOLE uint32_t small_workload(void)
{
    uint32_t value = 1;
    for (uint32_t round = 0; round < rounds; round++)
        value = light(heavy(value, 3 * 31013), 31013) + depth(4);
    return value;
}

static WHOLE uint32_t ten_words(uint32_t a, uint32_t b, uint32_t c, uint32_t d, uint32_t e,
                                uint32_t f, uint32_t g, uint32_t h, uint32_t i, uint32_t j)
{
    return a + 3 * b + 5 * c + 7 * d + 11 * e + 13 * f + 17 * g + 19 * h + 23 * i + 29 * j;
}

static WHOLE uint64_t long_words(uint32_t a, uint64_t b, uint64_t c)
{
    return (b ^ c << 7) + a;
}

static WHOLE uint32_t variadic(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    uint32_t sum = 0;
    while (count-- > 0)
        sum = sum * 31 + va_arg(arguments, uint32_t);
    va_end(arguments);
    return sum;
}

union bits {
    float real;
    uint32_t word;
};

/* Moves floats without arithmetic, for which some boards have no library. */
static WHOLE uint32_t floats(float a, float b, float c, float d, float e, float f, float g, float h,
                             float i, float j, float k, float l, float m, float n, float o, float p)
{
    volatile union bits all[16];
    all[0].real = a, all[1].real = b, all[2].real = c, all[3].real = d;
    all[4].real = e, all[5].real = f, all[6].real = g, all[7].real = h;
    all[8].real = i, all[9].real = j, all[10].real = k, all[11].real = l;
    all[12].real = m, all[13].real = n, all[14].real = o, all[15].real = p;
    uint32_t sum = 0;
    for (int index = 0; index < 16; index++)
        sum = sum * 31 + (all[index].word >> 20);
    return sum;
}

WHOLE uint32_t wide_workload(void)
{
    uint32_t v = 1;
    for (uint32_t round = 0; round < rounds; round++) {
        /* Each round fills a small table at another call. */
        for (uint32_t i = 0; i < LEAVES - round; i++)
            v = leaves[i](v);
        v = ten_words(v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, v + 7, v + 8, v + 9);
        uint64_t wide = long_words(v, (uint64_t)v << 20, ~(uint64_t)v);
        v = variadic(3, v, (uint32_t)wide, (uint32_t)(wide >> 32));
        v += floats(2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17);
    }
    return v;
}
