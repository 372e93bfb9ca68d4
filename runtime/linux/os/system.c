#include "runtime/linux/os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The calls here go straight to the kernel: allocators and sandboxes replace the C library's, and
 * their locks may be held by the code that we have interrupted. */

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

bool arcprof_exists(const char *path)
{
    return syscall(SYS_faccessat, (long)AT_FDCWD, path, (long)F_OK) == 0;
}

int arcprof_open(const char *path, int flags, unsigned mode)
{
    return (int)syscall(SYS_openat, (long)AT_FDCWD, path, (long)(flags | O_CLOEXEC | O_LARGEFILE),
                        (long)mode);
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

uint32_t arcprof_random(uint32_t limit)
{
    const uint64_t golden = 0x9E3779B97F4A7C15U;
    uint64_t bits = arcprof_clock_ns(CLOCK_MONOTONIC) * golden;
    bits = (bits ^ bits >> 32) * golden;
    return (uint32_t)((bits >> 32) * limit >> 32);
}

void arcprof_read_file(const char *path, char *text, size_t capacity)
{
    int fd = arcprof_open(path, O_RDONLY, 0);
    long length = fd < 0 ? 0 : syscall(SYS_read, (long)fd, text, capacity - 1);
    text[length > 0 ? length : 0] = '\0';
    if (fd >= 0)
        arcprof_close(fd);
}

uint32_t arcprof_parse_number(const char **text)
{
    uint64_t number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text)
        number = number < UINT32_MAX ? number * 10 + (uint64_t)(**text - '0') : number;
    return number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}

static void discard_signal(int number)
{
    enum { KERNEL_MASK_SIZE = 8 };
    static const long no_wait[2];
    int error = errno;
    sigset_t raised;
    sigemptyset(&raised);
    sigaddset(&raised, number);
    syscall(SYS_rt_sigtimedwait, &raised, NULL, no_wait, (long)KERNEL_MASK_SIZE);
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
