#include "runtime/linux/store/replace.h"

#include "runtime/linux/os/system.h"
#include "runtime/linux/os/text.h"
#include "runtime/linux/store/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { NO_REPLACE = 1, EXCHANGE = 2 }; /* flags of renameat2() */

/* This extended attribute holds the pid of the run that wrote a profile, for the name PATH.PID. */
#define PID_ATTRIBUTE "user.arcprof.pid"

struct arcprof_file_version arcprof_file_version(const char *path)
{
    struct stat status;
    if (fstatat(AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return (struct arcprof_file_version){0};
    uint64_t seconds = (uint64_t)status.st_mtim.tv_sec;
    return (struct arcprof_file_version){status.st_ino, seconds * ARCPROF_NS_PER_SECOND +
                                                            (uint64_t)status.st_mtim.tv_nsec};
}

static bool is_replaceable(const char *path)
{
    struct arcprof_file_version version = arcprof_file_version(path);
    return version.inode == arcprof_run->replaceable.inode &&
           version.modified_ns == arcprof_run->replaceable.modified_ns;
}

static bool rename_with(const char *from, const char *to, long flags)
{
    return syscall(SYS_renameat2, (long)AT_FDCWD, from, (long)AT_FDCWD, to, flags) == 0;
}

/* Fails with EEXIST rather than replace a file. NFS has links but not renameat2(). */
static bool move_to(const char *to, void *from)
{
    if (rename_with(from, to, NO_REPLACE))
        return true;
    if (errno == EEXIST)
        return false;
    if (linkat(AT_FDCWD, from, AT_FDCWD, to, 0) == 0)
        return unlinkat(AT_FDCWD, from, 0) == 0;
    return errno != EEXIST && !arcprof_exists(to) && rename(from, to) == 0;
}

static bool move_aside(const char *from, const char *path)
{
    static ARCPROF_LARGE char aside[PATH_MAX];
    struct arcprof_text name = ARCPROF_TEXT(aside);
    arcprof_text_add(&name, path);
    uint32_t pid = (uint32_t)getpid();
    lgetxattr(from, PID_ATTRIBUTE, &pid, sizeof pid);
    return arcprof_path_claim(&name, pid, "", move_to, (void *)from);
}

/* An atomic exchange lets us examine the file that it displaced, so no profile is lost even when
 * runs end at the same moment. The rest of this function is for file systems without it. */
static bool install(const char *temporary, const char *path)
{
    if (rename_with(temporary, path, EXCHANGE)) {
        if (is_replaceable(temporary))
            unlinkat(AT_FDCWD, temporary, 0);
        else
            move_aside(temporary, path);
        return true;
    }
    if (arcprof_run->replaceable.inode && is_replaceable(path))
        return rename(temporary, path) == 0;
    while (!move_to(path, (void *)temporary))
        if (errno != EEXIST || (!move_aside(path, path) && errno != ENOENT))
            return false;
    return true;
}

int arcprof_replace(const char *temporary, const char *path)
{
    /* The file system's own clock is too coarse to tell two quick writers apart. */
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    utimensat(AT_FDCWD, temporary, times, 0);
    setxattr(temporary, PID_ATTRIBUTE, &arcprof_run->first_pid, sizeof arcprof_run->first_pid, 0);
    struct arcprof_file_version version = arcprof_file_version(temporary);
    if (!install(temporary, path))
        return -1;
    arcprof_run->replaceable = version;
    return 0;
}
