/* Keeps a TIMING block for each timed region. */
#include "arcprof/timing.h"

#include "runtime/core/block.h"
#include "runtime/firmware/state.h"

enum {
    NAME_SIZE = sizeof((struct arcprof_timing_block *)NULL)->name,
    ENTRIES = 30, /* a multiple of the 6 words that a dump on a console sends at a time */
    HASH_DIGITS = 4,
};

struct timing {
    struct arcprof_timing_block head;
    uint32_t entries[ENTRIES]; /* those of the longest runs, in no order */
};

static struct {
    uint32_t (*counter)(void);
    uint32_t hz;
    unsigned regions;
    /* The last block is shared by the regions that find all the others taken. */
    struct timing *first, *last;
} timings;

/* Fills `name` with `text` and zeros. A text that is too long ends in `~` and a hash of all of it,
 * which keeps it apart from others that start alike. */
static void arcprof_make_name(char *name, const char *text)
{
    uint32_t hash = 0;
    unsigned length = 0;
    for (; text[length]; length++)
        hash = (hash + (uint8_t)text[length]) * ARCPROF_HASH_MULTIPLIER;
    for (unsigned i = 0; i < NAME_SIZE; i++)
        name[i] = i < length ? text[i] : '\0';
    if (length <= NAME_SIZE)
        return;
    name[NAME_SIZE - HASH_DIGITS - 1] = '~';
    for (unsigned i = NAME_SIZE - HASH_DIGITS; i < NAME_SIZE; i++, hash <<= 4)
        name[i] = "0123456789abcdef"[hash >> 28];
}

/* The blocks take at most half of what the buffer has beyond the smallest. */
static uint8_t *arcprof_add_timings(uint8_t *start, size_t size)
{
    struct timing *next = timings.first = (void *)start;
    size_t room = (size - ARCPROF_MIN_BUFFER) / 2;
    timings.last = NULL;
    for (unsigned i = 0; i <= timings.regions && room >= sizeof *next; i++, room -= sizeof *next) {
        arcprof_block_begin(&next->head.block, sizeof *next);
        next->head.hz = timings.hz;
        arcprof_block_publish(&next->head.block, ARCPROF_BLOCK_TIMING);
        timings.last = next++;
    }
    if (timings.last)
        arcprof_make_name(timings.last->head.name, "<regions without room>");
    return (uint8_t *)next;
}

void arcprof_timing_init(uint32_t (*counter)(void), uint32_t hz, unsigned regions)
{
    timings.counter = counter;
    timings.hz = hz;
    timings.regions = regions;
    arcprof_state.add_timings = arcprof_add_timings;
}

uint32_t arcprof_cycles(void)
{
    return timings.counter ? timings.counter() : 0;
}

/* Gives a free block to this name, and tells whether the block now has the name. */
static bool arcprof_claim_timing(struct arcprof_timing_block *head, const char *name, uint32_t key)
{
    bool same = true;
    uintptr_t lock = arcprof_port_lock();
    for (unsigned i = 0; i < NAME_SIZE; i++) {
        if (head->key == 0)
            head->name[i] = name[i];
        same &= head->name[i] == name[i];
    }
    if (head->key == 0)
        head->key = key;
    arcprof_port_unlock(lock);
    return same;
}

/* The address of the name finds a block quickly. Its text is compared only if that fails. */
static struct timing *arcprof_find_timing(const char *text)
{
    uint32_t key = (uint32_t)(uintptr_t)text;
    struct timing *timing = timings.first;
    for (; timing < timings.last; timing++)
        if (timing->head.key == key)
            return timing;
    char name[NAME_SIZE];
    arcprof_make_name(name, text);
    for (timing = timings.first; timing < timings.last; timing++)
        if (arcprof_claim_timing(&timing->head, name, key))
            break;
    return timing;
}

/* An entry whose count is full stays, and its bucket goes on in another. When none is free, the
 * lowest bucket is given up. */
static void arcprof_count_in_bucket(struct timing *timing, uint32_t bucket)
{
    enum { ONE = 1 << ARCPROF_TIMING_BUCKET_BITS };
    uint32_t *lowest = timing->entries;
    if (bucket < timing->head.floor)
        return;
    for (uint32_t *entry = timing->entries; entry < timing->entries + ENTRIES; entry++) {
        if (*entry == 0 || (*entry % ONE == bucket && *entry + ONE > *entry)) {
            *entry = (*entry | bucket) + ONE;
            return;
        }
        if (*entry % ONE < *lowest % ONE)
            lowest = entry;
    }
    uint32_t given_up = *lowest % ONE < bucket ? *lowest % ONE : bucket;
    if (timing->head.floor <= given_up)
        timing->head.floor = given_up + 1;
    if (given_up != bucket)
        *lowest = ONE | bucket;
}

void arcprof_time_since(const char *name, uint32_t start)
{
    uint32_t cycles = arcprof_cycles() - start;
    if (!timings.last || !arcprof_is_recording())
        return;
    struct timing *timing = arcprof_find_timing(name);
    uint32_t bucket = arcprof_timing_bucket(cycles);
    uintptr_t lock = arcprof_port_lock();
    if (arcprof_is_recording()) {
        timing->head.count++;
        timing->head.total += cycles;
        if (cycles > timing->head.longest)
            timing->head.longest = cycles;
        arcprof_count_in_bucket(timing, bucket);
    }
    arcprof_port_unlock(lock);
}

void arcprof_end_scope(const struct arcprof_scope *scope)
{
    arcprof_time_since(scope->name, scope->start);
}
