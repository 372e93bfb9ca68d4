/* What the runtime needs from the kernel, in forms that are safe inside someone else's program:
 * none of these allocates, and all may be called from a signal handler. They may change errno.
 *
 * ISO C lets a program give its own meaning to names such as open, write and link, so the runtime
 * calls none of those. Nor does it call a cancellation point, which could end a thread in the
 * middle of a sample. It uses the functions here, syscall(), and newer names such as linkat(). */
#ifndef RUNTIME_LINUX_SYSTEM_H
#define RUNTIME_LINUX_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define ARCPROF_PUBLIC __attribute__((visibility("default")))
#define ARCPROF_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define ARCPROF_NS_PER_SECOND 1000000000U
#define ARCPROF_POPULATE_WRITE 23L /* MADV_POPULATE_WRITE, since Linux 5.14 */

/* Marks a zeroed variable of a page or more. Each page that a process touches costs it a fault, so
 * the large variables lie apart, and all the small ones share a page or two. */
#define ARCPROF_LARGE __attribute__((section(".bss.arcprof_large")))

/* Maps memory for reading and writing, or returns NULL. `fd` is -1 for anonymous memory. */
void *arcprof_map(size_t size, int flags, int fd, uint64_t offset);
void arcprof_unmap(void *memory, size_t size);

/* Keeps anything else from being mapped in a range of addresses. False if it is not free. */
bool arcprof_reserve(uintptr_t start, size_t size);

/* Adds O_CLOEXEC to `flags`. `mode` is for a file that it creates. */
int arcprof_open(const char *path, int flags, unsigned mode);
int arcprof_close(int fd);

/* The C library would use a newer system call, which many seccomp filters forbid. */
bool arcprof_exists(const char *path);

size_t arcprof_page_size(void);

/* Returns the soft limit on a resource, or UINT64_MAX if there is none. */
uint64_t arcprof_limit(int resource);

uint64_t arcprof_clock_ns(clockid_t clock);

/* Returns a number below `limit` that differs from call to call. It is not fit for cryptography. */
uint32_t arcprof_random(uint32_t limit);

/* Reads the start of a small file, such as one in /proc, as a string. It is empty on failure. */
void arcprof_read_file(const char *path, char *text, size_t capacity);

/* Reads the decimal digits at `*text` and moves past them. The result stops at UINT32_MAX. */
uint32_t arcprof_parse_number(const char **text);

/* Writes all of the bytes, or returns false. Call it inside a guard, so that a closed pipe or a
 * limit on file sizes raises no signal in the program. */
bool arcprof_write_all(int fd, const void *bytes, size_t size);

#endif
