/* The file behind the arena, OUTPUT.PID.live. No descriptor of it stays open, so the program may
 * close them all. Call these inside a guard. */
#ifndef RUNTIME_LINUX_LIVE_FILE_H
#define RUNTIME_LINUX_LIVE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Makes an empty file beside `output`, in place of any that this process has inherited. This
 * process, and each that it forks, uses the file until it leaves, execs or dies. */
bool arcprof_live_create(const char *output);

/* NULL if there is no file. */
const char *arcprof_live_path(void);
/* False too if the path is only a link to a file in memory. */
bool arcprof_live_is_in_place(void);

/* Maps a part of the file, which grows to hold it, without disk space. The last byte of the part
 * may be zeroed at any time. NULL on failure. */
void *arcprof_live_map(uint64_t offset, size_t size);

/* Finds disk space for mapped bytes, so that a store to them cannot raise SIGBUS. */
bool arcprof_live_reserve(void *start, size_t size);

enum arcprof_departure { ARCPROF_LAST_OUT, ARCPROF_OTHERS_REMAIN, ARCPROF_FILE_UNREACHABLE };

enum arcprof_departure arcprof_live_leave(void);
void arcprof_live_remove(void);

#endif
