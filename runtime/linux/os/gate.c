#include "runtime/linux/os/gate.h"

#include "runtime/linux/os/hook_table.h"
#include "runtime/linux/os/patcher.h"
#include "runtime/linux/os/system.h"

#include <sys/mman.h>

ARCPROF_LARGE struct arcprof_gate arcprof_gate;
atomic_bool arcprof_gate_should_be_open;

void arcprof_gate_init(void)
{
    static bool is_child;
    if (!is_child)
        madvise(&arcprof_gate, sizeof arcprof_gate, MADV_WIPEONFORK);
    is_child = true;
    arcprof_gate.open = 0; /* an emulator or an old kernel wipes nothing */
    arcprof_gate.run_lock = arcprof_gate.modules_lock = arcprof_gate.arena_lock = 0;
    arcprof_gate.counters_lock = 0;
    arcprof_gate.active = true;
    if (arcprof_gate_should_be_open)
        arcprof_gate_open();
}

void arcprof_gate_open(void)
{
#ifdef __x86_64__
    intptr_t thread_pointer;
    __asm__("mov %%fs:0, %0" : "=r"(thread_pointer));
    arcprof_gate.open = (intptr_t)&arcprof_table - thread_pointer;
#else
    arcprof_gate.open = 1;
#endif
    arcprof_gate_should_be_open = true;
    if (arcprof_patcher)
        arcprof_patcher->follow_gate();
}

bool arcprof_gate_close(void)
{
    arcprof_gate_should_be_open = false;
    bool was_open = atomic_exchange(&arcprof_gate.open, 0) != 0;
    if (arcprof_patcher)
        arcprof_patcher->follow_gate();
    return was_open;
}
