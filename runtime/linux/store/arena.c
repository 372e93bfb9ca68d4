#include "runtime/linux/store/arena.h"

#include "runtime/core/block.h"
#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/lock.h"
#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/os/system.h"

#include <sys/mman.h>
#include <sys/resource.h>

enum {
    /* A new segment adds a quarter to the arena. Faster growth would waste more of a limited
     * address space, and mlockall() makes all of a segment resident. */
    GROWTH_DIVISOR = 4,
    MIN_SEGMENT_SIZE = 512 << 10,
    MAX_SEGMENT_SIZE = 1 << 30,
    SEGMENT_ALIGNMENT = 64 << 10, /* a multiple of every page size */
    FILE_SEGMENTS = 48,           /* anonymous ones take the later numbers, or 0 without a file */
    SEGMENTS = 96,
    /* Memory that is set aside in advance takes at most this fraction of RLIMIT_AS. */
    SPARE_SHARE = 32,
    SPARE_SIZE = 1 << 20,
    SPARE_SIZE_WITHOUT_FILE = 16 << 20,
    FOR_SANDBOXES = 1, /* a flag in a segment's size */
    LINE = 64,
    REF_OFFSET_BITS = 24,
    RECORD_ALIGNMENT = 8,
};

/* The two ends of a segment. */
enum side { FRONT, BACK };

struct segment {
    /* The low half counts the bytes taken at the front, and the high half those at the back. */
    _Alignas(8) _Atomic uint64_t taken;
    /* These are for segments of the file. Whoever first needs a segment chooses its size. */
    atomic_uint size_and_flag;
    atomic_uint reserved[2]; /* the bytes at each side that have disk space */
    struct arcprof_totals totals;
};

/* The start of segment 0. */
struct directory {
    struct arcprof_arena_header header;
    struct arcprof_run_block run_block;
    struct arcprof_block block; /* hides the rest from readers */
    atomic_uint file_segments, anonymous_segments;
    struct segment segments[SEGMENTS];
};

_Static_assert(sizeof(struct directory) <= 4096, "arcprof_live_create() reserves one page");

/* This process's view of the arena. */
static struct {
    struct directory *directory;
    struct mapping {
        char *_Atomic base; /* stored last */
        uint32_t size;
        bool in_file;
    } mappings[SEGMENTS];
    atomic_size_t anonymous_size;
} arena;

static size_t round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

/* The size of a segment that follows `total` bytes of others, and has room for `needed` bytes. */
static uint32_t next_segment_size(uint64_t total, size_t needed)
{
    uint64_t size = total / GROWTH_DIVISOR;
    size = size < MAX_SEGMENT_SIZE ? size : MAX_SEGMENT_SIZE;
    size = size > needed + LINE ? size : needed + LINE;
    return (uint32_t)round_up(size > MIN_SEGMENT_SIZE ? (size_t)size : MIN_SEGMENT_SIZE,
                              SEGMENT_ALIGNMENT);
}

static size_t within_address_limit(size_t spare_size)
{
    uint64_t most = arcprof_limit(RLIMIT_AS) / SPARE_SHARE;
    return spare_size < most ? spare_size : (size_t)most;
}

static uint32_t file_segment_size(unsigned index)
{
    return arena.directory->segments[index].size_and_flag & ~(uint32_t)FOR_SANDBOXES;
}

static bool is_for_sandboxes(unsigned index)
{
    return arena.directory->segments[index].size_and_flag & FOR_SANDBOXES;
}

static uint64_t file_offset(unsigned index)
{
    uint64_t offset = 0;
    for (unsigned i = 0; i < index; i++)
        offset += file_segment_size(i);
    return offset;
}

static void set_mapping(unsigned index, char *base, uint32_t size, bool in_file)
{
    arena.mappings[index].size = size;
    arena.mappings[index].in_file = in_file;
    arena.mappings[index].base = base;
}

/* Maps the earlier segments too, since the live file is mapped in order. */
static bool map_file_segment(unsigned index)
{
    if (arcprof_is_sandboxed())
        return false;
    arcprof_lock(&arcprof_gate.arena_lock);
    for (unsigned i = 1; i <= index && arena.mappings[i - 1].base; i++) {
        uint32_t size = file_segment_size(i);
        if (!arena.mappings[i].base)
            set_mapping(i, arcprof_live_map(file_offset(i), size), size, true);
    }
    arcprof_unlock(&arcprof_gate.arena_lock);
    return arena.mappings[index].base != NULL;
}

