#include "analyzer/record/calls/plan_cache.h"

#include "analyzer/plan/plan.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_PART = 20 /* hex digits */, UNUSED_DAYS = 30, SECONDS_PER_DAY = 24 * 60 * 60 };

#define LARGEST_CACHE (INT64_C(1) << 30)

static bool is_private(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

/* Under sudo the home may be another user's, who should find no folders of root's in it. */
static bool nearest_folder_is_ours(const char *path)
{
    g_autofree char *folder = g_strdup(path);
    struct stat status;
    for (char *slash; stat(folder, &status) != 0; *slash = '\0')
        if (!(slash = strrchr(folder, '/')))
            return false;
    return status.st_uid == geteuid();
}

int plan_cache_open(void)
{
    g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "arcprof", "plans", NULL);
    if (!nearest_folder_is_ours(path) || g_mkdir_with_parents(path, 0700) != 0)
        return -1;
    int cache = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (cache < 0 || is_private(cache))
        return cache;
    close(cache);
    return -1;
}

char *plan_cache_version_of(int descriptor)
{
    struct stat status = {0};
    fstat(descriptor, &status);
    return g_strdup_printf("%ju %ju %jd %jd.%ld %jd.%ld", (uintmax_t)status.st_dev,
                           (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                           (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                           (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

/* The first part of a name stands for the module's path, and the second for the versions of the
 * module and of this program. */
static char *entry_name(const struct elf_file *file, const char *path)
{
    int program = open("/proc/self/exe", O_PATH | O_CLOEXEC);
    g_autofree char *own = plan_cache_version_of(program);
    g_autofree char *modules = plan_cache_version_of(file->descriptor);
    g_autofree char *versions = g_strjoin(" ", own, modules, NULL);
    g_autofree char *first = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
    g_autofree char *second = g_compute_checksum_for_string(G_CHECKSUM_SHA256, versions, -1);
    close(program);
    return g_strdup_printf("%.*s-%.*s", NAME_PART, first, NAME_PART, second);
}

/* Takes over `descriptor`, which may be -1. */
static bool map_plan(int descriptor, struct plan_file *file)
{
    off_t size = descriptor < 0 ? 0 : lseek(descriptor, 0, SEEK_END);
    const struct arcprof_plan *plan =
        size < (off_t)sizeof *plan
            ? MAP_FAILED
            : mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (plan != MAP_FAILED && plan->version == ARCPROF_PLAN_VERSION && plan->size == size &&
        plan->checksum == arcprof_plan_own_checksum(plan)) {
        *file = (struct plan_file){descriptor, plan};
        return true;
    }
    if (plan != MAP_FAILED)
        munmap((void *)plan, (size_t)size);
    if (descriptor >= 0)
        close(descriptor);
    return false;
}

void plan_file_close(struct plan_file *plan)
{
    if (!plan->plan)
        return;
    munmap((void *)plan->plan, plan->plan->size);
    close(plan->descriptor);
}

static bool load(int cache, const char *name, struct plan_file *plan)
{
    int descriptor = openat(cache, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor >= 0 && !is_private(descriptor)) {
        close(descriptor);
        return false;
    }
    futimens(descriptor, NULL);
    return map_plan(descriptor, plan);
}

struct entry {
    char *name;
    time_t used;
    off_t size;
};

static int newer_first(const void *left, const void *right)
{
    time_t a = ((const struct entry *)left)->used, b = ((const struct entry *)right)->used;
    return (a < b) - (a > b);
}

/* Removes the plans of earlier builds at the same path, those that have long gone unused, and the
 * oldest of too many. */
static void make_room(int cache, const char *name)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct entry));
    DIR *folder = fdopendir(openat(cache, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    struct stat status;
    for (const struct dirent *next; folder && (next = readdir(folder));)
        if (fstatat(cache, next->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode))
            g_array_append_val(
                entries, ((struct entry){g_strdup(next->d_name), status.st_mtime, status.st_size}));
    if (folder)
        closedir(folder);
    g_array_sort(entries, newer_first);
    int64_t total = 0;
    for (guint i = 0; i < entries->len; i++) {
        struct entry *entry = &g_array_index(entries, struct entry, i);
        if (strncmp(entry->name, name, NAME_PART) == 0 || (total += entry->size) > LARGEST_CACHE ||
            time(NULL) - entry->used > (time_t)UNUSED_DAYS * SECONDS_PER_DAY)
            unlinkat(cache, entry->name, 0);
        g_free(entry->name);
    }
}

static bool write_all(int descriptor, GBytes *bytes)
{
    size_t left;
    const char *next = g_bytes_get_data(bytes, &left);
    for (ssize_t written; left > 0 && (written = write(descriptor, next, left)) > 0;
         next += written)
        left -= (size_t)written;
    return left == 0;
}

static bool store(int cache, const char *name, GBytes *bytes)
{
    make_room(cache, name);
    g_autofree char *draft = g_strdup_printf("new-%d", (int)getpid());
    int descriptor = openat(cache, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0400);
    if (descriptor < 0)
        return false;
    bool is_stored = write_all(descriptor, bytes) && renameat(cache, draft, cache, name) == 0;
    close(descriptor);
    if (!is_stored)
        unlinkat(cache, draft, 0);
    return is_stored;
}

static bool keep_in_memory(GBytes *bytes, struct plan_file *plan, GError **error)
{
    int descriptor = memfd_create("arcprof-plan", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    bool is_kept = descriptor >= 0 && write_all(descriptor, bytes) &&
                   fcntl(descriptor, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW) == 0;
    int cause = errno;
    if (!is_kept && descriptor >= 0)
        close(descriptor);
    return (is_kept && map_plan(descriptor, plan)) ||
           gmon_fail(error, GMON_ERROR_INPUT, "its plan could not be kept (%s)", g_strerror(cause));
}

bool plan_cache_get(int cache, const struct elf_file *file, const char *path,
                    struct plan_file *plan, GError **error)
{
    g_autofree char *name = entry_name(file, path);
    if (cache >= 0 && load(cache, name, plan))
        return true;
    g_autoptr(GBytes) bytes = plan_make(file, error);
    return bytes && ((cache >= 0 && store(cache, name, bytes) && load(cache, name, plan)) ||
                     keep_in_memory(bytes, plan, error));
}
