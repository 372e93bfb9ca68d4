#include "runtime/linux/store/arena.h"

#include "runtime/core/block.h"
#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/store/directory.h"

/* A reference holds a segment's number, above an offset in cache lines. */
enum { REF_OFFSET_BITS = 24, RECORD_ALIGNMENT = 8 };

/* Maps the segment if another process has added it. False if it is out of this process's reach. */
static inline bool reach(unsigned index)
{
    return arcprof_arena.mappings[index].base ||
           (index < arcprof_arena.directory->file_segments && arcprof_segment_map(index));
}

struct location {
    uint32_t segment, offset;
};

enum outcome { TAKEN, NO_ROOM, NO_DISK_SPACE };

/* Takes bytes from the mapped segment that `location` names, and fills in their offset. */
static enum outcome take_from(struct location *location, size_t size, enum arcprof_side side)
{
    unsigned index = location->segment, shift = side == ARCPROF_FRONT ? 0 : 32;
    _Atomic uint64_t *cursor = &arcprof_arena.directory->segments[index].taken;
    uint64_t taken = *cursor;
    do {
        if (size > free_bytes(index, taken))
            return NO_ROOM;
        uint32_t depth =
            (uint32_t)(taken >> shift) + (uint32_t)size + (side == ARCPROF_FRONT ? 0 : LINE);
        if (!arcprof_segment_reserve(index, side, depth))
            return NO_DISK_SPACE;
        location->offset =
            side == ARCPROF_FRONT ? (uint32_t)taken : arcprof_arena.mappings[index].size - depth;
    } while (!atomic_compare_exchange_weak(cursor, &taken, taken + ((uint64_t)size << shift)));
    return TAKEN;
}

static bool take_from_file(struct location *location, size_t size, enum arcprof_side side)
{
    bool is_sandboxed = arcprof_is_sandboxed(), is_disk_full = false;
    for (unsigned i = 0; i < arcprof_arena.directory->file_segments ||
                         (!is_disk_full && arcprof_segment_add_to_file(i, size, 0));
         i++) {
        if (!reach(i))
            return false;
        if (is_for_sandboxes(i) && !is_sandboxed)
            continue;
        location->segment = i;
        enum outcome outcome = take_from(location, size, side);
        if (outcome == TAKEN)
            return true;
        is_disk_full |= outcome == NO_DISK_SPACE;
    }
    return false;
}

static bool take_from_memory(struct location *location, size_t size, enum arcprof_side side)
{
    size_t seen_size;
    do {
        seen_size = arcprof_arena.anonymous_size;
        for (location->segment = 0; location->segment < SEGMENTS; location->segment++) {
            const struct mapping *mapping = &arcprof_arena.mappings[location->segment];
            if (mapping->base && !mapping->in_file && take_from(location, size, side) == TAKEN)
                return true;
        }
    } while (arcprof_segment_add_anonymous(seen_size, size));
    return false;
}

static bool take(struct location *location, size_t size, enum arcprof_side side)
{
    if (size > MAX_SEGMENT_SIZE - LINE)
        return false;
    if (take_from_file(location, size, side))
        return true;
    /* A sandboxed process writes no profile, so what its file lacks would be lost uncounted. */
    if ((arcprof_is_sandboxed() && arcprof_arena.mappings[0].in_file) ||
        !take_from_memory(location, size, side))
        return false;
    __atomic_fetch_or(&arcprof_arena.directory->run_block.block.flags, ARCPROF_RUN_SPILLED,
                      __ATOMIC_RELAXED);
    return true;
}

struct arcprof_block *arcprof_arena_add_record(size_t size)
{
    struct location location;
    size = round_up(size, RECORD_ALIGNMENT);
    if (!take(&location, size, ARCPROF_FRONT))
        return NULL;
    struct arcprof_block *block =
        (void *)(arcprof_arena.mappings[location.segment].base + location.offset);
    arcprof_block_begin(block, size);
    return block;
}

arcprof_ref arcprof_arena_add_table(size_t size)
{
    struct location location;
    if (!take(&location, round_up(size, LINE), ARCPROF_BACK))
        return 0;
    return location.segment << REF_OFFSET_BITS | location.offset / LINE;
}

void *arcprof_arena_at(arcprof_ref ref)
{
    unsigned index = ref >> REF_OFFSET_BITS;
    size_t offset = (size_t)(ref & ((1U << REF_OFFSET_BITS) - 1)) * LINE;
    return ref && reach(index) ? arcprof_arena.mappings[index].base + offset : NULL;
}

static uint32_t first_word_in_use(const char *base, uint32_t offset, uint32_t end)
{
    while (offset < end && !__atomic_load_n((const uint32_t *)(base + offset), __ATOMIC_ACQUIRE))
        offset += RECORD_ALIGNMENT;
    return offset;
}

/* Returns the offset of the next record. It skips zeros, which are a record that is being made or
 * whose maker was killed. A search can pass a record's size just before that is stored, and stop in
 * its body, so this searches again until it finds no earlier word. */
static uint32_t next_record(const char *base, uint32_t offset, uint32_t end)
{
    for (uint32_t found; (found = first_word_in_use(base, offset, end)) != end;)
        end = found;
    return end;
}

void *arcprof_arena_next(struct arcprof_records *records)
{
    for (; records->segment < SEGMENTS; records->segment++, records->offset = 0) {
        if (!reach(records->segment))
            continue;
        char *base = arcprof_arena.mappings[records->segment].base;
        uint32_t end = (uint32_t)arcprof_arena.directory->segments[records->segment].taken;
        if (records->segment == 0 && records->offset == 0)
            records->offset = sizeof *arcprof_arena.directory;
        while ((records->offset = next_record(base, records->offset, end)) < end) {
            struct arcprof_block *block = (void *)(base + records->offset);
            records->offset += block->size;
            if (__atomic_load_n(&block->type, __ATOMIC_ACQUIRE) == records->type)
                return block;
        }
    }
    return NULL;
}

bool arcprof_arena_has_private_data(void)
{
    for (unsigned i = FILE_SEGMENTS; i < SEGMENTS; i++)
        if (arcprof_arena.mappings[i].base && arcprof_arena.directory->segments[i].taken)
            return true;
    return false;
}

struct arcprof_totals *arcprof_arena_segment_totals(const void *table)
{
    for (unsigned i = FILE_SEGMENTS; i < SEGMENTS; i++) {
        const struct mapping *mapping = &arcprof_arena.mappings[i];
        if (mapping->base && (uintptr_t)table - (uintptr_t)mapping->base < mapping->size)
            return &arcprof_arena.directory->totals[i - FILE_SEGMENTS];
    }
    return NULL;
}

void arcprof_arena_clear_totals(void)
{
    for (unsigned i = FILE_SEGMENTS; i < SEGMENTS; i++)
        if (arcprof_arena.mappings[i].base)
            arcprof_arena.directory->totals[i - FILE_SEGMENTS] = (struct arcprof_totals){0};
}

struct arcprof_totals arcprof_arena_unreachable_totals(void)
{
    struct arcprof_totals sum = {0};
    for (unsigned i = FILE_SEGMENTS; i < SEGMENTS; i++) {
        if (!arcprof_arena.mappings[i].base) {
            sum.calls += arcprof_arena.directory->totals[i - FILE_SEGMENTS].calls;
            sum.samples += arcprof_arena.directory->totals[i - FILE_SEGMENTS].samples;
        }
    }
    return sum;
}