static bool reach(unsigned index)
{
    return arena.mappings[index].base ||
           (index < arena.directory->file_segments && map_file_segment(index));
}

/* If another thread or process adds the segment first, its size and flag stand. */
static bool add_file_segment(unsigned index, size_t needed, uint32_t flag)
{
    if (index >= FILE_SEGMENTS || !arena.mappings[0].in_file || arcprof_is_sandboxed())
        return false;
    atomic_compare_exchange_strong(&arena.directory->segments[index].size_and_flag, &(unsigned){0},
                                   next_segment_size(file_offset(index), needed) | flag);
    if (!map_file_segment(index))
        return false;
    atomic_compare_exchange_strong(&arena.directory->file_segments, &index, index + 1);
    return true;
}

/* Adds nothing, but succeeds, if another thread has added one since the caller saw `seen_size`. */
static bool add_anonymous_segment(size_t seen_size, size_t needed)
{
    if (arcprof_is_sandboxed())
        return false;
    arcprof_lock(&arcprof_gate.arena_lock);
    bool added = arena.anonymous_size != seen_size;
    uint32_t size = next_segment_size(seen_size, needed);
    char *base = added ? NULL : arcprof_map(size, MAP_SHARED | MAP_NORESERVE, -1, 0);
    if (base) {
        unsigned index = FILE_SEGMENTS + arena.directory->anonymous_segments++;
        added = index < SEGMENTS;
        if (added) {
            set_mapping(index, base, size, false);
            arena.anonymous_size += size;
        } else {
            arcprof_unmap(base, size);
        }
    }
    arcprof_unlock(&arcprof_gate.arena_lock);
    return added;
}

bool arcprof_arena_create(const char *output)
{
    for (unsigned i = 0; i < SEGMENTS; i++)
        arena.mappings[i].base = NULL;
    arena.anonymous_size = 0;
    char *base = arcprof_live_create(output, MIN_SEGMENT_SIZE);
    bool in_file = base != NULL;
    if (!in_file)
        base = arcprof_map(MIN_SEGMENT_SIZE, MAP_SHARED, -1, 0);
    set_mapping(0, base, MIN_SEGMENT_SIZE, in_file);
    struct directory *directory = arena.directory = (struct directory *)base;
    if (!directory)
        return false;
    arcprof_block_begin(&directory->run_block.block, sizeof directory->run_block);
    arcprof_block_begin(&directory->block, sizeof *directory - offsetof(struct directory, block));
    directory->file_segments = in_file;
    directory->segments[0].taken = sizeof *directory;
    directory->segments[0].size_and_flag = MIN_SEGMENT_SIZE;
    directory->segments[0].reserved[FRONT] = (unsigned)arcprof_page_size();
    arcprof_arena_publish(&directory->header, 0);
    return true;
}

struct arcprof_run_block *arcprof_arena_run_block(void)
{
    return &arena.directory->run_block;
}

void arcprof_arena_expect_children(void)
{
    size_t size = arena.mappings[0].in_file ? SPARE_SIZE : SPARE_SIZE_WITHOUT_FILE;
    if (arena.anonymous_size == 0 && !arcprof_is_sandboxed())
        add_anonymous_segment(0, within_address_limit(size));
}

enum arcprof_departure arcprof_arena_leave(bool file_stays)
{
    /* The lock keeps this process's other threads from adding a segment past the cut. */
    arcprof_lock(&arcprof_gate.arena_lock);
    enum arcprof_departure departure =
        arcprof_live_leave(file_stays ? file_offset(FILE_SEGMENTS) : 0);
    arcprof_unlock(&arcprof_gate.arena_lock);
    return departure;
}

/* Makes sure that the `size` bytes at one side of a mapped segment have disk space. */
static bool reserve(unsigned index, enum side side, size_t size)
{
    const struct mapping *mapping = &arena.mappings[index];
    atomic_uint *reserved = &arena.directory->segments[index].reserved[side];
    unsigned old = *reserved;
    if (!mapping->in_file || size <= old)
        return true;
    size = round_up(size, arcprof_page_size());
    char *start = mapping->base + (side == FRONT ? old : mapping->size - size);
    if (arcprof_is_sandboxed() || !arcprof_live_reserve(start, size - old))
        return false;
    while (old < size && !atomic_compare_exchange_weak(reserved, &old, (unsigned)size))
        continue;
    return true;
}

static uint32_t free_bytes(unsigned index, uint64_t taken)
{
    /* The last line holds the byte that arcprof_live_map() may zero. */
    return arena.mappings[index].size - LINE - (uint32_t)taken - (uint32_t)(taken >> 32);
}

