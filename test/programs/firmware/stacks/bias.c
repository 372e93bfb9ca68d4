/* Work that a sampling interrupt can get wrong, on the mps2-an385. SysTick is the firmware's tick,
 * and a second timer is free to sample. */
#include "board.h"
#include "scheduler/scheduler.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define VTOR REGISTER(0xE000ED08)
#define NVIC_ENABLE REGISTER(0xE000E100)

enum scenario {
    TASK_ON_THE_TICK,     /* the scheduler's tick samples */
    TASK_DITHERED,        /* the second timer samples, at the tick's rate */
    LOOP_ON_THE_TICK,     /* the same with no scheduler and no stacks */
    LOOP_ON_A_FREE_TIMER, /* the second timer samples, with a fixed period of its own */
    OUR_TIMER,            /* it samples a loop that takes just one period */
    MASKED,               /* a fifth of the time is in critical sections */
};
enum { TIMER = 0x40000000, TIMER_IRQ = 8, SYSTICK = 15, MHZ = 25 };
enum { MICROSECONDS = 256, INSTRUCTIONS = MICROSECONDS * 1000 / 32, TICKS = 12000 };

static void (*vectors[32])(void) __attribute__((aligned(128)));
static volatile uint32_t ticks;

#define SPIN(instructions)                                                                         \
    do {                                                                                           \
        uint32_t rounds = (instructions) / 2;                                                      \
        __asm__ volatile("1: subs %0, #1\n bne 1b" : "+r"(rounds)::"cc");                          \
    } while (0)

/* It takes 7.9% of a tick. */
static NOT_INLINED void control(void)
{
    SPIN(INSTRUCTIONS * 79 / 1000);
}

static void control_task(void)
{
    for (uint32_t tick = 1;; tick++) {
        control();
        scheduler_sleep_until(tick);
    }
}

static void count_tick(void)
{
    ticks++;
}

static NOT_INLINED void loop_on_the_tick(void)
{
    for (uint32_t tick = 1; tick < TICKS; tick++) {
        while (ticks < tick)
            continue;
        control();
    }
}

/* It waits on the board's clock, so no count of instructions can put it out of step. */
static NOT_INLINED void wait_in_first_half(void)
{
    while (REGISTER(TIMER + 4) > MICROSECONDS * MHZ / 2)
        continue;
}

static NOT_INLINED void wait_in_second_half(void)
{
    while (REGISTER(TIMER + 4) <= MICROSECONDS * MHZ / 2)
        continue;
}

static NOT_INLINED void leave_critical_section(void)
{
    __asm__ volatile("cpsie i\n isb" ::: "memory");
}

static NOT_INLINED void use_critical_sections(void)
{
    while (ticks < TICKS) {
        __asm__ volatile("cpsid i" ::: "memory");
        SPIN(400);
        leave_critical_section();
        SPIN(1600);
    }
}

void second_timer_handler(void);
void second_timer_handler(void)
{
    REGISTER(TIMER + 0xC) = 1;
    if (board_options.scenario != LOOP_ON_A_FREE_TIMER)
        REGISTER(TIMER + 8) = arcprof_dither(MICROSECONDS * MHZ) - 1;
}

ARCPROF_SAMPLING_VECTOR(second_timer_vector, second_timer_handler)

void tick_handler(void);

static void sample_from_the_second_timer(uint32_t period)
{
    vectors[SYSTICK] = tick_handler;
    vectors[16 + TIMER_IRQ] = second_timer_vector;
    REGISTER(TIMER + 8) = period - 1;
    REGISTER(TIMER) = 9;
    NVIC_ENABLE = 1 << TIMER_IRQ;
}

static void loop_for_our_timer(void)
{
    vectors[SYSTICK] = arcprof_timer_interrupt;
    REGISTER(TIMER + 8) = MICROSECONDS * MHZ - 1;
    REGISTER(TIMER) = 1;
    board_start_timer(MICROSECONDS);
    for (uint32_t round = 0; round < TICKS / 4; round++) {
        wait_in_first_half();
        wait_in_second_half();
    }
}

static void *same_task(void *sp)
{
    return sp;
}

int main(void)
{
    uint32_t scenario = board_options.scenario;
    for (volatile unsigned i = 0; i < 16; i++)
        vectors[i] = ((void (*const volatile *)(void))VTOR)[i];
    VTOR = (uint32_t)vectors;
    (scenario <= TASK_DITHERED ? arcprof_init_stacks : arcprof_init)(
        board_buffer, board_options.buffer_size, 1000000 / MICROSECONDS, board_transport());
    arcprof_watch_stack(board_stack_bottom, board_stack_top);
    if (scenario == TASK_DITHERED || scenario == LOOP_ON_A_FREE_TIMER)
        sample_from_the_second_timer(
            MICROSECONDS * MHZ * (scenario == TASK_DITHERED ? 100 : 103) / 100 + 1);
    if (scenario <= TASK_DITHERED) {
        scheduler_add("control", control_task, 1);
        scheduler_run(MICROSECONDS, TICKS, NULL);
    } else if (scenario == OUR_TIMER) {
        loop_for_our_timer();
    } else {
        board_on_tick = count_tick;
        board_next_task = same_task;
        board_dither = scenario == MASKED ? arcprof_dither : NULL;
        board_start_timer(MICROSECONDS);
        (scenario == MASKED ? use_critical_sections : loop_on_the_tick)();
    }
    return board_dump() != 0;
}
