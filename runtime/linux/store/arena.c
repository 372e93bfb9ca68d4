#include "runtime/linux/store/arena.h"

#include "runtime/core/block.h"
#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/lock.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/store/live_file.h"

#include <sys/mman.h>

enum {
    /* Modest, since mlockall() makes all of a segment resident. Each is twice the one before. */
    FIRST_SIZE = 512 << 10,
    MAX_DOUBLINGS = 11,
    FILE_SEGMENTS = 24, /* anonymous ones take the later numbers, or 0 if there is no file */
    SEGMENTS = 64,
    SPARE_DOUBLINGS = 1,
    SPARE_DOUBLINGS_WITHOUT_FILE = 5,
    LINE = 64,
    REF_OFFSET_BITS = 26,
    RECORD_ALIGNMENT = 8,
};

struct segment {
    /* The bytes taken at the front, and above them those taken at the back. */
    _Alignas(8) _Atomic uint64_t taken;
    struct arcprof_totals totals;
};

struct directory {
    struct arcprof_arena_header header;
    struct arcprof_run_block run_block;
    struct arcprof_block block; /* the rest is private */
    atomic_uint file_segments, anonymous_segments;
    struct segment segments[SEGMENTS];
};

/* This process's view. */
static struct {
    struct directory *directory;
    struct mapping {
        char *_Atomic base;
        uint32_t size;
        bool in_file;
    } mappings[SEGMENTS];
    unsigned anonymous_doublings;
} arena;

static uint32_t doubled_size(unsigned doublings)
{
    return (uint32_t)FIRST_SIZE << (doublings < MAX_DOUBLINGS ? doublings : MAX_DOUBLINGS);
}

static void set_mapping(unsigned index, char *base, uint32_t size, bool in_file)
{
    arena.mappings[index].size = size;
    arena.mappings[index].in_file = in_file;
    arena.mappings[index].base = base;
}

static bool map_file_segment(unsigned index)
{
    uint64_t offset = 0;
    for (unsigned i = 0; i < index; i++)
        offset += doubled_size(i);
    arcprof_lock(&arcprof_gate.arena_lock);
    if (!arena.mappings[index].base) {
        uint32_t size = doubled_size(index);
        set_mapping(index, arcprof_live_map(offset, size), size, true);
    }
    arcprof_unlock(&arcprof_gate.arena_lock);
    return arena.mappings[index].base != NULL;
}

static bool reach(unsigned index)
{
    return arena.mappings[index].base ||
           (index < arena.directory->file_segments && map_file_segment(index));
}

static bool add_file_segment(unsigned index)
{
    if (index >= FILE_SEGMENTS || !arena.mappings[0].in_file || !map_file_segment(index))
        return false;
    atomic_compare_exchange_strong(&arena.directory->file_segments, &index, index + 1);
    return true;
}

/* Does nothing if another thread has added one since the caller saw `seen` doublings. */
static bool add_anonymous_segment(unsigned seen, unsigned doublings)
{
    arcprof_lock(&arcprof_gate.arena_lock);
    bool added = arena.anonymous_doublings != seen;
    uint32_t size = doubled_size(doublings);
    char *base = added ? NULL : arcprof_map(size, MAP_SHARED | MAP_NORESERVE, -1, 0);
    if (base) {
        unsigned index = FILE_SEGMENTS + arena.directory->anonymous_segments++;
        added = index < SEGMENTS;
        if (added) {
            set_mapping(index, base, size, false);
            arena.anonymous_doublings = doublings;
        } else {
            arcprof_unmap(base, size);
        }
    }
    arcprof_unlock(&arcprof_gate.arena_lock);
    return added;
}

static bool begin_in_file(const char *output)
{
    if (!arcprof_live_create(output))
        return false;
    if (map_file_segment(0) &&
        arcprof_live_reserve(arena.mappings[0].base, sizeof *arena.directory))
        return true;
    arcprof_live_remove();
    return false;
}

bool arcprof_arena_create(const char *output)
{
    for (unsigned i = 0; i < SEGMENTS; i++)
        arena.mappings[i].base = NULL;
    arena.anonymous_doublings = 0;
    bool in_file = begin_in_file(output);
    if (!in_file)
        set_mapping(0, arcprof_map(FIRST_SIZE, MAP_SHARED, -1, 0), FIRST_SIZE, false);
    struct directory *directory = arena.directory = (struct directory *)arena.mappings[0].base;
    if (!directory)
        return false;
    arcprof_block_begin(&directory->run_block.block, sizeof directory->run_block);
    arcprof_block_begin(&directory->block, sizeof *directory - offsetof(struct directory, block));
    directory->file_segments = in_file;
    directory->segments[0].taken = sizeof *directory;
    arcprof_arena_publish(&directory->header, 0);
    return true;
}

struct arcprof_run_block *arcprof_arena_run_block(void)
{
    return &arena.directory->run_block;
}

void arcprof_arena_expect_children(void)
{
    if (arena.anonymous_doublings == 0)
        add_anonymous_segment(0, arena.mappings[0].in_file ? SPARE_DOUBLINGS
                                                           : SPARE_DOUBLINGS_WITHOUT_FILE);
}

