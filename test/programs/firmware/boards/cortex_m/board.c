/* QEMU's microbit (Cortex-M0), mps2 (Cortex-M3, M4, M7 and M33) and mps3 (Cortex-M55). */
#include "board.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define ICSR REGISTER(0xE000ED04)
#define SHPR3 REGISTER(0xE000ED20)
#define CPACR REGISTER(0xE000ED88)
#define FPCCR REGISTER(0xE000EF34)
#define SYSTICK_CONTROL REGISTER(0xE000E010)
#define SYSTICK_RELOAD REGISTER(0xE000E014)
#define SYSTICK_CURRENT REGISTER(0xE000E018)

#ifdef __ARM_ARCH_6M__
enum { MHZ = 16, UART = 0x40002000 };

static void start_uart(void)
{
    REGISTER(UART + 0x500) = 4;
    REGISTER(UART + 8) = 1;
}

int board_put(int character)
{
    REGISTER(UART + 0x51C) = (uint32_t)character;
    while (!REGISTER(UART + 0x11C))
        continue;
    REGISTER(UART + 0x11C) = 0;
    return character;
}
#else
#if defined(NON_SECURE)
enum { MHZ = 20, UART = 0x40200000 };
#elif __ARM_ARCH >= 8
enum { MHZ = 32, UART = 0x49303000 };
#else
enum { MHZ = 25, UART = 0x40004000 };
#endif

static void start_uart(void)
{
    REGISTER(UART + 0x10) = 16;
    REGISTER(UART + 8) = 1;
}

int board_put(int character)
{
#ifdef __ARM_PCS_VFP
    /* A handler is allowed to clobber these registers. */
    __asm__ volatile("vmov.f32 s0, #1.0\n vmov.f32 s15, #1.0" ::: "s0", "s15");
#endif
    while (REGISTER(UART + 4) & 1)
        continue;
    REGISTER(UART) = (uint32_t)character;
    return character;
}
#endif

static uint32_t timer_period;

void board_start_timer(uint32_t microseconds)
{
    SHPR3 = 0x00FF0000; /* PendSV is the least urgent */
    timer_period = microseconds * MHZ;
    arcprof_timer_start(timer_period);
}

void board_stop_timer(void)
{
    SYSTICK_CONTROL = 0;
}

void *board_new_task(void *stack_top, void (*entry)(void))
{
    /* r8-r11 and r4-r7, EXC_RETURN, then the exception frame */
    uint32_t *frame = (uint32_t *)stack_top - 17;
#ifdef NON_SECURE
    frame[8] = 0xFFFFFFBC;
#else
    frame[8] = 0xFFFFFFFD;
#endif
    frame[15] = (uint32_t)entry & ~1u;
    frame[16] = 1 << 24;
    return frame;
}

void board_yield(void)
{
    ICSR = 1 << 28;
    __asm__ volatile("dsb\n isb" ::: "memory");
}

void tick_handler(void);
void tick_handler(void)
{
    if (board_dither) {
        SYSTICK_RELOAD = board_dither(timer_period) - 1;
        SYSTICK_CURRENT = 0;
        ICSR = 1 << 25; /* At a high rate, the old period may have ended during the sample. */
    }
    if (!board_on_tick)
        return;
    board_on_tick();
    ICSR = 1 << 28;
}

ARCPROF_SAMPLING_VECTOR(sampling_tick_handler, tick_handler)

void *pending_work(void *sp);
void *pending_work(void *sp)
{
    if (board_after_tick)
        board_after_tick();
    return board_next_task(sp);
}

/* Tasks keep no floating-point values across a switch. */
__attribute__((naked)) static void pendsv_handler(void)
{
    __asm__ volatile(".syntax unified\n"
                     "mrs r0, psp\n subs r0, #20\n mov r1, r0\n stm r1!, {r4-r7}\n"
                     "mov r2, lr\n str r2, [r1]\n"
                     "mov r4, r8\n mov r5, r9\n mov r6, r10\n mov r7, r11\n"
                     "subs r0, #16\n mov r1, r0\n stm r1!, {r4-r7}\n"
                     "bl pending_work\n"
                     "ldm r0!, {r4-r7}\n mov r8, r4\n mov r9, r5\n mov r10, r6\n mov r11, r7\n"
                     "ldm r0!, {r4-r7}\n ldm r0!, {r1}\n msr psp, r0\n bx r1");
}

void start_board(void);
void start_board(void)
{
#ifdef __ARM_PCS_VFP
    CPACR = 0xF << 20;
#if __ARM_ARCH >= 8
    FPCCR |= 1 << 26; /* A secure exception then stacks s16-s31 too. */
#endif
    /* From here on, main()'s exception frames have room for the floating-point registers. */
    __asm__ volatile("dsb\n isb\n vmov.f32 s0, #1.0" ::: "s0");
#endif
    start_uart();
    board_boot();
}

/* main() runs on the process stack, as a task does. */
__attribute__((naked)) static void reset_handler(void)
{
    __asm__ volatile(".syntax unified\n ldr r0, =board_stack_top\n msr psp, r0\n"
                     "movs r0, #2\n msr control, r0\n isb\n bl start_board\n .ltorg");
}

static void fault_handler(void)
{
    board_exit(4);
}

__attribute__((section(".vectors"), used)) static const struct {
    void *stack;
    void (*handlers[15])(void);
} vectors = {
    board_handler_stack_top,
    {reset_handler, fault_handler, fault_handler, [13] = pendsv_handler, sampling_tick_handler},
};
