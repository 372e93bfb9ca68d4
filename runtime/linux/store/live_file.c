#include "runtime/linux/store/live_file.h"

#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"
#include "runtime/linux/store/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { POPULATE_WRITE = 23 }; /* MADV_POPULATE_WRITE, since Linux 5.14 */

#define MEMORY_DIRECTORY "/dev/shm/"

static struct {
    char path[PATH_MAX];
    char elsewhere[64]; /* where the file is if `path` is a link to it */
    dev_t device;
    ino_t inode;
    /* A mapping keeps a shared flock() alive, as a descriptor would. It passes to a child, and goes
     * at exec or death, so whoever can then lock the file alone is the last process of the run. */
    void *membership;
    bool can_populate;
} live;

static const char *real_path(void)
{
    return live.elsewhere[0] ? live.elsewhere : live.path;
}

/* Elsewhere a page may need new disk space each time that it is written back. */
static bool overwrites_in_place(int fd)
{
    enum { EXT = 0xEF53, XFS = 0x58465342, TMPFS = 0x01021994, OVERLAY = 0x794C7630 };
    struct statfs system;
    return fstatfs(fd, &system) == 0 && (system.f_type == EXT || system.f_type == XFS ||
                                         system.f_type == TMPFS || system.f_type == OVERLAY);
}

/* Puts a link to a file in memory in the place of the file. */
static int move_to_memory(int old_fd)
{
    arcprof_close(old_fd);
    struct arcprof_text name = ARCPROF_TEXT(live.elsewhere);
    arcprof_text_add(&name, MEMORY_DIRECTORY "arcprof");
    int fd = arcprof_path_create(&name, ".live", 0600);
    if (fd < 0) {
        live.elsewhere[0] = '\0';
    } else if (unlinkat(AT_FDCWD, live.path, 0) != 0 ||
               symlinkat(live.elsewhere, AT_FDCWD, live.path) != 0) {
        arcprof_close(fd);
        fd = -1;
    }
    return fd;
}

static void drop_membership(void)
{
    if (live.membership)
        arcprof_unmap(live.membership, 1);
    live.membership = NULL;
}

static bool adopt(int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || syscall(SYS_flock, fd, LOCK_SH | LOCK_NB) != 0)
        return false;
    live.device = status.st_dev;
    live.inode = status.st_ino;
    live.membership = arcprof_map(1, MAP_SHARED, fd, 0);
    live.can_populate = syscall(SYS_madvise, live.membership, 0L, POPULATE_WRITE) == 0;
    return live.membership != NULL;
}

bool arcprof_live_create(const char *output)
{
    drop_membership();
    live.path[0] = live.elsewhere[0] = '\0';
    if (getauxval(AT_SECURE) || arcprof_path_is_special(output))
        return false;
    struct arcprof_text name = ARCPROF_TEXT(live.path);
    arcprof_text_add(&name, output);
    int fd = arcprof_path_create(&name, ".live", 0600);
    if (fd < 0) {
        live.path[0] = '\0';
        return false;
    }
    if (!overwrites_in_place(fd))
        fd = move_to_memory(fd);
    bool adopted = fd >= 0 && adopt(fd);
    if (fd >= 0)
        arcprof_close(fd);
    if (!adopted)
        arcprof_live_remove();
    return adopted;
}

const char *arcprof_live_path(void)
{
    return live.path[0] ? live.path : NULL;
}

bool arcprof_live_is_in_place(void)
{
    return live.path[0] && !live.elsewhere[0];
}

/* Fails after chroot() or setuid(), or once the file has been removed or replaced. */
static int reopen(void)
{
    struct stat status;
    int fd = openat(AT_FDCWD, real_path(), O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 ||
        (fstat(fd, &status) == 0 && status.st_dev == live.device && status.st_ino == live.inode))
        return fd;
    arcprof_close(fd);
    return -1;
}

/* Once other processes may be growing the file too, ftruncate() could shrink it. */
static bool extend(int fd, off_t offset, off_t size)
{
    if (!live.can_populate)
        return fallocate(fd, 0, offset, size) == 0;
    return offset == 0 ? ftruncate(fd, size) == 0 : pwrite(fd, "", 1, offset + size - 1) == 1;
}

void *arcprof_live_map(uint64_t offset, size_t size)
{
    int fd = offset + size <= arcprof_limit(RLIMIT_FSIZE) ? reopen() : -1;
    if (fd < 0)
        return NULL;
    void *memory = NULL;
    if (extend(fd, (off_t)offset, (off_t)size))
        memory = arcprof_map(size, MAP_SHARED, fd, offset);
    arcprof_close(fd);
    if (memory) /* or the first fault reads the whole hole into the page cache */
        syscall(SYS_madvise, memory, size, MADV_RANDOM);
    return memory;
}

bool arcprof_live_reserve(void *start, size_t size)
{
    size_t into_page = (uintptr_t)start % arcprof_page_size();
    return !live.can_populate ||
           syscall(SYS_madvise, (char *)start - into_page, into_page + size, POPULATE_WRITE) == 0;
}

enum arcprof_departure arcprof_live_leave(void)
{
    drop_membership();
    int fd = reopen();
    if (fd < 0)
        return ARCPROF_FILE_UNREACHABLE;
    bool alone = syscall(SYS_flock, fd, LOCK_EX | LOCK_NB) == 0;
    arcprof_close(fd);
    return alone ? ARCPROF_LAST_OUT : ARCPROF_OTHERS_REMAIN;
}

void arcprof_live_remove(void)
{
    drop_membership();
    unlinkat(AT_FDCWD, live.path, 0);
    if (live.elsewhere[0])
        unlinkat(AT_FDCWD, live.elsewhere, 0);
    live.path[0] = live.elsewhere[0] = '\0';
}
