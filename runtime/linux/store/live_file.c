#include "runtime/linux/store/live_file.h"

#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"
#include "runtime/linux/store/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { INITIAL_LENGTH = 256 << 20 }; /* to grow past this, the file must be opened again */

static ARCPROF_LARGE struct {
    char in_memory[ARCPROF_MEMORY_PATH_SIZE]; /* where the file is if `path` is a link to it */
    dev_t device;
    ino_t inode;
    uint64_t length; /* the file is at least this long */
    /* A mapping keeps a shared flock() alive, as a descriptor would. It passes to a child, and goes
     * at exec or death, so whoever can then lock the file alone is the last process of the run. */
    void *membership;
    /* A mapping of the one page at `next_offset`, which follows the last part that was mapped.
     * mremap() can stretch it over the next part without a descriptor. */
    char *_Atomic next_page;
    uint64_t next_offset;
    bool can_populate;
    char path[PATH_MAX];
} live;

/* Returns a descriptor of the file, or -1 after chroot() or setuid(), or once the file has been
 * removed or replaced. */
static int reopen(void)
{
    struct stat status;
    int fd = arcprof_open(live.in_memory[0] ? live.in_memory : live.path, O_RDWR | O_NOFOLLOW, 0);
    if (fd < 0 ||
        (fstat(fd, &status) == 0 && status.st_dev == live.device && status.st_ino == live.inode))
        return fd;
    arcprof_close(fd);
    errno = ENOENT;
    return -1;
}

/* `part` is a mapping of `size` bytes at `offset`, and of one page more. */
static void *keep_next_page(char *part, uint64_t offset, size_t size)
{
    if (part) {
        live.next_offset = offset + size;
        live.next_page = part + size;
    }
    return part;
}

static void *map_by_descriptor(int fd, uint64_t offset, size_t size)
{
    char *part = arcprof_map(size + arcprof_page_size(), MAP_SHARED, fd, offset);
    if (part) /* Otherwise the first fault reads a long stretch of the hole into the page cache. */
        syscall(SYS_madvise, part, size + arcprof_page_size(), MADV_RANDOM);
    return keep_next_page(part, offset, size);
}

/* The page may move. A child that is forked meanwhile must not be left with its old address. */
static void *map_by_stretching(uint64_t offset, size_t size)
{
    char *page = live.next_offset == offset ? atomic_exchange(&live.next_page, NULL) : NULL;
    if (!page)
        return NULL;
    long part = syscall(SYS_mremap, page, arcprof_page_size(), size + arcprof_page_size(),
                        (long)MREMAP_MAYMOVE);
    if (part == -1) {
        live.next_page = page;
        return NULL;
    }
    return keep_next_page((char *)part, offset, size);
}

/* Other processes may be growing the file too, and ftruncate() could shrink it. */
static bool grow(int fd, uint64_t length)
{
    return length <= LONG_MAX &&
           syscall(SYS_lseek, (long)fd, (long)length - 1, (long)SEEK_SET) >= 0 &&
           arcprof_write_all(fd, "", 1);
}

void *arcprof_live_map(uint64_t offset, size_t size)
{
    uint64_t end = offset + size;
    void *part = end <= live.length ? map_by_stretching(offset, size) : NULL;
    int fd = !part && end <= arcprof_limit(RLIMIT_FSIZE) ? reopen() : -1;
    if (fd < 0)
        return part;
    if (end <= live.length || grow(fd, end))
        part = map_by_descriptor(fd, offset, size);
    arcprof_close(fd);
    return part;
}

/* Has the kernel add 0 to a word, atomically. Where a store would raise SIGBUS, this fails. */
static bool touch_through_kernel(void *word)
{
    enum { WAKE_OP_PRIVATE = 5 | 128, ADD_ZERO = 1 << 28 };
    return syscall(SYS_futex, word, (long)WAKE_OP_PRIVATE, 0L, 0L, word, (long)ADD_ZERO) >= 0;
}

bool arcprof_live_reserve(void *start, size_t size)
{
    char *end = (char *)start + size,
         *page = (char *)start - (uintptr_t)start % arcprof_page_size();
    if (live.can_populate)
        return syscall(SYS_madvise, page, end - page, ARCPROF_POPULATE_WRITE) == 0;
    for (; page < end; page += arcprof_page_size())
        if (!touch_through_kernel(page))
            return false;
    return true;
}

/* On a copy-on-write file system a reserved page needs new space each time that it is written back,
 * so a full disk would raise SIGBUS. */
