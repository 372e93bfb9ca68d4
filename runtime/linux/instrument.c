/* The hooks of -finstrument-functions. Weak, since programs define their own. */
#include "arcprof/arcprof.h"
#include "runtime/linux/gate.h"
#include "runtime/linux/guard.h"
#include "runtime/linux/modules.h"
#include "runtime/linux/system.h"
#include "runtime/linux/unwind/eh_frame.h"

enum { KNOWN_PLACES = 16384, PROBES = 4, LONGEST_PROLOGUE = 256 };

/* Places that have called the hook: the address, complemented if the function there is inlined. */
static atomic_uintptr_t known_places[KNOWN_PLACES];

/* A function's first call of the hook is for itself, even if it is a clone at another address. */
static bool is_first_in_function(uintptr_t place, uintptr_t start)
{
    if (place - start > LONGEST_PROLOGUE)
        return false;
    for (uintptr_t i = start / 4; i < place / 4 + PROBES; i++) {
        uintptr_t known = known_places[i % KNOWN_PLACES];
        if (known > start && known < place)
            return false;
    }
    return true;
}

static bool lies_in_another_function(uintptr_t place, uintptr_t function)
{
    const uintptr_t thumb_bit = 1;
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    const struct arcprof_unwind_table *table = arcprof_modules_unwind_table(place);
    struct arcprof_memory memory = {0};
    struct arcprof_fde fde;
    bool found = table && arcprof_fde_find(table, &memory, place - 1, &fde);
    arcprof_guard_leave(&guard);
    return found && (fde.start | thumb_bit) != (function | thumb_bit) &&
           !is_first_in_function(place, fde.start);
}

static bool is_inlined(uintptr_t place, uintptr_t function)
{
    atomic_uintptr_t *entry;
    for (uintptr_t i = 0, known = 1; known && i < PROBES; i++) {
        entry = &known_places[(place / 4 + i) % KNOWN_PLACES];
        known = atomic_load_explicit(entry, memory_order_relaxed);
        if (known == place || known == ~place)
            return known != place;
    }
    bool inlined = lies_in_another_function(place, function);
    atomic_store_explicit(entry, inlined ? ~place : place, memory_order_relaxed);
    return inlined;
}

/* An inlined function passes the return address of the function that it has become part of. Its
 * true caller is that function. */
ARCPROF_PUBLIC __attribute__((weak)) void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_enter(void *function, void *site)
{
    if (!arcprof_gate.open || arcprof_current_guard)
        return;
    uintptr_t place = (uintptr_t)__builtin_return_address(0), callee = (uintptr_t)function;
    mcount_internal(is_inlined(place, callee) ? place : (uintptr_t)site, callee);
}

ARCPROF_PUBLIC __attribute__((weak)) void __cyg_profile_func_exit(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site)
{
    (void)function;
    (void)site;
}
