/* Reads the process's own memory at addresses that may be wrong, without ever faulting. */
#ifndef RUNTIME_LINUX_UNWIND_MEMORY_H
#define RUNTIME_LINUX_UNWIND_MEMORY_H

#include "runtime/linux/unwind/other_process.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARCPROF_SMALLEST_PAGE 4096U
#define ARCPROF_KNOWN_PAGES 8U

/* A cache of the pages that were last found readable. Zero it before each walk. */
struct arcprof_memory {
    uintptr_t last_bytes[ARCPROF_KNOWN_PAGES];
};

/* Chooses how to probe. `preloaded` is the value that LD_PRELOAD had at start, or NULL. */
void arcprof_memory_init(const char *preloaded);

bool arcprof_is_under_valgrind(void);

/* Asks the kernel whether the page of `address` is readable, and remembers a yes. In a sandbox the
 * answer is always no. */
bool arcprof_memory_probe(struct arcprof_memory *memory, uintptr_t address);

static inline uintptr_t *arcprof_memory_slot(struct arcprof_memory *memory, uintptr_t address)
{
    return &memory->last_bytes[address / ARCPROF_SMALLEST_PAGE % ARCPROF_KNOWN_PAGES];
}

static inline bool arcprof_memory_readable(struct arcprof_memory *memory, uintptr_t address)
{
    return *arcprof_memory_slot(memory, address) == (address | (ARCPROF_SMALLEST_PAGE - 1)) ||
           arcprof_memory_probe(memory, address);
}

/* Where to find the `size` bytes at `address`, which lie in one page, or NULL if nowhere. */
static inline const void *arcprof_memory_at(struct arcprof_memory *memory, uintptr_t address,
                                            size_t size)
{
#ifdef ARCPROF_UNWINDS_OTHER_PROCESSES
    (void)memory;
    return arcprof_other_bytes(address, size);
#else
    (void)size;
    return arcprof_memory_readable(memory, address) ? (const void *)address : NULL;
#endif
}

/* Reads an aligned word, as on a stack. It is exempt from AddressSanitizer, since a guessed address
 * may lie in a red zone. */
__attribute__((no_sanitize("address"))) static inline bool
arcprof_memory_word(struct arcprof_memory *memory, uintptr_t address, uintptr_t *word)
{
    if (address == 0 || address % sizeof *word != 0)
        return false;
    const volatile uintptr_t *found = arcprof_memory_at(memory, address, sizeof *word);
    if (found)
        *word = *found;
    return found != NULL;
}

/* Reads the encodings of .eh_frame, from `at` up to `end`. A read that fails gives 0, sets `failed`
 * and moves `at` to `end`, so one check after many reads is enough. */
struct arcprof_reader {
    struct arcprof_memory *memory;
    uintptr_t at, end;
    bool failed;
};

static inline struct arcprof_reader arcprof_reader_at(struct arcprof_memory *memory, uintptr_t at)
{
    return (struct arcprof_reader){.memory = memory, .at = at, .end = UINTPTR_MAX};
}

void arcprof_reader_fail(struct arcprof_reader *reader);
/* Splits off the next `size` bytes as a reader of their own. */
struct arcprof_reader arcprof_read_part(struct arcprof_reader *reader, uint64_t size);

uint8_t arcprof_read_byte(struct arcprof_reader *reader);
uint64_t arcprof_read_uint(struct arcprof_reader *reader, unsigned size);
uint64_t arcprof_read_uleb(struct arcprof_reader *reader);
int64_t arcprof_read_sleb(struct arcprof_reader *reader);
/* Reads a value in a DW_EH_PE encoding that is absolute or relative to its own address. */
uintptr_t arcprof_read_pointer(struct arcprof_reader *reader, uint8_t encoding);

#endif
