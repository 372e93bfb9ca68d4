/* The hooks of -finstrument-functions. Weak, since programs define their own. */
#include "arcprof/arcprof.h"
#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/guard.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/process/calls.h"
#include "runtime/linux/store/modules.h"
#include "runtime/linux/unwind/eh_frame.h"

enum { KNOWN_PLACES = 16384, PROBES = 4, LONGEST_PROLOGUE = 256 };

/* What a place that calls the hook is the start of. */
enum place_kind { FUNCTION, INLINED_FUNCTION, FUNCTION_WITH_PG, KINDS = 4 };

/* Those seen so far, each as its address * KINDS + its kind. */
static _Atomic uint64_t known_places[KNOWN_PLACES];

/* A function's first call of the hook is for itself, even if it is a clone at another address. */
static bool is_first_in_function(uintptr_t place, uintptr_t start)
{
    if (place - start > LONGEST_PROLOGUE)
        return false;
    for (uintptr_t i = start / 4; i < place / 4 + PROBES; i++) {
        uint64_t known = known_places[i % KNOWN_PLACES];
        if (known % KINDS != INLINED_FUNCTION && known / KINDS > start && known / KINDS < place)
            return false;
    }
    return true;
}

/* `otherwise` if no unwind table says. */
static uintptr_t start_of_function(uintptr_t place, uintptr_t otherwise)
{
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    const struct arcprof_unwind_table *table = arcprof_modules_unwind_table(place);
    struct arcprof_memory memory = {0};
    struct arcprof_fde fde;
    bool found = table && arcprof_fde_find(table, &memory, place - 1, &fde);
    arcprof_guard_leave(&guard);
    return found ? fde.start : otherwise;
}

static enum place_kind find_kind(uintptr_t place, uintptr_t function, uintptr_t site)
{
    const uintptr_t thumb_bit = 1;
    uintptr_t start = start_of_function(place, function);
    if ((start | thumb_bit) != (function | thumb_bit) && !is_first_in_function(place, start))
        return INLINED_FUNCTION;
    /* The hook of -pg comes earlier in the prologue, and has just counted this very call. */
    for (uintptr_t at = (start | thumb_bit) + 1; at < place && at - start < LONGEST_PROLOGUE; at++)
        if (arcprof_calls_has_arc(site, at))
            return FUNCTION_WITH_PG;
    return FUNCTION;
}

static enum place_kind kind_of(uintptr_t place, uintptr_t function, uintptr_t site)
{
    _Atomic uint64_t *entry;
    uint64_t known = 1;
    for (uintptr_t i = 0; known && i < PROBES; i++) {
        entry = &known_places[(place / 4 + i) % KNOWN_PLACES];
        known = atomic_load_explicit(entry, memory_order_relaxed);
        if (known / KINDS == place)
            return (enum place_kind)(known % KINDS);
    }
    enum place_kind kind = find_kind(place, function, site);
    atomic_store_explicit(entry, (uint64_t)place * KINDS + kind, memory_order_relaxed);
    return kind;
}

/* An inlined function passes the return address of the function that it has become part of. Its
 * true caller is that function. */
ARCPROF_PUBLIC __attribute__((weak)) void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_enter(void *function, void *site)
{
    if (!arcprof_gate.open || arcprof_current_guard)
        return;
    uintptr_t place = (uintptr_t)__builtin_return_address(0), callee = (uintptr_t)function;
    enum place_kind kind = kind_of(place, callee, (uintptr_t)site);
    if (kind != FUNCTION_WITH_PG)
        mcount_internal(kind == INLINED_FUNCTION ? place : (uintptr_t)site, callee);
}

ARCPROF_PUBLIC __attribute__((weak)) void __cyg_profile_func_exit(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site)
{
    (void)function;
    (void)site;
}
