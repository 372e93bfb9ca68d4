#include "analyzer/record/calls/plan_cache.h"

#include "analyzer/plan/plan.h"
#include "analyzer/record/clock.h"
#include "analyzer/record/file_version.h"
#include "gmon/base/compare.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_PART = 20 }; /* hex digits */

#define LARGEST_CACHE (INT64_C(1) << 30)
#define LONGEST_UNUSED_NS (30 * G_TIME_SPAN_DAY * NS_PER_US)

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

static int open_folder(void)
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

struct plan_cache plan_cache_open(void)
{
    return (struct plan_cache){.folder = open_folder()};
}

/* The first part of a name stands for the module's path, and the second for the versions of the
 * module and of this program. */
static char *entry_name(const struct elf_file *file, const char *path)
{
    g_autofree char *own = file_version_at("/proc/self/exe");
    g_autofree char *modules = file_version_of(file->descriptor);
    g_autofree char *versions = g_strjoin(" ", own, modules, NULL);
    g_autofree char *first = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
    g_autofree char *second = g_compute_checksum_for_string(G_CHECKSUM_SHA256, versions, -1);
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

static bool load(int folder, const char *name, struct plan_file *plan)
{
    int descriptor = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor >= 0 && !is_private(descriptor)) {
        close(descriptor);
        return false;
    }
    futimens(descriptor, NULL);
    return map_plan(descriptor, plan);
}

struct entry {
    char *name;
    int64_t used_ns;
    off_t size;
};

static void clear_entry(void *entry)
{
    g_free(((struct entry *)entry)->name);
}

static int newer_first(const void *left, const void *right)
{
    return COMPARE(((const struct entry *)right)->used_ns, ((const struct entry *)left)->used_ns);
}

static GArray *list_entries(int folder)
{
    GArray *entries = g_array_new(false, false, sizeof(struct entry));
    g_array_set_clear_func(entries, clear_entry);
    DIR *listing = fdopendir(openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    struct stat status;
    for (const struct dirent *next; listing && (next = readdir(listing));)
        if (fstatat(folder, next->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode))
            g_array_append_val(entries,
                               ((struct entry){g_strdup(next->d_name), timespec_ns(status.st_mtim),
                                               status.st_size}));
    if (listing)
        closedir(listing);
    g_array_sort(entries, newer_first);
    return entries;
}

/* Removes the plans of earlier builds at the same path, those that have long gone unused, and the
 * oldest of too many. */
static void remove_stale_plans(int folder)
{
    g_autoptr(GArray) entries = list_entries(folder);
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int64_t total = 0, oldest_ns = clock_ns(CLOCK_REALTIME) - LONGEST_UNUSED_NS;
    for (guint i = 0; i < entries->len; i++) {
        const struct entry *entry = &g_array_index(entries, struct entry, i);
        if (!g_hash_table_add(paths, g_strndup(entry->name, NAME_PART)) ||
            (total += entry->size) > LARGEST_CACHE || entry->used_ns < oldest_ns)
            unlinkat(folder, entry->name, 0);
    }
}

void plan_cache_close(struct plan_cache *cache)
{
    if (cache->has_grown)
        remove_stale_plans(cache->folder);
    if (cache->folder >= 0)
        close(cache->folder);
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

static bool store(int folder, const char *name, GBytes *bytes)
{
    g_autofree char *draft = g_strdup_printf("new-%d", (int)getpid());
    int descriptor = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0400);
    if (descriptor < 0)
        return false;
    bool is_stored = write_all(descriptor, bytes) && renameat(folder, draft, folder, name) == 0;
    close(descriptor);
    if (!is_stored)
        unlinkat(folder, draft, 0);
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

bool plan_cache_get(struct plan_cache *cache, const struct elf_file *file, const char *path,
                    struct plan_file *plan, GError **error)
{
    g_autofree char *name = entry_name(file, path);
    int folder = cache->folder;
    if (folder >= 0 && load(folder, name, plan))
        return true;
    g_autoptr(GBytes) bytes = plan_make(file, error);
    if (!bytes)
        return false;
    cache->has_grown = folder >= 0;
    return (folder >= 0 && store(folder, name, bytes) && load(folder, name, plan)) ||
           keep_in_memory(bytes, plan, error);
}
