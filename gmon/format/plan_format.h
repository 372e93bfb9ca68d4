/* A plan says how to change the loaded code of one module so that its calls are counted. The
 * recorder makes it, and the runtime applies it. Both run on one machine, and plans are never kept
 * from one release to the next, so integers are in the host's order. Freestanding.
 *
 * A plan has two kinds of offset. One counts from the module's base, which is the start of its
 * first page. The other counts from the start of the module's stub area, which holds the cells and
 * then the stubs. Each distance between the two is stored as if both began at the same address, and
 * the runtime adds the real difference. */
#ifndef GMON_PLAN_FORMAT_H
#define GMON_PLAN_FORMAT_H

/* An indirect tail call leaves a note, so that the callee's entry counts it for the right caller.
 *
 * On x86-64 the note lies below the stack pointer, where no signal frame goes: the complement of
 * the callee's address, and the end of the jump. An entry stub keeps r11 there too.
 * On AArch64, x16 is the callee, and x17 the end of the jump with a tag in its top 16 bits. */
#define ARCPROF_SAVED_R11 (-16)
#define ARCPROF_NOTE_CALLEE (-40)
#define ARCPROF_NOTE_CALLER (-48)
#define ARCPROF_NOTE_FLAG (-49) /* a byte that has the tag's low bits while there may be a note */
#define ARCPROF_NOTE_TAG 0xa5c3

#ifndef __ASSEMBLER__

#include <stddef.h>
#include <stdint.h>

/* Raise it whenever the planner's output or its meaning changes, so that cached plans are redone.
 */
#define ARCPROF_PLAN_VERSION 1

enum arcprof_plan_table {
    ARCPROF_PLAN_STUBS, /* bytes of code */
    /* These three hold the u32 offsets of words in the stubs that the runtime must adjust. */
    ARCPROF_PLAN_STUB_BRANCHES, /* a distance to the module; on AArch64, that of a branch */
    ARCPROF_PLAN_STUB_PAGES,    /* AArch64: an ADRP of a page of the module */
    ARCPROF_PLAN_STUB_COUNTERS, /* x86-64: the offset of a counter among the module's */
    /* These two hold struct arcprof_patch. */
    ARCPROF_PLAN_BRANCH_PATCHES, /* a word that leads to a stub, adjusted like those above */
    ARCPROF_PLAN_BYTE_PATCHES,
    ARCPROF_PLAN_ORIGINS,   /* struct arcprof_origin, ascending */
    ARCPROF_PLAN_FUNCTIONS, /* struct arcprof_planned_function, ascending */
    ARCPROF_PLAN_IMPORTS,   /* struct arcprof_import, one for each import cell */
    ARCPROF_PLAN_SITES,     /* struct arcprof_site, ascending, one for each counter */
    /* The u32 offset of the function for each struct arcprof_caller_cache. These follow the sites'
     * counters. */
    ARCPROF_PLAN_CALLER_CACHES,
    ARCPROF_PLAN_TABLES
};

struct arcprof_plan {
    uint64_t checksum; /* of all that follows it */
    uint32_t version;
    uint32_t size; /* with all tables */
    uint64_t base; /* the link-time address of the module's base */
    uint64_t code_checksum;
    uint32_t machine;              /* the ELF e_machine */
    uint32_t module_size;          /* from its base to the end of its last segment */
    uint32_t code_start, code_end; /* of the executable segment, which holds every patch */
    uint32_t plt_start, plt_end;   /* a GOT slot that points here has not been bound yet */
    uint32_t cells_size;           /* whole pages */
    uint32_t guards_branches;      /* the code is mapped with PROT_BTI */
    struct {
        uint32_t offset, count;
    } tables[ARCPROF_PLAN_TABLES];
};

static inline const void *arcprof_plan_table(const struct arcprof_plan *plan,
                                             enum arcprof_plan_table table)
{
    return (const char *)plan + plan->tables[table].offset;
}

// NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name cannot have them
#define ARCPROF_PLAN_FOR_EACH(type, entry, plan, table)                                            \
    for (const type *entry = arcprof_plan_table(plan, table),                                      \
                    *end = entry + (plan)->tables[table].count;                                    \
         entry < end; entry++)
// NOLINTEND(bugprone-macro-parentheses)

struct arcprof_patch {
    uint32_t offset, value;
};

/* What the stubs from `stub` up to the next origin are doing. `offset` is that of the instruction
 * of the module that they run in its place, or one of the values below while they count. */
struct arcprof_origin {
    uint32_t stub, offset;
};

/* The stack and the registers are as at the entry of a function. */
#define ARCPROF_ORIGIN_FRAMELESS UINT32_MAX
/* AArch64: the same, but for a frame of this size, whose second word is the return address. */
#define ARCPROF_ORIGIN_FRAMED (UINT32_MAX - 1)
#define ARCPROF_STUB_FRAME_SIZE 32

