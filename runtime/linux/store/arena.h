/* The memory that the processes of a run share, laid out as gmon/format/arena_format.h says.
 *
 * It is a series of segments: parts of the live file, or anonymous memory if the file cannot be
 * made or grown. Nothing in it is ever freed, moved or unmapped. A segment gives out small records
 * from its front, where one pass finds them all in a few pages, and tables from its back.
 *
 * A segment is within a process's reach if the process has it mapped or can map it. An anonymous
 * one is within reach only of its maker and of children forked later, and a sandboxed process can
 * map nothing. Call these inside a guard; arcprof_arena_at() needs none for a reference that has
 * worked before. */
#ifndef RUNTIME_LINUX_ARENA_H
#define RUNTIME_LINUX_ARENA_H

#include "gmon/format/arena_format.h"
#include "runtime/linux/store/segments.h"
#include "runtime/linux/store/totals.h"

#include <stdbool.h>
#include <stddef.h>

/* Names a table in a way that holds in every process. 0 names none. */
typedef uint32_t arcprof_ref;

/* Returns zeroed memory for a block of `size` bytes, with the size filled in, or NULL. */
struct arcprof_block *arcprof_arena_add_record(size_t size);

/* Returns zeroed memory for blocks, aligned to a cache line, or 0 if there is none. */
arcprof_ref arcprof_arena_add_table(size_t size);

/* Returns NULL if the table is out of this process's reach. */
void *arcprof_arena_at(arcprof_ref ref);

/* An iterator over the records of one type that are within reach. Set `type` and zero the rest. */
struct arcprof_records {
    enum arcprof_block_type type;
    uint32_t segment, offset;
};

/* Returns the next record, or NULL after the last. */
void *arcprof_arena_next(struct arcprof_records *records);

/* True if an anonymous segment within reach is in use. */
bool arcprof_arena_has_private_data(void);

/* Returns the totals of the segment that holds `table`, or NULL if that is part of the file. */
struct arcprof_totals *arcprof_arena_segment_totals(const void *table);

/* Zeroes the totals of the segments within reach. */
void arcprof_arena_clear_totals(void);

/* Returns the sum of the totals of the segments out of reach. */
struct arcprof_totals arcprof_arena_unreachable_totals(void);

#endif
