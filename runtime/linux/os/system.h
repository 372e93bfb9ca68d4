/* What the runtime needs from the kernel, in forms that are safe inside someone else's program:
 * none of these allocates, and all may be called from a signal handler. They may change errno.
 *
 * ISO C lets a program give its own meaning to names such as open, write and link, so the runtime
 * calls none of those: it has these, syscall(), and the likes of openat(). */
#ifndef RUNTIME_LINUX_SYSTEM_H
#define RUNTIME_LINUX_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define ARCPROF_PUBLIC __attribute__((visibility("default")))
#define ARCPROF_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define ARCPROF_NS_PER_SECOND 1000000000U

/* mmap() for reading and writing; NULL on failure. `fd` is -1 for zeroed memory. */
void *arcprof_map(size_t size, int flags, int fd, uint64_t offset);
void arcprof_unmap(void *memory, size_t size);

/* Keeps anything else from being mapped in a free range of addresses. */
bool arcprof_reserve(uintptr_t start, size_t size);

int arcprof_close(int fd);

size_t arcprof_page_size(void);

/* The soft limit on a resource; UINT64_MAX if there is none. */
uint64_t arcprof_limit(int resource);

uint64_t arcprof_clock_ns(clockid_t clock);

/* A number below `limit` that differs from call to call and from run to run. It is no secret. */
uint32_t arcprof_random(uint32_t limit);

/* Reads the start of a small file, such as one in /proc, as a string. It is empty on failure. */
void arcprof_read_file(const char *path, char *text, size_t capacity);

/* Reads the decimal digits at `*text` and moves past them. The result stops at UINT32_MAX. */
uint32_t arcprof_parse_number(const char **text);

/* Inside a guard, a closed pipe or a limit on file sizes makes this fail, and raises no signal. */
bool arcprof_write_all(int fd, const void *bytes, size_t size);

#endif
