#include "runtime/linux/system.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The calls here go straight to the kernel: allocators and sandboxes replace the C library's, and
 * their locks may be held by the code that we have interrupted. */

ARCPROF_THREAD_LOCAL struct arcprof_guard *arcprof_current_guard;

struct arcprof_mask arcprof_blocked = {{
    ULONG_MAX,
#if ULONG_MAX == UINT32_MAX
    ULONG_MAX,
#endif
}};

void arcprof_guard_enter(struct arcprof_guard *guard)
{
    guard->error = errno;
    if (arcprof_current_guard)
        return;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &arcprof_blocked, &guard->mask, sizeof guard->mask);
    arcprof_current_guard = guard;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard->cancel_state);
}

void arcprof_guard_leave(const struct arcprof_guard *guard)
{
    if (arcprof_current_guard == guard) {
        arcprof_current_guard = NULL;
        pthread_setcancelstate(guard->cancel_state, NULL);
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, &guard->mask, NULL, sizeof guard->mask);
    }
    errno = guard->error;
}

void arcprof_pause(void)
{
    static const long moment[2] = {0, 20000};
    syscall(SYS_nanosleep, moment, NULL);
}

void arcprof_lock(atomic_int *lock)
{
    while (atomic_exchange_explicit(lock, 1, memory_order_acquire))
        arcprof_pause();
}

void arcprof_unlock(atomic_int *lock)
{
    atomic_store_explicit(lock, 0, memory_order_release);
}

void arcprof_mutex_init(pthread_mutex_t *mutex)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    /* Emulators lack robust mutexes. There, what a dead thread held stays held. */
    if (pthread_mutex_init(mutex, &attributes) != 0)
        pthread_mutex_init(mutex, NULL);
}

bool arcprof_mutex_try(pthread_mutex_t *mutex)
{
    int result = pthread_mutex_trylock(mutex);
    return result == 0 || (result == EOWNERDEAD && pthread_mutex_consistent(mutex) == 0);
}

static long map_at(uintptr_t address, size_t size, long protection, long flags, long fd,
                   uint64_t offset)
{
#ifdef SYS_mmap2
    return syscall(SYS_mmap2, address, size, protection, flags, fd, (long)(offset / 4096));
#else
    return syscall(SYS_mmap, address, size, protection, flags, fd, offset);
#endif
}

void *arcprof_map(size_t size, int flags, int fd, uint64_t offset)
{
    if (fd < 0)
        flags |= MAP_ANONYMOUS;
    long address = map_at(0, size, PROT_READ | PROT_WRITE, flags, fd, offset);
    return address == -1 ? NULL : (void *)address;
}

void arcprof_unmap(void *memory, size_t size)
{
    syscall(SYS_munmap, memory, size);
}

bool arcprof_reserve(uintptr_t start, size_t size)
{
    long address = map_at(start, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (address != -1 && (uintptr_t)address != start)
        arcprof_unmap((void *)address, size);
    return (uintptr_t)address == start;
}

int arcprof_close(int fd)
{
    return (int)syscall(SYS_close, fd);
}

size_t arcprof_page_size(void)
{
    return getauxval(AT_PAGESZ);
}

uint64_t arcprof_limit(int resource)
{
    uint64_t soft_and_hard[2];
    return syscall(SYS_prlimit64, 0, resource, NULL, soft_and_hard) == 0 ? soft_and_hard[0]
                                                                         : UINT64_MAX;
}

uint64_t arcprof_clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * ARCPROF_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

void arcprof_text_add_bytes(struct arcprof_text *text, const char *bytes, size_t size)
{
    size_t room = text->capacity - text->length - 1;
    if (size > room) {
        size = room;
        text->overflowed = true;
    }
    memcpy(text->bytes + text->length, bytes, size);
    text->length += size;
    text->bytes[text->length] = '\0';
}

void arcprof_text_add(struct arcprof_text *text, const char *string)
{
    arcprof_text_add_bytes(text, string, strlen(string));
}

void arcprof_text_add_number(struct arcprof_text *text, uint64_t number)
{
    char digits[20];
    size_t first = sizeof digits;
    do
        digits[--first] = (char)('0' + number % 10);
    while (number /= 10);
    arcprof_text_add_bytes(text, digits + first, sizeof digits - first);
}

static void discard_signal(int number)
{
    int error = errno;
    sigset_t raised;
    sigemptyset(&raised);
    sigaddset(&raised, number);
    sigtimedwait(&raised, NULL, &(struct timespec){0});
    errno = error;
}

bool arcprof_write_all(int fd, const void *bytes, size_t size)
{
    for (const char *next = bytes, *end = next + size; next < end;) {
        ssize_t written = syscall(SYS_write, fd, next, (size_t)(end - next));
        if (written < 0 && (errno == EPIPE || errno == EFBIG))
            discard_signal(errno == EPIPE ? SIGPIPE : SIGXFSZ);
        if (written <= 0)
            return false;
        next += written;
    }
    return true;
}

void arcprof_warn(const char *first, ...)
{
    enum { ROOM_FOR_A_CAUSE = 100 };
    char line[1024];
    struct arcprof_text text = ARCPROF_TEXT(line);
    arcprof_text_add(&text, "arcprof: ");
    va_list strings;
    va_start(strings, first);
    for (const char *string = first; string; string = va_arg(strings, const char *))
        arcprof_text_add_bytes(&text, string, strnlen(string, sizeof line - ROOM_FOR_A_CAUSE));
    va_end(strings);
    line[text.length] = '\n';
    struct arcprof_guard guard;
    arcprof_guard_enter(&guard);
    arcprof_write_all(STDERR_FILENO, line, text.length + 1);
    arcprof_guard_leave(&guard);
}
