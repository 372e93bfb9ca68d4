/* The hooks of -finstrument-functions. They are weak, since programs may define their own. A site
 * is the return address of a call of the entry hook. */
#include "arcprof/arcprof.h"
#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/process/calls.h"
#include "runtime/linux/store/modules.h"
#include "runtime/linux/unwind/eh_frame.h"

enum { KNOWN_SITES = 16384, PROBES = 4, LONGEST_PROLOGUE = 256 };

/* The kind of function whose entry a site reports. */
enum site_kind { FUNCTION, INLINED_FUNCTION, FUNCTION_WITH_PG, KINDS = 4 };

/* A cache of the sites seen so far. Each entry is a site * KINDS + its kind. */
static ARCPROF_LARGE _Atomic uint64_t known_sites[KNOWN_SITES];

/* True if no earlier site of the function at `start` is known. A function's first site reports the
 * function itself, even in a clone, which passes the address of its original. */
static bool is_first_in_function(uintptr_t site, uintptr_t start)
{
    if (site - start > LONGEST_PROLOGUE)
        return false;
    for (uintptr_t i = start / 4; i < site / 4 + PROBES; i++) {
        uint64_t known = known_sites[i % KNOWN_SITES];
        if (known % KINDS != INLINED_FUNCTION && known / KINDS > start && known / KINDS < site)
            return false;
    }
    return true;
}

/* Returns the start of the function that holds `site`, or `otherwise` if no unwind table has it. */
static uintptr_t start_of_function(uintptr_t site, uintptr_t otherwise)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    const struct arcprof_unwind_table *table = arcprof_modules_unwind_table(site);
    struct arcprof_memory memory = {0};
    struct arcprof_fde fde;
    bool found = table && arcprof_fde_find(table, &memory, site - 1, &fde);
    arcprof_guard_leave(&guard);
    return found ? fde.start : otherwise;
}

static enum site_kind find_kind(uintptr_t site, uintptr_t function, uintptr_t caller)
{
    const uintptr_t thumb_bit = 1;
    uintptr_t start = start_of_function(site, function);
    if ((start | thumb_bit) != (function | thumb_bit) && !is_first_in_function(site, start))
        return INLINED_FUNCTION;
    /* The hook of -pg comes earlier in the prologue, and has just counted this very call. */
    for (uintptr_t at = (start | thumb_bit) + 1; at < site && at - start < LONGEST_PROLOGUE; at++)
        if (arcprof_calls_has_arc(caller, at))
            return FUNCTION_WITH_PG;
    return FUNCTION;
}

static enum site_kind kind_of(uintptr_t site, uintptr_t function, uintptr_t caller)
{
    _Atomic uint64_t *entry;
    uint64_t known = 1;
    for (uintptr_t i = 0; known && i < PROBES; i++) {
        entry = &known_sites[(site / 4 + i) % KNOWN_SITES];
        known = atomic_load_explicit(entry, memory_order_relaxed);
        if (known / KINDS == site)
            return (enum site_kind)(known % KINDS);
    }
    enum site_kind kind = find_kind(site, function, caller);
    atomic_store_explicit(entry, (uint64_t)site * KINDS + kind, memory_order_relaxed);
    return kind;
}

/* An inlined function passes the return address of the function that it has become part of. Its
 * true caller is that function. */
ARCPROF_PUBLIC __attribute__((weak)) void __cyg_profile_func_enter(void *function, void *caller);
void __cyg_profile_func_enter(void *function, void *caller)
{
    if (!arcprof_gate.open || arcprof_current_guard)
        return;
    uintptr_t site = (uintptr_t)__builtin_return_address(0), callee = (uintptr_t)function;
    enum site_kind kind = kind_of(site, callee, (uintptr_t)caller);
    if (kind != FUNCTION_WITH_PG)
        mcount_internal(kind == INLINED_FUNCTION ? site : (uintptr_t)caller, callee);
}

ARCPROF_PUBLIC __attribute__((weak)) void __cyg_profile_func_exit(void *function, void *caller);
void __cyg_profile_func_exit(void *function, void *caller)
{
    (void)function;
    (void)caller;
}
