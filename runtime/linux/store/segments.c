#include "runtime/linux/store/segments.h"

#include "runtime/core/block.h"
#include "runtime/linux/os/gate.h"
#include "runtime/linux/os/lock.h"
#include "runtime/linux/os/sandbox.h"
#include "runtime/linux/os/system.h"
#include "runtime/linux/store/directory.h"

#include <sys/mman.h>
#include <sys/resource.h>

enum {
    /* A new segment adds a quarter to the arena. Faster growth would waste more of a limited
     * address space, and mlockall() makes all of a segment resident. */
    GROWTH_DIVISOR = 4,
    MIN_SEGMENT_SIZE = 512 << 10,
    SEGMENT_ALIGNMENT = 64 << 10, /* a multiple of every page size */
    /* Memory that is set aside in advance takes at most this fraction of RLIMIT_AS. */
    SPARE_SHARE = 32,
    SPARE_SIZE = 1 << 20,
    SPARE_SIZE_WITHOUT_FILE = 16 << 20,
};

struct arcprof_arena arcprof_arena;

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
    return arcprof_arena.directory->segments[index].size_and_flag & ~(uint32_t)FOR_SANDBOXES;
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
    arcprof_arena.mappings[index].size = size;
    arcprof_arena.mappings[index].in_file = in_file;
    arcprof_arena.mappings[index].base = base;
}

bool arcprof_segment_map(unsigned index)
{
    if (arcprof_is_sandboxed())
        return false;
    arcprof_lock(&arcprof_gate.arena_lock);
    for (unsigned i = 1; i <= index && arcprof_arena.mappings[i - 1].base; i++) {
        uint32_t size = file_segment_size(i);
        if (!arcprof_arena.mappings[i].base)
            set_mapping(i, arcprof_live_map(file_offset(i), size), size, true);
    }
    arcprof_unlock(&arcprof_gate.arena_lock);
    return arcprof_arena.mappings[index].base != NULL;
}

bool arcprof_segment_add_to_file(unsigned index, size_t needed, uint32_t flag)
{
    if (index >= FILE_SEGMENTS || !arcprof_arena.mappings[0].in_file || arcprof_is_sandboxed())
        return false;
    atomic_compare_exchange_strong(&arcprof_arena.directory->segments[index].size_and_flag,
                                   &(unsigned){0},
                                   next_segment_size(file_offset(index), needed) | flag);
    if (!arcprof_segment_map(index))
        return false;
    atomic_compare_exchange_strong(&arcprof_arena.directory->file_segments, &index, index + 1);
    return true;
}

bool arcprof_segment_add_anonymous(size_t seen_size, size_t needed)
{
    if (arcprof_is_sandboxed())
        return false;
    arcprof_lock(&arcprof_gate.arena_lock);
    bool added = arcprof_arena.anonymous_size != seen_size;
    uint32_t size = next_segment_size(seen_size, needed);
    char *base = added ? NULL : arcprof_map(size, MAP_SHARED | MAP_NORESERVE, -1, 0);
    if (base) {
        unsigned index = FILE_SEGMENTS + arcprof_arena.directory->anonymous_segments++;
        added = index < SEGMENTS;
        if (added) {
            set_mapping(index, base, size, false);
            arcprof_arena.anonymous_size += size;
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
        arcprof_arena.mappings[i].base = NULL;
    arcprof_arena.anonymous_size = 0;
    char *base = arcprof_live_create(output, MIN_SEGMENT_SIZE);
    bool in_file = base != NULL;
    if (!in_file)
        base = arcprof_map(MIN_SEGMENT_SIZE, MAP_SHARED, -1, 0);
    set_mapping(0, base, MIN_SEGMENT_SIZE, in_file);
    struct directory *directory = arcprof_arena.directory = (struct directory *)base;
    if (!directory)
        return false;
    arcprof_block_begin(&directory->run_block.block, sizeof directory->run_block);
    arcprof_block_begin(&directory->block, sizeof *directory - offsetof(struct directory, block));
    directory->file_segments = in_file;
    directory->segments[0].taken = sizeof *directory;
    directory->segments[0].size_and_flag = MIN_SEGMENT_SIZE;
    directory->segments[0].reserved[ARCPROF_FRONT] = (unsigned)arcprof_page_size();
    arcprof_arena_publish(&directory->header, 0);
    return true;
}

struct arcprof_run_block *arcprof_arena_run_block(void)
{
    return &arcprof_arena.directory->run_block;
}

void arcprof_arena_expect_children(void)
{
    size_t size = arcprof_arena.mappings[0].in_file ? SPARE_SIZE : SPARE_SIZE_WITHOUT_FILE;
    if (arcprof_arena.anonymous_size == 0 && !arcprof_is_sandboxed())
        arcprof_segment_add_anonymous(0, within_address_limit(size));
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

bool arcprof_segment_reserve(unsigned index, enum arcprof_side side, size_t size)
{
    const struct mapping *mapping = &arcprof_arena.mappings[index];
    atomic_uint *reserved = &arcprof_arena.directory->segments[index].reserved[side];
    unsigned old = *reserved;
    if (!mapping->in_file || size <= old)
        return true;
    size = round_up(size, arcprof_page_size());
    char *start = mapping->base + (side == ARCPROF_FRONT ? old : mapping->size - size);
    if (arcprof_is_sandboxed() || !arcprof_live_reserve(start, size - old))
        return false;
    while (old < size && !atomic_compare_exchange_weak(reserved, &old, (unsigned)size))
        continue;
    return true;
}

/* Goes in steps, so that a disk which is nearly full still gives what it has. */
static void reserve_whole_segment(unsigned index)
{
    enum { STEPS = 16, STEPS_FOR_RECORDS = 2 };
    size_t step = arcprof_arena.mappings[index].size / STEPS;
    for (size_t i = 1; i <= STEPS; i++)
        if (!arcprof_segment_reserve(index, ARCPROF_FRONT, i * step * STEPS_FOR_RECORDS / STEPS) ||
            !arcprof_segment_reserve(index, ARCPROF_BACK,
                                     i * step - i * step * STEPS_FOR_RECORDS / STEPS))
            return;
    /* All of it has space now, so the two sides may meet anywhere. */
    struct segment *segment = &arcprof_arena.directory->segments[index];
    segment->reserved[ARCPROF_FRONT] = segment->reserved[ARCPROF_BACK] =
        arcprof_arena.mappings[index].size;
}

void arcprof_arena_expect_sandbox(size_t size)
{
    size = within_address_limit(size);
    if (!arcprof_arena.mappings[0].in_file)
        arcprof_arena_expect_children();
    for (unsigned i = 0; i < arcprof_arena.directory->file_segments ||
                         arcprof_segment_add_to_file(i, size, FOR_SANDBOXES);
         i++) {
        if (!arcprof_segment_map(i))
            return;
        if (is_for_sandboxes(i) &&
            free_bytes(i, arcprof_arena.directory->segments[i].taken) >= size / 2) {
            reserve_whole_segment(i);
            return;
        }
    }
}
