/* QEMU's virt. */
#include "boards/tick.h"

#define UART ((volatile uint8_t *)0x10000000)

/* The trap frame holds x1-x31 by number, with mepc in place of x0. */
enum {
    MHZ = 10,
    FRAME_WORDS = 32,
    INTERRUPTS_ON = 8,
    TIMER_INTERRUPT = 0x80,
    ENVIRONMENT_CALL = 11
};

int board_put(int character)
{
    while (!(UART[5] & 0x20))
        continue;
    UART[0] = (uint8_t)character;
    return character;
}

static inline void allow_interrupts(bool allowed)
{
    if (allowed)
        __asm__ volatile("csrs mstatus, %0" ::"r"(INTERRUPTS_ON) : "memory");
    else
        __asm__ volatile("csrc mstatus, %0" ::"r"(INTERRUPTS_ON) : "memory");
}

void board_start_timer(uint32_t microseconds)
{
    arcprof_timer_start(microseconds * MHZ);
    allow_interrupts(true);
}

void board_stop_timer(void)
{
    __asm__ volatile("csrc mie, %0" ::"r"(TIMER_INTERRUPT));
}

void *board_new_task(void *stack_top, void (*entry)(void))
{
    uintptr_t *frame = (uintptr_t *)stack_top - FRAME_WORDS;
    frame[0] = (uintptr_t)entry;
    return frame;
}

void board_yield(void)
{
    __asm__ volatile("ecall" ::: "memory");
}

void *board_trap(uintptr_t *frame);
void *board_trap(uintptr_t *frame)
{
    intptr_t cause;
    __asm__ volatile("csrr %0, mcause" : "=r"(cause));
    if (cause == ENVIRONMENT_CALL) {
        frame[0] += 4;
        return board_next_task(frame);
    }
    if (cause >= 0)
        board_exit(4);
    arcprof_timer_interrupt_stack(frame[0], (uintptr_t)(frame + FRAME_WORDS), frame[1], frame[8]);
    return finish_tick(frame);
}