struct location {
    uint32_t segment, offset;
};

static bool take_from(struct location *location, size_t size, bool at_front)
{
    if (!reach(location->segment))
        return false;
    const struct mapping *mapping = &arena.mappings[location->segment];
    _Atomic uint64_t *cursor = &arena.directory->segments[location->segment].taken;
    uint32_t usable = mapping->size - LINE; /* the last byte belongs to arcprof_live_map() */
    uint64_t taken = *cursor;
    do {
        uint32_t front = (uint32_t)taken, back = (uint32_t)(taken >> 32);
        if (size > usable - front - back)
            return false;
        location->offset = at_front ? front : usable - back - (uint32_t)size;
        if (mapping->in_file && !arcprof_live_reserve(mapping->base + location->offset, size))
            return false;
    } while (!atomic_compare_exchange_weak(cursor, &taken,
                                           taken + ((uint64_t)size << (at_front ? 0 : 32))));
    return true;
}

static bool take_from_file(struct location *location, size_t size, bool at_front)
{
    for (unsigned i = 0; i < arena.directory->file_segments || add_file_segment(i); i++) {
        location->segment = i;
        if (take_from(location, size, at_front))
            return true;
        /* If there was room here, then the disk is full, and a further segment is no use. */
        uint64_t taken = arena.directory->segments[i].taken;
        if ((uint32_t)taken + (taken >> 32) + size + LINE <= doubled_size(i))
            break;
    }
    return false;
}

static bool take(struct location *location, size_t size, bool at_front)
{
    if (size >= doubled_size(MAX_DOUBLINGS))
        return false;
    if (take_from_file(location, size, at_front))
        return true;
    unsigned seen;
    do {
        seen = arena.anonymous_doublings;
        for (location->segment = 0; location->segment < SEGMENTS; location->segment++)
            if (!arena.mappings[location->segment].in_file && take_from(location, size, at_front)) {
                __atomic_fetch_or(&arena.directory->run_block.block.flags, ARCPROF_RUN_SPILLED,
                                  __ATOMIC_RELAXED);
                return true;
            }
    } while (add_anonymous_segment(seen, seen + 1));
    return false;
}

static size_t round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

struct arcprof_block *arcprof_arena_add_record(size_t size)
{
    struct location location;
    size = round_up(size, RECORD_ALIGNMENT);
    if (!take(&location, size, true))
        return NULL;
    struct arcprof_block *block = (void *)(arena.mappings[location.segment].base + location.offset);
    arcprof_block_begin(block, size);
    return block;
}

arcprof_ref arcprof_arena_add_table(size_t size)
{
    struct location location;
    if (!take(&location, round_up(size, LINE), false))
        return 0;
    return location.segment << REF_OFFSET_BITS | location.offset / LINE;
}

void *arcprof_arena_at(arcprof_ref ref)
{
    unsigned index = ref >> REF_OFFSET_BITS;
    size_t offset = (size_t)(ref & ((1U << REF_OFFSET_BITS) - 1)) * LINE;
    return ref && reach(index) ? arena.mappings[index].base + offset : NULL;
}

static uint32_t first_word_in_use(const char *base, uint32_t offset, uint32_t end)
{
    while (offset < end && !__atomic_load_n((const uint32_t *)(base + offset), __ATOMIC_ACQUIRE))
        offset += RECORD_ALIGNMENT;
    return offset;
}

/* Zeros are a record that is being made, or whose maker was killed. Its size is stored before its
 * body, so a word that two searches agree on is a size. */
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
        char *base = arena.mappings[records->segment].base;
        uint32_t end = (uint32_t)arena.directory->segments[records->segment].taken;
        if (records->segment == 0 && records->offset == 0)
            records->offset = sizeof *arena.directory;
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
        if (arena.mappings[i].base && arena.directory->segments[i].taken)
            return true;
    return false;
}

struct arcprof_totals *arcprof_arena_segment_totals(const void *table)
{
    for (unsigned i = FILE_SEGMENTS; i < SEGMENTS; i++) {
        const struct mapping *mapping = &arena.mappings[i];
        if (mapping->base && (uintptr_t)table - (uintptr_t)mapping->base < mapping->size)
            return &arena.directory->segments[i].totals;
    }
    return NULL;
}

void arcprof_arena_clear_totals(void)
{
    for (unsigned i = FILE_SEGMENTS; i < SEGMENTS; i++)
        if (arena.mappings[i].base)
            arena.directory->segments[i].totals = (struct arcprof_totals){0};
}

struct arcprof_totals arcprof_arena_unreachable_totals(void)
{
    struct arcprof_totals sum = {0};
    for (unsigned i = FILE_SEGMENTS; i < SEGMENTS; i++) {
        if (!arena.mappings[i].base) {
            sum.calls += arena.directory->segments[i].totals.calls;
            sum.samples += arena.directory->segments[i].totals.samples;
        }
    }
    return sum;
}
