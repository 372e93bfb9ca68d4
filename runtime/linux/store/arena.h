/* The memory that the processes of a run share, laid out as gmon/format/arena_format.h says.
 *
 * It is a series of segments: parts of the live file, or anonymous memory where that cannot be made
 * or grown. Nothing in it is ever freed, moved or unmapped. A segment holds small records from its
 * front, where one pass finds them all in a few pages, and tables from its back.
 * Call these inside a guard, but for arcprof_arena_at() with a reference that has worked before. */
#ifndef RUNTIME_LINUX_ARENA_H
#define RUNTIME_LINUX_ARENA_H

#include "gmon/format/arena_format.h"

#include <stdbool.h>
#include <stddef.h>

/* The place of a table, the same in every process. 0 is no place. */
typedef uint32_t arcprof_ref;

/* Begins a new arena, and forgets any that was inherited. False if there is no memory at all. */
bool arcprof_arena_create(const char *output);

/* The arena's RUN block, for the caller to fill in and publish. */
struct arcprof_run_block *arcprof_arena_run_block(void);

/* Sets aside memory that children can share with their parent if the file cannot grow. */
void arcprof_arena_expect_children(void);

/* Zeroed memory for a block of `size` bytes, with the size filled in; NULL if there is none. */
struct arcprof_block *arcprof_arena_add_record(size_t size);

/* Zeroed memory for blocks, aligned to a cache line; 0 if there is none. */
arcprof_ref arcprof_arena_add_table(size_t size);

/* NULL if the place is out of this process's reach. */
void *arcprof_arena_at(arcprof_ref ref);

/* A pass over the records of one type that this process can reach. Start with all else zero. */
struct arcprof_records {
    enum arcprof_block_type type;
    uint32_t segment, offset;
};

void *arcprof_arena_next(struct arcprof_records *records);

/* Anonymous segments are hidden from all but their maker and its later children. So that the loss
 * can be counted, a process that ends notes what each of them holds. */
struct arcprof_totals {
    uint64_t calls, samples;
};

bool arcprof_arena_has_private_data(void);

/* The totals of the segment that holds `table`; NULL if it is part of the file. */
struct arcprof_totals *arcprof_arena_segment_totals(const void *table);

/* Zeroes the totals of the segments within reach. */
void arcprof_arena_clear_totals(void);

/* The sum of those out of reach. */
struct arcprof_totals arcprof_arena_unreachable_totals(void);

#endif
