#include "runtime/linux/gate.h"

#include "runtime/core/port.h"

#include <sys/mman.h>

#if defined __x86_64__ || defined __i386__
#include <cpuid.h>
#endif

_Static_assert(offsetof(struct arcprof_gate, has_xsave) == ARCPROF_GATE_HAS_XSAVE, "hook.h");
_Static_assert(offsetof(struct arcprof_gate, has_xinuse) == ARCPROF_GATE_HAS_XINUSE, "hook.h");

struct arcprof_gate arcprof_gate;

/* Kept outside the gate, since CPUID is slow in a virtual machine and a child need not repeat it.
 */
static bool has_xsave, has_xinuse;

static void ask_processor(void)
{
#if defined __x86_64__ || defined __i386__
    enum { XSAVE_LEAF = 13, XINUSE_BIT = 4 };
    unsigned eax, ebx, ecx, edx;
    __cpuid(1, eax, ebx, ecx, edx);
    has_xsave = ecx & bit_OSXSAVE;
    __cpuid_count(XSAVE_LEAF, 1, eax, ebx, ecx, edx);
    has_xinuse = has_xsave && eax & XINUSE_BIT;
#endif
}

void arcprof_gate_init(void)
{
    static bool is_child;
    if (!is_child) {
        ask_processor();
        madvise(&arcprof_gate, sizeof arcprof_gate, MADV_WIPEONFORK);
    }
    is_child = true;
    arcprof_gate.open = 0; /* an emulator or an old kernel wipes nothing */
    arcprof_gate.run_lock = arcprof_gate.modules_lock = arcprof_gate.arena_lock = 0;
    arcprof_gate.has_xsave = has_xsave;
    arcprof_gate.has_xinuse = has_xinuse;
    arcprof_gate.active = true;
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
}

bool arcprof_gate_close(void)
{
    return atomic_exchange(&arcprof_gate.open, 0) != 0;
}
