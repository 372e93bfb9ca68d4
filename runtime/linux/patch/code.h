/* Writes to the code of this process. No page is ever writable and executable at once, and the
 * functions here call nothing in the C library while code cannot run, since that may be its code.
 */
#ifndef RUNTIME_LINUX_PATCH_CODE_H
#define RUNTIME_LINUX_PATCH_CODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __x86_64__
#define ARCPROF_BRANCH_REACH ((uintptr_t)1 << 31)
#else
#define ARCPROF_BRANCH_REACH ((uintptr_t)1 << 27)
#endif

/* Whether the system lets a page of this file, once changed, be run. A policy that forbade it only
 * afterwards would leave the program without its code. */
bool arcprof_code_may_change(int file);

/* Makes the pages of a range writable, calls `edit`, and makes them executable again. No other
 * thread may be running code in them. Returns false if nothing was changed. */
bool arcprof_code_edit(uintptr_t start, uintptr_t end, bool guards_branches,
                       void (*edit)(const void *context), const void *context);

/* Makes new code, in pages that were writable, ready to run. */
bool arcprof_code_seal(void *start, size_t size);

/* Maps writable memory from which a branch reaches all of a range, or returns NULL. */
void *arcprof_code_map_near(uintptr_t start, uintptr_t end, size_t size);

/* Adds a number of bytes to the distance of the branch whose word is at `at`. */
static inline void arcprof_code_store_branch(uintptr_t at, uint32_t word, uintptr_t added)
{
#ifdef __x86_64__
    word += (uint32_t)added;
#else
    const uint32_t distance_bits = (1U << 26) - 1;
    word = (word & ~distance_bits) | ((word + (uint32_t)(added >> 2)) & distance_bits);
#endif
    __builtin_memcpy((void *)at, &word, sizeof word);
}

#endif