enum arcprof_function_flag {
    ARCPROF_FUNCTION_EXACT = 1, /* every call of it is counted */
    /* It may make a tail call that is counted as a call from its own caller. */
    ARCPROF_FUNCTION_HIDES_TAIL_CALLS = 2,
    ARCPROF_FUNCTION_RUNS_INTO_NEXT = 4, /* which is one such call */
};

/* Only code that can be called is listed, and so no cold part is. */
struct arcprof_planned_function {
    uint32_t start;
    /* If its entry counts calls, the stub that runs it without counting. Otherwise 0. */
    uint32_t uncounted_entry;
    uint32_t flags;
    uint32_t cache; /* the number of its caller cache plus 1, or 0 if it has none */
};

/* Returns the function that starts at `offset`, or NULL. */
static inline const struct arcprof_planned_function *
arcprof_plan_function(const struct arcprof_plan *plan, uint64_t offset)
{
    const struct arcprof_planned_function *first = arcprof_plan_table(plan, ARCPROF_PLAN_FUNCTIONS);
    for (uint32_t count = plan->tables[ARCPROF_PLAN_FUNCTIONS].count; count > 0;) {
        const struct arcprof_planned_function *middle = first + count / 2;
        if (middle->start == offset)
            return middle;
        count = middle->start < offset ? (count - 1) / 2 : count / 2;
        first = middle->start < offset ? middle + 1 : first;
    }
    return NULL;
}

struct arcprof_import {
    uint32_t slot; /* in the GOT */
    uint32_t plt;  /* the stub that jumps through the slot, or 0 if calls use the slot directly */
};

enum arcprof_site_flag { ARCPROF_SITE_IMPORT = 1, ARCPROF_SITE_JUMP = 2 };

struct arcprof_site {
    uint32_t end;    /* of the call or jump */
    uint32_t callee; /* an offset, or the number of an import */
    uint32_t flags;
};

/* On x86-64 an entry stub counts the calls of one frequent caller by itself, among the thread's
 * counters. The runtime chooses that caller, once, and leaves the others to the table of arcs. */
struct arcprof_caller_cache {
    uint64_t return_address; /* 0 until it is chosen */
    uint64_t count;
    uint64_t caller; /* the same address, written as an import's target is */
};

enum { ARCPROF_CACHE_COUNTERS = sizeof(struct arcprof_caller_cache) / sizeof(uint64_t) };

/* The first of a cache's counters. With the number of caches, it gives the number of counters. */
static inline uint32_t arcprof_plan_cache_counter(const struct arcprof_plan *plan, uint32_t cache)
{
    return plan->tables[ARCPROF_PLAN_SITES].count + cache * ARCPROF_CACHE_COUNTERS;
}

static inline uint32_t arcprof_plan_counter_count(const struct arcprof_plan *plan)
{
    return arcprof_plan_cache_counter(plan, plan->tables[ARCPROF_PLAN_CALLER_CACHES].count);
}

/* The start of the stub area. The runtime fills it in, and it is never executable. */
struct arcprof_cells {
    uint64_t count_entry, bind_import, count_site; /* addresses of the runtime's hooks */
    uint64_t first_counter;                        /* the module's, in each thread's counters */
    /* While an import's GOT slot holds `expected`, its calls go on to `destination`. */
    struct arcprof_import_cell {
        uint64_t expected, destination;
    } imports[];
};

/* Tells whether code is the same as when it was planned. It is no defence against forgery. */
static inline uint64_t arcprof_plan_checksum(const uint8_t *bytes, size_t size)
{
    enum { LANES = 4 };
    const uint64_t golden = 0x9E3779B97F4A7C15U;
    uint64_t lanes[LANES] = {1, 2, 3, 4}, sum = size;
    for (; size >= sizeof lanes; size -= sizeof lanes) {
        for (int i = 0; i < LANES; i++, bytes += sizeof lanes[0]) {
            uint64_t word;
            __builtin_memcpy(&word, bytes, sizeof word);
            lanes[i] = ((lanes[i] << 31 | lanes[i] >> 33) ^ word) * golden;
        }
    }
    for (size_t i = 0; i < LANES + size; i++)
        sum = ((sum << 31 | sum >> 33) ^ (i < LANES ? lanes[i] : bytes[i - LANES])) * golden;
    return sum;
}

static inline uint64_t arcprof_plan_own_checksum(const struct arcprof_plan *plan)
{
    return arcprof_plan_checksum((const uint8_t *)plan + sizeof plan->checksum,
                                 plan->size - sizeof plan->checksum);
}

#endif
#endif
