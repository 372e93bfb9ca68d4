#include "gmon/gcda/walk.h"

#include "gmon/base/file.h"
#include "gmon/gcda/format.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

struct folder {
    char *path; /* ends in a slash */
    const struct folder *parent;
    dev_t device;
    ino_t inode;
};

struct walk {
    GPtrArray *folders; /* all that were found, parents first */
    GString *path;
    size_t root_length;
    gcda_visitor *visit;
    void *context;
};

static void add_folder(struct walk *walk, const char *path, const struct folder *parent)
{
    struct folder *folder = g_new0(struct folder, 1);
    folder->path = g_strconcat(path, g_str_has_suffix(path, "/") ? "" : "/", NULL);
    folder->parent = parent;
    g_ptr_array_add(walk->folders, folder);
}

static void free_folder(void *folder)
{
    g_free(((struct folder *)folder)->path);
    g_free(folder);
}

static bool is_own_ancestor(const struct folder *folder)
{
    for (const struct folder *above = folder->parent; above; above = above->parent)
        if (above->device == folder->device && above->inode == folder->inode)
            return true;
    return false;
}

static unsigned char type_behind_links(int folder, const struct dirent *entry)
{
    if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN)
        return entry->d_type;
    struct stat status;
    return fstatat(folder, entry->d_name, &status, 0) == 0 ? IFTODT(status.st_mode) : DT_UNKNOWN;
}

/* Skips ".", ".." and what a killed run left of its output. */
static bool is_skipped(const char *name)
{
    return name[0] == '.' &&
           (!name[1] || strcmp(name, "..") == 0 || g_str_has_prefix(name, GMON_TEMPORARY_PREFIX));
}

static bool visit_entry(struct walk *walk, const struct folder *folder, int fd,
                        const struct dirent *entry, GError **error)
{
    unsigned char type = type_behind_links(fd, entry);
    if (is_skipped(entry->d_name) ||
        (type != DT_DIR && !g_str_has_suffix(entry->d_name, GCDA_SUFFIX)))
        return true;
    const char *path =
        g_string_append(g_string_assign(walk->path, folder->path), entry->d_name)->str;
    if (type == DT_DIR) {
        add_folder(walk, path, folder);
        return true;
    }
    if (type != DT_REG)
        return gmon_fail(error, GMON_ERROR_INPUT, "%s: is not a regular file or a link to one",
                         path);
    struct gcda_found file = {fd, entry->d_name, path, path + walk->root_length};
    return walk->visit(&file, walk->context, error);
}

static bool visit_entries(struct walk *walk, struct folder *folder, DIR *entries, GError **error)
{
    struct stat status;
    if (fstat(dirfd(entries), &status) != 0)
        return gmon_fail_errno(error, folder->path, "cannot read");
    folder->device = status.st_dev;
    folder->inode = status.st_ino;
    if (is_own_ancestor(folder))
        return true;
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(entries);
        if (!entry)
            return errno == 0 || gmon_fail_errno(error, folder->path, "cannot read");
        if (!visit_entry(walk, folder, dirfd(entries), entry, error))
            return false;
    }
}

static bool visit_folder(struct walk *walk, struct folder *folder, GError **error)
{
    DIR *entries = opendir(folder->path);
    if (!entries)
        return gmon_fail_errno(error, folder->path, "cannot open");
    bool visited = visit_entries(walk, folder, entries, error);
    closedir(entries);
    return visited;
}

bool gcda_walk(const char *root, gcda_visitor *visit, void *context, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(free_folder);
    g_autoptr(GString) path = g_string_new(NULL);
    struct walk walk = {.folders = folders, .path = path, .visit = visit, .context = context};
    add_folder(&walk, root, NULL);
    walk.root_length = strlen(((struct folder *)folders->pdata[0])->path);
    for (guint i = 0; i < folders->len; i++)
        if (!visit_folder(&walk, folders->pdata[i], error))
            return false;
    return true;
}
