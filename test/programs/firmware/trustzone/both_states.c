/* Spends 30% of its time in the other security state, with or without recording stacks. */
#include "board.h"
#include "trustzone/trustzone.h"

enum scenario { WITHOUT_STACKS, WITH_STACKS };

__attribute__((naked, noinline)) static void own_spin(__attribute__((unused)) uint32_t turns)
{
    __asm__ volatile(SPIN "bx lr");
}

#ifdef NON_SECURE

static void prepare_other_state(void)
{
}

static void spin_in_other_state(uint32_t turns)
{
    ((void (*)(uint32_t))(SECURE_GATEWAY | 1))(turns);
}

#else

/* A copy of own_spin() lies at the start, and its stack at the end. */
static _Alignas(4096) volatile uint16_t non_secure_memory[4096];

static void prepare_other_state(void)
{
    const uint16_t *code = (const uint16_t *)((uintptr_t)own_spin & ~1U);
    for (unsigned i = 0; i < 3; i++)
        non_secure_memory[i] = code[i];
    uintptr_t start = (uintptr_t)non_secure_memory;
    attribute_memory(0, start, sizeof non_secure_memory, NON_SECURE_MEMORY);
    __asm__ volatile("msr msp_ns, %0" ::"r"(start + sizeof non_secure_memory));
    __asm__ volatile("msr control, %0\n isb" ::"r"(2)); /* no floating-point context to pass on */
}

static void spin_in_other_state(uint32_t turns)
{
    register uint32_t argument __asm__("r0") = turns;
    __asm__ volatile("blxns %1" : "+r"(argument) : "r"(non_secure_memory) : "lr", "cc");
}

#endif

int main(void)
{
    arcprof_init_function *init =
        board_options.scenario == WITH_STACKS ? arcprof_init_stacks : arcprof_init;
    if (init(board_buffer, board_options.buffer_size, 10000, board_transport()) != 0)
        return 3;
    arcprof_watch_stack(board_stack_bottom, board_stack_top);
    prepare_other_state();
    board_dither = arcprof_dither;
    board_start_timer(100);
    for (unsigned round = 0; round < 20; round++) {
        own_spin(700000);
        spin_in_other_state(300000);
    }
    board_stop_timer();
    return board_dump() != 0;
}
