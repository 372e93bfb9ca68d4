/* The arena's own bookkeeping. It is private to arena.c and segments.c. */
#ifndef RUNTIME_LINUX_STORE_DIRECTORY_H
#define RUNTIME_LINUX_STORE_DIRECTORY_H

#include "gmon/format/arena_format.h"
#include "runtime/linux/store/totals.h"

#include <stdatomic.h>
#include <stddef.h>

enum {
    FILE_SEGMENTS = 48, /* anonymous ones take the later numbers, or 0 if there is no file */
    SEGMENTS = 96,
    MAX_SEGMENT_SIZE = 1 << 30,
    LINE = 64,         /* the size of a cache line, to which tables are aligned */
    FOR_SANDBOXES = 1, /* a flag in a segment's size: only sandboxed processes may use it */
};

struct segment {
    /* The low half counts the bytes taken at the front, and the high half those at the back. */
    _Alignas(8) _Atomic uint64_t taken;
    /* These are for segments of the file. Whoever first needs a segment chooses its size. */
    atomic_uint size_and_flag;
    atomic_uint reserved[2]; /* the bytes at each side that have disk space */
};

/* The start of segment 0. */
struct directory {
    struct arcprof_arena_header header;
    struct arcprof_run_block run_block;
    struct arcprof_block block; /* hides the rest from readers */
    atomic_uint file_segments, anonymous_segments;
    struct segment segments[SEGMENTS];
    struct arcprof_totals totals[SEGMENTS - FILE_SEGMENTS]; /* of the anonymous segments */
};

/* arcprof_live_create() reserves one page. The rest of it holds the first records, which are all
 * that a process with no samples or calls needs. */
_Static_assert(sizeof(struct directory) <= 4096 - 768, "the directory shares the first page");

/* This process's view of the arena. */
struct arcprof_arena {
    struct directory *directory;
    struct mapping {
        char *_Atomic base; /* stored last; NULL until the segment is mapped */
        uint32_t size;
        bool in_file;
    } mappings[SEGMENTS];
    atomic_size_t anonymous_size;
};

extern __attribute__((visibility("hidden"))) struct arcprof_arena arcprof_arena;

static inline size_t round_up(size_t size, size_t multiple)
{
    return (size + multiple - 1) / multiple * multiple;
}

/* `taken` is a value of the mapped segment's field of that name. */
static inline uint32_t free_bytes(unsigned index, uint64_t taken)
{
    /* The last line holds the byte that arcprof_live_map() may zero. */
    return arcprof_arena.mappings[index].size - LINE - (uint32_t)taken - (uint32_t)(taken >> 32);
}

static inline bool is_for_sandboxes(unsigned index)
{
    return arcprof_arena.directory->segments[index].size_and_flag & FOR_SANDBOXES;
}

#endif
