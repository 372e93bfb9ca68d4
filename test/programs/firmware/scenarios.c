/* One firmware for most tests; the options say which scenario it runs. */
#include "board.h"
#include "leaves.h"
#include "preemption.h"
#include "workload.h"

#include "runtime/firmware/state.h"

enum scenario { SMALL, WIDE, PREEMPTION, THREE_DUMPS, CONTROL, HUGE_COUNTS, PROFIL };

static void call_leaves(unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        leaves[i](0);
}

static int three_dumps(void)
{
    for (int dump = 0; dump < 2; dump++) {
        call_leaves(LEAVES);
        if (board_dump() != 0)
            return 1;
    }
    call_leaves(LEAVES);
    return 0;
}

/* Only the last round counts. */
static void control(void)
{
    call_leaves(LEAVES);
    small_workload();
    arcprof_reset();
    arcprof_stop();
    call_leaves(LEAVES);
    small_workload();
    arcprof_start();
    call_leaves(LEAVES / 2);
}

/* Stands in for four billion calls of leaf_00, then makes a thousand more. */
static void huge_counts(void)
{
    for (volatile int call = 0; call <= 1000; call++) {
        leaves[0](0);
        for (uint32_t i = 0; call == 0 && i < arcprof_state.arcs->head.capacity; i++)
            if (arcprof_state.slots[i].callee - (uintptr_t)leaves[0] < 24)
                arcprof_state.slots[i].count = UINT32_MAX - 499;
    }
    for (int sample = 0; sample < 70000; sample++)
        arcprof_sample((uintptr_t)leaves[1] + 2, 0);
}

extern char board_entry[];
int profil(unsigned short *buffer, size_t bytes, size_t offset, unsigned scale);

/* Two bytes of buffer for 64 of code, while the profiler itself is paused. */
static void classic_profil(void)
{
    static unsigned short bins[512];
    arcprof_stop();
    profil(bins, sizeof bins, (size_t)board_entry, 0x10000 / 32);
    small_workload();
    profil(NULL, 0, 0, 0);
    small_workload();
    uint32_t total = 0, top = 0;
    for (uint32_t i = 0; i < 512; i++) {
        total += bins[i];
        top = bins[i] > bins[top] ? i : top;
    }
    board_print("samples", total);
    board_print("top", (uint32_t)(uintptr_t)board_entry + 64 * top);
}

int main(void)
{
    uint32_t scenario = board_options.scenario, small = 0, wide = 0;
    board_start_profile(scenario == PREEMPTION ? 4000 : 1000);
    arcprof_watch_stack(board_stack_bottom, board_stack_top);
    if (scenario == PREEMPTION)
        run_preempted_tasks();
    else if (scenario != HUGE_COUNTS)
        board_start_timer(1000);
    if (scenario == WIDE)
        wide = wide_workload();
    if (scenario == SMALL || scenario == WIDE)
        small = small_workload();
    if (scenario == THREE_DUMPS && three_dumps() != 0)
        return 1;
    if (scenario == CONTROL)
        control();
    if (scenario == HUGE_COUNTS)
        huge_counts();
    if (scenario == PROFIL)
        classic_profil();
    board_print("small", small);
    board_print("wide", wide);
    return board_dump() != 0;
}
