/* Creates the arena (see arena.h), and adds its segments, maps them and gives them disk space. Call
 * these inside a guard. */
#ifndef RUNTIME_LINUX_STORE_SEGMENTS_H
#define RUNTIME_LINUX_STORE_SEGMENTS_H

#include "gmon/format/arena_format.h"
#include "runtime/linux/store/live_file.h"

/* Begins a new arena, and forgets any that was inherited. False if there is no memory at all. */
bool arcprof_arena_create(const char *output);

/* The arena's RUN block, which the creator of the arena fills in and publishes. */
struct arcprof_run_block *arcprof_arena_run_block(void);

/* Sets aside memory that children can share with their parent if the file cannot grow. */
void arcprof_arena_expect_children(void);

/* Sets aside about `size` bytes of the file, mapped and with disk space, that only sandboxed
 * processes use. It does nothing if half as much is still left from an earlier call. */
void arcprof_arena_expect_sandbox(size_t size);

/* Does as arcprof_live_leave(). A file that is to stay as the profile loses its unused length. */
enum arcprof_departure arcprof_arena_leave(bool file_stays);

/* The rest is for arena.c. */

/* The two ends of a segment. */
enum arcprof_side { ARCPROF_FRONT, ARCPROF_BACK };

/* Maps a segment of the file, and those before it, since the live file is mapped in order. */
bool arcprof_segment_map(unsigned index);

/* Adds and maps segment `index` of the file, with room for `needed` bytes. If another thread or
 * process adds it first, its choice of size and flag stands. */
bool arcprof_segment_add_to_file(unsigned index, size_t needed, uint32_t flag);

/* Adds an anonymous segment. It adds nothing, but succeeds, if another thread has added one since
 * the caller read `seen_size` from anonymous_size. */
bool arcprof_segment_add_anonymous(size_t seen_size, size_t needed);

/* Makes sure that the `size` bytes at one side of a mapped segment have disk space. */
bool arcprof_segment_reserve(unsigned index, enum arcprof_side side, size_t size);

#endif
