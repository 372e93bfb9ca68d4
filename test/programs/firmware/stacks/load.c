/* The functions are short and of many shapes, so that many samples land in prologues and epilogues.
 * None ends in a call, so each stack is just as the source has it. */
#include "stacks/load.h"

#include "board.h"

void *memcpy(void *to, const void *from, size_t size);

static volatile unsigned sink, length = 24;

static NOT_INLINED unsigned leaf(unsigned value)
{
    return value + sink;
}

static NOT_INLINED unsigned with_array(unsigned size)
{
#ifdef __XTENSA_WINDOWED_ABI__ /* The assembler lacks the instruction that moves a window's stack. \
                                */
    volatile char array[24];
#else
    volatile char array[size];
#endif
    array[0] = (char)leaf(size);
    return leaf((unsigned char)array[0]) + 1;
}

static NOT_INLINED unsigned with_large_frame(unsigned value)
{
    volatile char array[300];
    array[7] = (char)with_array(value);
    return (unsigned char)array[7] + 1U;
}

static NOT_INLINED unsigned copy(void)
{
    static _Alignas(4) char from[128], to[128];
    memcpy(to, from, 4 * length);
    return (unsigned char)to[1] + 1U;
}

static NOT_INLINED unsigned recurse(unsigned depth) /* NOLINT(misc-no-recursion) */
{
    volatile unsigned result = depth > 0 ? recurse(depth - 1) : leaf(depth);
    return result;
}

unsigned variadic(unsigned count, ...);
NOT_INLINED unsigned variadic(unsigned count, ...)
{
    __builtin_va_list arguments;
    __builtin_va_start(arguments, count);
    unsigned value = leaf(__builtin_va_arg(arguments, unsigned));
    __builtin_va_end(arguments);
    return value + count;
}

NOT_INLINED void work(unsigned units, volatile uint32_t *done)
{
    for (unsigned unit = 0; unit < units; unit++)
        sink = (with_large_frame(length) + copy() + recurse(2) + variadic(1, length)) & 0xFF;
    *done += units;
}

static NOT_INLINED void seldom(volatile uint32_t *done)
{
    work(87, done);
    sink = 0;
}

static NOT_INLINED void often(volatile uint32_t *done)
{
    for (unsigned call = 0; call < 13; call++)
        work(1, done);
    sink = 0;
}

NOT_INLINED void uneven_callers(volatile uint32_t *done)
{
    seldom(done);
    often(done);
    sink = 0;
}
