/* Fills in struct arcprof_caller_cache for the calling thread. Call these inside a guard. */
#ifndef RUNTIME_LINUX_PATCH_CALLER_CACHE_H
#define RUNTIME_LINUX_PATCH_CALLER_CACHE_H

#include <stdbool.h>
#include <stdint.h>

/* Makes a frequent caller the one that the entry of `callee` counts by itself, if it has none yet.
 */
void arcprof_caller_cache_offer(uintptr_t caller, uintptr_t callee);

/* If `callee` has this caller in its cache, takes back one call and returns true. */
bool arcprof_caller_cache_take_back(uintptr_t caller, uintptr_t callee);

#endif
