#include "runtime/classic/call_counts.h"

#include "runtime/linux/os/system.h"
#include "runtime/linux/process/calls.h"

#include <sys/mman.h>

/* For functions that other threads first call while the counts are being taken. */
#define SPARE_SLOTS 1024

static struct arcprof_call_count *slot_of(const struct arcprof_call_counts *counts,
                                          uintptr_t callee)
{
    size_t index = (size_t)(callee * UINT64_C(0x9e3779b97f4a7c15) >> 32) % counts->capacity;
    while (counts->slots[index].callee != 0 && counts->slots[index].callee != callee)
        index = (index + 1) % counts->capacity;
    return &counts->slots[index];
}

static void make_room_for_arc(void *capacity, uintptr_t callee, uint64_t count)
{
    (void)callee;
    (void)count;
    *(size_t *)capacity += 2;
}

static void add_arc_to_counts(void *context, uintptr_t callee, uint64_t count)
{
    struct arcprof_call_counts *counts = context;
    struct arcprof_call_count *slot = slot_of(counts, callee);
    if (slot->callee == 0) {
        if (counts->used + 1 == counts->capacity)
            return; /* a search needs one free slot to end at */
        counts->used++;
        slot->callee = callee;
    }
    slot->count += count;
}

bool arcprof_call_counts_take(struct arcprof_call_counts *counts)
{
    size_t capacity = SPARE_SLOTS;
    arcprof_calls_visit(make_room_for_arc, &capacity);
    counts->slots = arcprof_map(capacity * sizeof *counts->slots, MAP_PRIVATE, -1, 0);
    if (!counts->slots)
        return false;
    counts->capacity = capacity;
    arcprof_calls_visit(add_arc_to_counts, counts);
    return true;
}

void arcprof_call_counts_clear(struct arcprof_call_counts *counts)
{
    if (counts->slots)
        arcprof_unmap(counts->slots, counts->capacity * sizeof *counts->slots);
    *counts = (struct arcprof_call_counts){0};
}

void arcprof_call_counts_subtract(struct arcprof_call_counts *counts,
                                  const struct arcprof_call_counts *earlier)
{
    for (size_t i = 0; counts->slots && i < earlier->capacity; i++) {
        struct arcprof_call_count *slot = slot_of(counts, earlier->slots[i].callee);
        /* A count that went down was reset in between. */
        if (slot->count >= earlier->slots[i].count)
            slot->count -= earlier->slots[i].count;
    }
}
