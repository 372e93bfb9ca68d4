/* QEMU's sim, with an lx106 (call0) or a de212 (windowed). It has no UART. */
#include "board.h"
#include "runtime/firmware/transports/host_files.h"

/* The trap frame holds a0-a15 by number, with the PC in place of a1; then SAR and PS. */
enum { MHZ = 40, FRAME_WORDS = 32, PC = 1, PS = 17, STDOUT = 1 };
enum { ILLEGAL_INSTRUCTION = 0, LEVEL_1_INTERRUPT = 4 };
#ifdef __XTENSA_CALL0_ABI__
enum { FRAME_REGISTER = 15 };
#else
enum { FRAME_REGISTER = 8 };
#endif

int board_put(int character)
{
    char byte = (char)character;
    arcprof_host_call(HOST_WRITE, STDOUT, (uintptr_t)&byte, 1);
    return character;
}

void board_start_timer(uint32_t microseconds)
{
    arcprof_timer_start(microseconds * MHZ);
}

void board_stop_timer(void)
{
    __asm__ volatile("wsr %0, intenable\n rsync" ::"r"(0));
}

void *board_new_task(void *stack_top, void (*entry)(void))
{
#ifdef __XTENSA_CALL0_ABI__
    uint32_t *frame = (uint32_t *)stack_top - FRAME_WORDS;
    frame[PC] = (uint32_t)entry;
    frame[PS] = 0x30;
    return frame;
#else
    (void)stack_top, (void)entry;
    return NULL; /* a switch would have to spill the windows */
#endif
}

void board_yield(void)
{
    __asm__ volatile("ill" ::: "memory"); /* The lx106 has no system call. */
}

void *board_trap(uint32_t *frame);
void *board_trap(uint32_t *frame)
{
    static bool nested;
    uint32_t cause, level;
    __asm__ volatile("rsr %0, exccause" : "=r"(cause));
    if (cause == ILLEGAL_INSTRUCTION && frame[PC] - (uint32_t)board_yield < 16) {
        frame[PC] += 3;
        return board_next_task(frame);
    }
    if (cause != LEVEL_1_INTERRUPT)
        board_exit(4);
    arcprof_timer_interrupt_stack(frame[PC], (uintptr_t)(frame + FRAME_WORDS), frame[0],
                                  frame[FRAME_REGISTER]);
    if (!board_on_tick)
        return frame;
    board_on_tick();
    if (nested)
        return frame;
    if (!board_after_tick)
        return board_next_task(frame);
    nested = true;
    __asm__ volatile("rsil %0, 0" : "=r"(level)::"memory");
    board_after_tick();
    __asm__ volatile("rsil %0, 1" : "=r"(level)::"memory");
    nested = false;
    return board_next_task(frame);
}
