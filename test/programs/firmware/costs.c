/* Steps whose instructions a trace counts, from one mark() to the next. No interrupt is on. */
#include "board.h"

static NOT_INLINED ARCPROF_UNPROFILED void mark(void)
{
    __asm__ volatile("nop"); /* Without this, the compiler would fold the function into plain(). */
}

static NOT_INLINED void profiled(void)
{
    __asm__ volatile("");
}

static NOT_INLINED ARCPROF_UNPROFILED void plain(void)
{
    __asm__ volatile("");
}

static NOT_INLINED ARCPROF_UNPROFILED void call_between_marks(void (*volatile function)(void))
{
    mark();
    function();
    mark();
    __asm__ volatile(""); /* no tail call */
}

ARCPROF_UNPROFILED int main(void)
{
    board_start_profile(1000);
    call_between_marks(profiled);
    call_between_marks(profiled);
    call_between_marks(plain);

    /* Scattered samples overfill the bins. */
    for (uint32_t sample = 0, random = 1; sample < 80; sample++) {
        random = random * 1664525 + 1013904223;
        mark();
        arcprof_sample(random >> 16, 0);
        mark();
    }
    /* One callee, so that each slot of a full table costs both comparisons. */
    for (uintptr_t caller = 2; caller < 120; caller += 2)
        mcount_internal(caller, 2);
    return 0;
}
