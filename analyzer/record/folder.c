#include "analyzer/record/folder.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PRELOAD_SEPARATORS " :"

/* The folder is not beside the output, where the command would see it, as `git status` does. */
bool record_folder_init(struct record_folder *folder, const char *runtime, GError **error)
{
    const char *base = g_get_tmp_dir();
    if (!g_path_is_absolute(base) || strpbrk(base, PRELOAD_SEPARATORS) || access(base, W_OK) != 0)
        base = "/tmp";
    g_autofree char *root = g_build_filename(base, "arcprof-XXXXXX", NULL);
    if (!g_mkdtemp(root))
        return gmon_fail_errno(error, base, "cannot make a temporary folder (set TMPDIR)");
    folder->root = g_steal_pointer(&root);
    folder->profiles = g_build_filename(folder->root, "parts-XXXXXX", NULL);
    if (!g_mkdtemp(folder->profiles))
        return gmon_fail_errno(error, folder->root, "cannot make a folder");
    /* Root's command may become another user. Only those who inherit it know the inner name. */
    if (geteuid() == 0 && (chmod(folder->root, 0711) != 0 || chmod(folder->profiles, 01733) != 0))
        return gmon_fail_errno(error, folder->profiles, "cannot set permissions");

    bool needs_link = strpbrk(runtime, PRELOAD_SEPARATORS) != NULL;
    folder->runtime =
        needs_link ? g_build_filename(folder->root, "libarcprof.so", NULL) : g_strdup(runtime);
    if (needs_link && symlink(runtime, folder->runtime) != 0)
        return gmon_fail_errno(error, folder->runtime, "cannot make a link");
    return true;
}

static int compare_paths(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

static GPtrArray *list_folder(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

/* On some file systems a live file is a link into /dev/shm. */
static void remove_linked_memory(const char *path)
{
    g_autofree char *target = g_file_read_link(path, NULL);
    if (!target)
        return;
    g_autofree char *place = g_path_get_dirname(target);
    struct stat link;
    struct stat file;
    if (strcmp(place, "/dev/shm") == 0 && lstat(path, &link) == 0 && lstat(target, &file) == 0 &&
        link.st_uid == file.st_uid)
        unlink(target);
}

static void remove_folder(const char *folder)
{
    g_autoptr(GPtrArray) paths = list_folder(folder);
    for (guint i = 0; i < paths->len; i++) {
        if (g_str_has_suffix(paths->pdata[i], RECORD_LIVE_SUFFIX))
            remove_linked_memory(paths->pdata[i]);
        unlink(paths->pdata[i]);
    }
    rmdir(folder);
}

void record_folder_clear(struct record_folder *folder)
{
    if (folder->root && !folder->keep) {
        remove_folder(folder->profiles);
        remove_folder(folder->root);
    }
    g_free(folder->root);
    g_free(folder->profiles);
    g_free(folder->runtime);
}

/* A run may leave both RUN and RUN.PID.live, as when a child is killed after its parent has exited.
 * The live file then holds everything. */
static GHashTable *superseded_by_live_files(const GPtrArray *paths)
{
    GHashTable *finished = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < paths->len; i++) {
        if (!g_str_has_suffix(paths->pdata[i], RECORD_LIVE_SUFFIX))
            continue;
        char *run =
            g_strndup(paths->pdata[i], strlen(paths->pdata[i]) - strlen(RECORD_LIVE_SUFFIX));
        char *pid = strrchr(run, '.');
        if (pid)
            *pid = '\0';
        g_hash_table_add(finished, run);
    }
    return finished;
}

GPtrArray *record_folder_list(const struct record_folder *folder)
{
    g_autoptr(GPtrArray) paths = list_folder(folder->profiles);
    g_autoptr(GHashTable) superseded = superseded_by_live_files(paths);
    GPtrArray *profiles = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!g_str_has_suffix(path, ".tmp") && !g_hash_table_contains(superseded, path) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(profiles, g_steal_pointer(&paths->pdata[i]));
    }
    return profiles;
}
