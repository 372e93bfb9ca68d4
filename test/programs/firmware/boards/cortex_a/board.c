/* QEMU's virt, for Cortex-A with 32-bit or 64-bit code. Its versatilepb serves for a Cortex-R5,
 * which has no timer of its own. */
#include "boards/tick.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

/* The words of the trap frame that vectors.S makes. */
#ifdef __aarch64__
enum { FRAME_POINTER = 29, LINK, PC, STATUS, FRAME_WORDS = 34 };
enum { TASK_STATUS = 5 }; /* EL1, on its own stack pointer */
#elif defined(__thumb__)
enum { FRAME_POINTER = 7, LINK = 13, PC, STATUS, FRAME_WORDS };
enum { TASK_STATUS = 0x3F }; /* System mode, Thumb */
#else
enum { FRAME_POINTER = 11, LINK = 13, PC, STATUS, FRAME_WORDS };
enum { TASK_STATUS = 0x1F }; /* System mode */
#endif

#if __ARM_ARCH_PROFILE == 'R'

enum { UART = 0x101F1000, INTERRUPT_ENABLE = 0x10140010, INTERRUPT_DISABLE = 0x10140014 };
enum { TIMER_LOAD = 0x101E2000, TIMER_CONTROL = 0x101E2008, TIMER_CLEAR = 0x101E200C };
enum { TIMER_INTERRUPT = 1 << 4, PERIODIC_WITH_INTERRUPT = 0xE2 };

static uint32_t timer_period; /* at 1 MHz */

static void start_timer(uint32_t microseconds)
{
    REGISTER(TIMER_LOAD) = timer_period = microseconds;
    REGISTER(TIMER_CONTROL) = PERIODIC_WITH_INTERRUPT;
    REGISTER(INTERRUPT_ENABLE) = TIMER_INTERRUPT;
}

void board_stop_timer(void)
{
    REGISTER(INTERRUPT_DISABLE) = TIMER_INTERRUPT;
}

static void take_sample(uintptr_t pc, uintptr_t sp, uintptr_t link, uintptr_t frame)
{
    arcprof_sample_stack(pc, sp, link, frame);
    REGISTER(TIMER_LOAD) = arcprof_dither(timer_period);
    REGISTER(TIMER_CLEAR) = 1;
}

#else

enum { UART = 0x09000000, DISTRIBUTOR = 0x08000000, CPU_INTERFACE = 0x08010000 };
enum { INTERRUPT_ENABLE = DISTRIBUTOR + 0x100, INTERRUPT_DISABLE = DISTRIBUTOR + 0x180 };
enum { PRIORITY_MASK = CPU_INTERFACE + 4, ACKNOWLEDGE = CPU_INTERFACE + 12 };
enum { END_OF_INTERRUPT = CPU_INTERFACE + 16, TIMER_INTERRUPT = 1 << 27 };

static void start_timer(uint32_t microseconds)
{
    REGISTER(DISTRIBUTOR) = REGISTER(CPU_INTERFACE) = 1;
    REGISTER(PRIORITY_MASK) = 0xFF;
    arcprof_timer_start(microseconds * 125 / 2); /* 62.5 MHz */
    REGISTER(INTERRUPT_ENABLE) = TIMER_INTERRUPT;
}

void board_stop_timer(void)
{
    REGISTER(INTERRUPT_DISABLE) = TIMER_INTERRUPT;
}

static void take_sample(uintptr_t pc, uintptr_t sp, uintptr_t link, uintptr_t frame)
{
    uint32_t interrupt = REGISTER(ACKNOWLEDGE);
    arcprof_timer_interrupt_stack(pc, sp, link, frame);
    REGISTER(END_OF_INTERRUPT) = interrupt;
}

#endif

int board_put(int character)
{
    REGISTER(UART) = (uint32_t)character; /* QEMU's PL011 is never busy. */
    return character;
}

static inline void allow_interrupts(bool allowed)
{
#ifdef __aarch64__
    if (allowed)
        __asm__ volatile("msr daifclr, #2" ::: "memory");
    else
        __asm__ volatile("msr daifset, #2" ::: "memory");
#else
    if (allowed)
        __asm__ volatile("cpsie i" ::: "memory");
    else
        __asm__ volatile("cpsid i" ::: "memory");
#endif
}

void board_start_timer(uint32_t microseconds)
{
    start_timer(microseconds);
    allow_interrupts(true);
}

void *board_new_task(void *stack_top, void (*entry)(void))
{
    uintptr_t *frame = (uintptr_t *)stack_top - FRAME_WORDS;
    frame[PC] = (uintptr_t)entry & ~(uintptr_t)1;
    frame[STATUS] = TASK_STATUS;
    return frame;
}

void board_yield(void)
{
    __asm__ volatile("svc 0" ::: "memory");
}

void *board_trap(uintptr_t *frame, bool is_yield);
void *board_trap(uintptr_t *frame, bool is_yield)
{
    if (is_yield)
        return board_next_task(frame);
    take_sample(frame[PC], (uintptr_t)(frame + FRAME_WORDS), frame[LINK], frame[FRAME_POINTER]);
    return finish_tick(frame);
}
