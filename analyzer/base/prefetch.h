/* A large profile is far bigger than the cache, and is visited in no order. Asking for the memory
 * of a whole batch at once lets the waits overlap, which keeps a report's time linear. */
#ifndef ANALYZER_BASE_PREFETCH_H
#define ANALYZER_BASE_PREFETCH_H

#define PREFETCH_BATCH 32

static inline void prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile(
        ""); /* Without this, GCC drops the calls of a function that only prefetches. */
}

#endif