static bool overwrites_in_place(int fd)
{
    enum { EXT = 0xEF53, XFS = 0x58465342, TMPFS = 0x01021994, OVERLAY = 0x794C7630 };
    struct statfs system;
    if (fstatfs(fd, &system) != 0)
        return false;
    /* An overlay hides the type of the file system that it writes to, but passes on its figures.
     * Btrfs counts no inodes, and ZFS gives its large record size as the block size. */
    if (system.f_type == OVERLAY)
        return system.f_files != 0 && (size_t)system.f_bsize <= arcprof_page_size();
    return system.f_type == EXT || system.f_type == XFS || system.f_type == TMPFS;
}

static void drop_membership(void)
{
    if (live.membership)
        arcprof_unmap(live.membership, 1);
    live.membership = NULL;
}

/* Makes the new, empty file the live file, and maps its first `size` bytes. */
static void *adopt(int fd, size_t size)
{
    struct stat status;
    uint64_t limit = arcprof_limit(RLIMIT_FSIZE);
    live.length = limit < INITIAL_LENGTH ? limit : INITIAL_LENGTH;
    if (live.length < size || fstat(fd, &status) != 0 || ftruncate(fd, (off_t)live.length) != 0 ||
        syscall(SYS_flock, fd, LOCK_SH | LOCK_NB) != 0)
        return NULL;
    live.device = status.st_dev;
    live.inode = status.st_ino;
    live.membership = arcprof_map(1, MAP_SHARED, fd, 0);
    live.can_populate = syscall(SYS_madvise, live.membership, 0L, ARCPROF_POPULATE_WRITE) == 0;
    /* Through another descriptor, since a mapping made through this one would hold the lock. */
    int unlocked = live.membership ? reopen() : -1;
    void *part = NULL;
    if (unlocked >= 0) {
        part = map_by_descriptor(unlocked, 0, size);
        arcprof_close(unlocked);
    }
    if (part && arcprof_live_reserve(part, 1))
        return part;
    if (part)
        arcprof_unmap(part, size + arcprof_page_size());
    drop_membership();
    return NULL;
}

/* Puts a link to a new file in memory in the place of the file. */
static void *adopt_file_in_memory(size_t size)
{
    int fd = arcprof_path_create_in_memory(&ARCPROF_TEXT(live.in_memory), ".live");
    if (fd < 0) {
        live.in_memory[0] = '\0';
        return NULL;
    }
    bool is_linked = unlinkat(AT_FDCWD, live.path, 0) == 0 &&
                     symlinkat(live.in_memory, AT_FDCWD, live.path) == 0;
    void *part = is_linked ? adopt(fd, size) : NULL;
    arcprof_close(fd);
    return part;
}

void *arcprof_live_create(const char *output, size_t size)
{
    drop_membership();
    live.path[0] = live.in_memory[0] = '\0';
    if (getauxval(AT_SECURE) || (!arcprof_paths_is_unique() && arcprof_path_is_special(output)))
        return NULL;
    struct arcprof_text name = ARCPROF_TEXT(live.path);
    arcprof_text_add(&name, output);
    int fd = arcprof_path_create(&name, ".live", 0600);
    if (fd < 0) {
        live.path[0] = '\0';
        return NULL;
    }
    void *part = overwrites_in_place(fd) ? adopt(fd, size) : NULL;
    arcprof_close(fd);
    if (!part)
        part = adopt_file_in_memory(size);
    if (!part)
        arcprof_live_remove();
    return part;
}

const char *arcprof_live_path(void)
{
    return live.path[0] ? live.path : NULL;
}

bool arcprof_live_is_in_place(void)
{
    return live.path[0] && !live.in_memory[0];
}

enum arcprof_departure arcprof_live_leave(uint64_t keep_size)
{
    drop_membership();
    int fd = reopen();
    if (fd < 0)
        return ARCPROF_FILE_UNREACHABLE;
    bool alone = syscall(SYS_flock, fd, LOCK_EX | LOCK_NB) == 0;
    if (alone && keep_size > 0 && keep_size < live.length && ftruncate(fd, (off_t)keep_size) == 0)
        live.length = keep_size;
    arcprof_close(fd);
    return alone ? ARCPROF_LAST_OUT : ARCPROF_OTHERS_REMAIN;
}

bool arcprof_live_seems_removed(void)
{
    int fd = reopen();
    if (fd >= 0)
        arcprof_close(fd);
    return fd < 0 && errno == ENOENT;
}

void arcprof_live_remove(void)
{
    drop_membership();
    unlinkat(AT_FDCWD, live.path, 0);
    if (live.in_memory[0])
        unlinkat(AT_FDCWD, live.in_memory, 0);
    live.path[0] = live.in_memory[0] = '\0';
}