/* Goes in steps, so that a disk which is nearly full still gives what it has. */
static void reserve_whole_segment(unsigned index)
{
    enum { STEPS = 16, STEPS_FOR_RECORDS = 2 };
    size_t step = arena.mappings[index].size / STEPS;
    for (size_t i = 1; i <= STEPS; i++)
        if (!reserve(index, FRONT, i * step * STEPS_FOR_RECORDS / STEPS) ||
            !reserve(index, BACK, i * step - i * step * STEPS_FOR_RECORDS / STEPS))
            return;
    /* All of it has space now, so the two sides may meet anywhere. */
    struct segment *segment = &arena.directory->segments[index];
    segment->reserved[FRONT] = segment->reserved[BACK] = arena.mappings[index].size;
}

void arcprof_arena_expect_sandbox(size_t size)
{
    size = within_address_limit(size);
    if (!arena.mappings[0].in_file)
        arcprof_arena_expect_children();
    for (unsigned i = 0;
         i < arena.directory->file_segments || add_file_segment(i, size, FOR_SANDBOXES); i++) {
        if (!reach(i))
            return;
        if (is_for_sandboxes(i) && free_bytes(i, arena.directory->segments[i].taken) >= size / 2) {
            reserve_whole_segment(i);
            return;
        }
    }
}

struct location {
    uint32_t segment, offset;
};

enum outcome { TAKEN, NO_ROOM, NO_DISK_SPACE };

/* Takes bytes from the mapped segment that `location` names, and fills in their offset. */
static enum outcome take_from(struct location *location, size_t size, enum side side)
{
    unsigned index = location->segment, shift = side == FRONT ? 0 : 32;
    _Atomic uint64_t *cursor = &arena.directory->segments[index].taken;
    uint64_t taken = *cursor;
    do {
        if (size > free_bytes(index, taken))
            return NO_ROOM;
        uint32_t depth = (uint32_t)(taken >> shift) + (uint32_t)size + (side == FRONT ? 0 : LINE);
        if (!reserve(index, side, depth))
            return NO_DISK_SPACE;
        location->offset = side == FRONT ? (uint32_t)taken : arena.mappings[index].size - depth;
    } while (!atomic_compare_exchange_weak(cursor, &taken, taken + ((uint64_t)size << shift)));
    return TAKEN;
}

static bool take_from_file(struct location *location, size_t size, enum side side)
{
    bool is_sandboxed = arcprof_is_sandboxed(), is_disk_full = false;
    for (unsigned i = 0;
         i < arena.directory->file_segments || (!is_disk_full && add_file_segment(i, size, 0));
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

static bool take_from_memory(struct location *location, size_t size, enum side side)
{
    size_t seen_size;
    do {
        seen_size = arena.anonymous_size;
        for (location->segment = 0; location->segment < SEGMENTS; location->segment++) {
            const struct mapping *mapping = &arena.mappings[location->segment];
            if (mapping->base && !mapping->in_file && take_from(location, size, side) == TAKEN)
                return true;
        }
    } while (add_anonymous_segment(seen_size, size));
    return false;
}

static bool take(struct location *location, size_t size, enum side side)
{
    if (size > MAX_SEGMENT_SIZE - LINE)
        return false;
    if (take_from_file(location, size, side))
        return true;
    /* A sandboxed process writes no profile, so what its file lacks would be lost uncounted. */
    if ((arcprof_is_sandboxed() && arena.mappings[0].in_file) ||
        !take_from_memory(location, size, side))
        return false;
    __atomic_fetch_or(&arena.directory->run_block.block.flags, ARCPROF_RUN_SPILLED,
                      __ATOMIC_RELAXED);
    return true;
}

struct arcprof_block *arcprof_arena_add_record(size_t size)
{
    struct location location;
    size = round_up(size, RECORD_ALIGNMENT);
    if (!take(&location, size, FRONT))
        return NULL;
    struct arcprof_block *block = (void *)(arena.mappings[location.segment].base + location.offset);
    arcprof_block_begin(block, size);
    return block;
}

arcprof_ref arcprof_arena_add_table(size_t size)
{
    struct location location;
    if (!take(&location, round_up(size, LINE), BACK))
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

/* Skips zeros, which are a record that is being made or whose maker was killed. A search can pass
 * the size just before it is stored, and stop in the body. The size is stored before the body, so
 * this searches again until it finds no earlier word. */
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
