/* The runtime's arcs, summed by callee at one moment. Call these inside a guard. */
#ifndef RUNTIME_CLASSIC_CALL_COUNTS_H
#define RUNTIME_CLASSIC_CALL_COUNTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zero is an empty set. */
struct arcprof_call_counts {
    struct arcprof_call_count {
        uintptr_t callee; /* 0 in a free slot */
        uint64_t count;
    } *slots;
    size_t capacity, used;
};

/* Fills an empty set. False if there is no memory for it. */
bool arcprof_call_counts_take(struct arcprof_call_counts *counts);
void arcprof_call_counts_clear(struct arcprof_call_counts *counts);

/* Leaves in `counts` the calls made since `earlier` was taken. */
void arcprof_call_counts_subtract(struct arcprof_call_counts *counts,
                                  const struct arcprof_call_counts *earlier);

#endif
