/* What the runtime needs from the kernel, in forms that are safe inside someone else's program:
 * none of these allocates, and all may be called from a signal handler. They may change errno.
 *
 * ISO C lets a program give its own meaning to names such as open, write and link, so the runtime
 * calls none of those: it has these, syscall(), and the likes of openat(). */
#ifndef RUNTIME_LINUX_SYSTEM_H
#define RUNTIME_LINUX_SYSTEM_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define ARCPROF_PUBLIC __attribute__((visibility("default")))
#define ARCPROF_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define ARCPROF_NS_PER_SECOND 1000000000U

/* A signal mask as the kernel has it. */
struct arcprof_mask {
    unsigned long words[8 / sizeof(long)];
};

/* What the runtime blocks while it works. Blocking a signal that would have been ignored makes the
 * kernel wake another thread with it, so those are left out until the program handles them. */
extern struct arcprof_mask arcprof_blocked;

/* Brackets the runtime's own work. Inside, signals are blocked, the thread cannot be cancelled, and
 * calls that reach the hook are ours (into a program's own memcpy(), say) and are not counted.
 * Leaving restores errno. Guards nest. */
struct arcprof_guard {
    struct arcprof_mask mask;
    int error, cancel_state;
};

/* The calling thread's outermost guard, or NULL. Its mask is the one that leaving will set. */
extern ARCPROF_THREAD_LOCAL struct arcprof_guard *arcprof_current_guard;

void arcprof_guard_enter(struct arcprof_guard *guard);
void arcprof_guard_leave(const struct arcprof_guard *guard);

/* A lock among the threads of a process, free while it is 0. Hold it only with signals blocked. */
void arcprof_lock(atomic_int *lock);
void arcprof_unlock(atomic_int *lock);

/* A mutex in memory that processes share. It comes free when its owner dies, in whatever way. */
void arcprof_mutex_init(pthread_mutex_t *mutex);
bool arcprof_mutex_try(pthread_mutex_t *mutex);

/* Lets other threads run, even those of lower priority. */
void arcprof_pause(void);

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

/* Inside a guard, a closed pipe or a limit on file sizes makes this fail, and raises no signal. */
bool arcprof_write_all(int fd, const void *bytes, size_t size);

/* Text built in a caller's buffer, always terminated. What does not fit sets `overflowed`. */
struct arcprof_text {
    char *bytes;
    size_t capacity, length;
    bool overflowed;
};

#define ARCPROF_TEXT(buffer) ((struct arcprof_text){.bytes = (buffer), .capacity = sizeof(buffer)})

void arcprof_text_add_bytes(struct arcprof_text *text, const char *bytes, size_t size);
void arcprof_text_add(struct arcprof_text *text, const char *string);
void arcprof_text_add_number(struct arcprof_text *text, uint64_t number);

/* Prints "arcprof: ", the strings up to a NULL, and a newline on stderr. */
__attribute__((sentinel)) void arcprof_warn(const char *first, ...);

#endif
