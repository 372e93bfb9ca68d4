#include "runtime/linux/patch/caller_cache.h"

#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/loader.h"
#include "runtime/linux/patch/counters.h"
#include "runtime/linux/patch/modules.h"
#include "runtime/linux/store/current_profile.h"

static struct arcprof_caller_cache *cache_of(uintptr_t callee)
{
    const struct arcprof_patched_module *module = arcprof_patched_module_at(callee);
    const struct arcprof_planned_function *function =
        module && module->plan ? arcprof_plan_function(module->plan, callee - module->base) : NULL;
    const struct arcprof_thread_profile *profile = arcprof_current_profile_peek();
    if (!function || !function->cache || !profile || !arcprof_gate.open)
        return NULL;
    uint64_t *area = arcprof_counters_area(arcprof_area_of_thread(profile->thread.id));
    return area ? (void *)(area + module->cells->first_counter +
                           arcprof_plan_cache_counter(module->plan, function->cache - 1))
                : NULL;
}

/* A new thread starts with its creator's counters, and is noticed by a miss at its first entry. The
 * C library makes that call, so it is never cached. */
void arcprof_caller_cache_offer(uintptr_t caller, uintptr_t callee)
{
    struct arcprof_caller_cache *cache = cache_of(callee);
    uint64_t target = arcprof_patched_target(caller);
    if (!cache || cache->return_address || target == ARCPROF_TARGET_VARIES ||
        arcprof_image_holds(arcprof_loader_libc(), caller))
        return;
    cache->caller = target;
    __atomic_store_n(&cache->return_address, caller, __ATOMIC_RELEASE);
}

bool arcprof_caller_cache_take_back(uintptr_t caller, uintptr_t callee)
{
    struct arcprof_caller_cache *cache = cache_of(callee);
    if (!cache || cache->return_address != caller)
        return false;
    cache->count--;
    return true;
}
