/* The file behind the arena, OUTPUT.PID.live. No descriptor of it stays open, so the program may
 * close them all. The file is sparse and long from the start, so that more of it can be mapped
 * after chroot() or setuid() has put its path out of reach. Call these inside a guard. */
#ifndef RUNTIME_LINUX_LIVE_FILE_H
#define RUNTIME_LINUX_LIVE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Creates a file beside `output`, and forgets any that this process has inherited. Returns a
 * mapping of its first `size` bytes, in which the first page is reserved, or NULL on failure. This
 * process, and each that it forks, uses the file until it leaves, execs or dies. */
void *arcprof_live_create(const char *output, size_t size);

/* Returns NULL if there is no file. */
const char *arcprof_live_path(void);

/* True if the file is at that path, and false if the path is only a link to a file in memory. */
bool arcprof_live_is_in_place(void);

/* Maps a further part of the file, without taking disk space. Map the parts in order, one thread at
 * a time. The last byte of a part may be zeroed at any time. Returns NULL on failure. */
void *arcprof_live_map(uint64_t offset, size_t size);

/* Finds disk space for mapped bytes, so that a store to them cannot raise SIGBUS. */
bool arcprof_live_reserve(void *start, size_t size);

enum arcprof_departure { ARCPROF_LAST_OUT, ARCPROF_OTHERS_REMAIN, ARCPROF_FILE_UNREACHABLE };

/* Stops counting this process as a user of the file, and tells whether others still use it. If none
 * does and `keep_size` is not 0, the file is cut to that length. */
enum arcprof_departure arcprof_live_leave(uint64_t keep_size);

/* True if the path no longer leads to the file, as opposed to being forbidden to this process. */
bool arcprof_live_seems_removed(void);

void arcprof_live_remove(void);

#endif
