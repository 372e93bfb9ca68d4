#include "analyzer/record/folder.h"

#include "analyzer/record/preload.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* LD_PRELOAD cannot hold a path with one of these. */
#define PRELOAD_SEPARATORS " :"

/* Free bytes. A process needs about 20 KiB, so ample room holds a few thousand processes. */
enum {
    AMPLE_ROOM = 64 << 20,
    LEAST_ROOM = 1 << 20,
    FULL_BELOW = 64 << 10,
    ROOM_PER_FILE = 16 << 10
};

/* The free bytes at `path`, or fewer if the file system is short of inodes. */
static uint64_t room_at(const char *path)
{
    struct statvfs system;
    if (statvfs(path, &system) != 0)
        return 0;
    /* A file system with no limit reports a total of 0. */
    uint64_t bytes = system.f_blocks ? (uint64_t)system.f_bavail * system.f_frsize : UINT64_MAX;
    uint64_t files = system.f_files ? system.f_favail : UINT64_MAX;
    return files < bytes / ROOM_PER_FILE ? files * ROOM_PER_FILE : bytes;
}

/* Only root's command can become another user and still preload the runtime. */
static bool may_change_user(void)
{
    return geteuid() == 0;
}

/* True if every user has `permission` (S_IROTH or S_IXOTH) on `path`, and can get to it. */
static bool is_open_to_all(const char *path, mode_t permission)
{
    g_autofree char *real = realpath(path, NULL);
    struct stat status;
    if (!real || stat(real, &status) != 0 || !(status.st_mode & permission))
        return false;
    for (char *slash; (slash = strrchr(real, '/')) != real;) {
        *slash = '\0';
        if (stat(real, &status) != 0 || !(status.st_mode & S_IXOTH))
            return false;
    }
    return true;
}

static bool can_be_preloaded(const char *runtime)
{
    return !strpbrk(runtime, PRELOAD_SEPARATORS) &&
           (!may_change_user() || is_open_to_all(runtime, S_IROTH));
}

static bool can_hold_runtime(const char *place)
{
    struct statvfs system;
    return !strpbrk(place, PRELOAD_SEPARATORS) && statvfs(place, &system) == 0 &&
           !(system.f_flag & ST_NOEXEC);
}

/* How well the folder would work in `place`: 0 for not at all, and higher for better. Being usable
 * by every process counts first, and then the room, up to what is ample. */
static uint64_t suitability(const char *place, const char *runtime, bool needs_copy)
{
    uint64_t room = access(place, W_OK | X_OK) == 0 ? room_at(place) : 0;
    bool can_hold = !needs_copy || can_hold_runtime(place);
    if (room < LEAST_ROOM || (!can_hold && strpbrk(runtime, PRELOAD_SEPARATORS)))
        return 0;
    bool serves_all = can_hold && (!may_change_user() || is_open_to_all(place, S_IXOTH));
    return MIN(room, AMPLE_ROOM) + (serves_all ? AMPLE_ROOM : 0);
}

/* The folder of the output comes last, because the command would see the files there, as
 * `git status` does. */
static char *choose_place(const char *runtime, bool needs_copy, const char *output, GError **error)
{
    g_autofree char *output_folder = g_path_get_dirname(output);
    const char *places[] = {g_get_tmp_dir(), "/tmp", "/var/tmp", RECORD_SPARE_PLACE, output_folder};
    g_autofree char *best = NULL;
    uint64_t best_suitability = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(places) && best_suitability < 2 * (uint64_t)AMPLE_ROOM;
         i++) {
        g_autofree char *place = realpath(places[i], NULL);
        uint64_t value = place ? suitability(place, runtime, needs_copy) : 0;
        if (value > best_suitability) {
            best_suitability = value;
            g_free(best);
            best = g_steal_pointer(&place);
        }
    }
    if (!best) {
        int cause = access(places[0], W_OK | X_OK) != 0 ? errno
                    : room_at(places[0]) < LEAST_ROOM   ? ENOSPC
                                                        : EACCES;
        gmon_fail(
            error, GMON_ERROR_INPUT,
            "%s: cannot keep temporary files: %s; nor will /tmp, /var/tmp, " RECORD_SPARE_PLACE
            " or the output's folder do, so set TMPDIR to a folder with room",
            places[0], g_strerror(cause));
    }
    return g_steal_pointer(&best);
}

static bool copy_runtime(const char *from, const char *to, GError **error)
{
    g_autofree char *bytes = NULL;
    size_t size;
    return g_file_get_contents(from, &bytes, &size, error) &&
           g_file_set_contents_full(to, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600,
                                    error) &&
           (chmod(to, 0755) == 0 || gmon_fail_errno(error, to, "cannot set permissions"));
}

static bool make_folders(struct record_folder *folder, const char *place, GError **error)
{
    g_autofree char *root = g_build_filename(place, "arcprof-XXXXXX", NULL);
    if (!g_mkdtemp(root))
        return gmon_fail_errno(error, place, "cannot make a temporary folder (set TMPDIR)");
    folder->root = g_steal_pointer(&root);
    folder->profiles = g_build_filename(folder->root, "parts-XXXXXX", NULL);
    if (!g_mkdtemp(folder->profiles))
        return gmon_fail_errno(error, folder->root, "cannot make a folder");
    /* Any user may then add files to the inner folder, but cannot list either folder. So only the
     * processes that inherit our environment know its name. */
    if (may_change_user() &&
        (chmod(folder->root, 0711) != 0 || chmod(folder->profiles, 01733) != 0))
        return gmon_fail_errno(error, folder->profiles, "cannot set permissions");
    return true;
}

bool record_folder_init(struct record_folder *folder, const char *runtime, const char *output,
                        GError **error)
{
    folder->original_runtime = runtime;
    bool needs_copy = !can_be_preloaded(runtime);
    g_autofree char *place = choose_place(runtime, needs_copy, output, error);
    if (!place || !make_folders(folder, place, error))
        return false;
    if (!needs_copy || !can_hold_runtime(place)) {
        folder->runtime = g_strdup(runtime);
        return true;
    }
    folder->runtime = g_build_filename(folder->root, "libarcprof.so", NULL);
    return copy_runtime(runtime, folder->runtime, error);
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

/* Where the folder's file system cannot hold a process's file, the runtime puts it into /dev/shm
 * and leaves a link. The target is removed only if the link's owner could have removed it. */
static void remove_link_target(const char *path)
{
    g_autofree char *target = g_file_read_link(path, NULL);
    if (!target)
        return;
    g_autofree char *place = g_path_get_dirname(target);
    struct stat link;
    struct stat file;
    if (strcmp(place, RECORD_SPARE_PLACE) == 0 && lstat(path, &link) == 0 &&
        lstat(target, &file) == 0 && link.st_uid == file.st_uid)
        unlink(target);
}

static void remove_folder(const char *folder)
{
    g_autoptr(GPtrArray) paths = list_folder(folder);
    for (guint i = 0; i < paths->len; i++) {
        remove_link_target(paths->pdata[i]);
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

static bool has_no_inodes(const char *path)
{
    struct statvfs system;
    return statvfs(path, &system) == 0 && system.f_files && !system.f_favail;
}

void record_folder_check_room(struct record_folder *folder)
{
    if (room_at(folder->profiles) >= FULL_BELOW)
        return;
    folder->was_full = true;
    folder->had_no_spare |=
        room_at(RECORD_SPARE_PLACE) < FULL_BELOW || has_no_inodes(folder->profiles);
}

static void clear_run_files(void *element)
{
    struct record_run_files *files = element;
    g_free(files->live);
    g_free(files->finished);
}

/* True if `live` is RUN.PID.live, where `finished` is RUN. */
static bool is_same_run(const char *finished, const char *live)
{
    return finished && g_str_has_prefix(live, finished) && live[strlen(finished)] == '.';
}

GArray *record_folder_list(const struct record_folder *folder)
{
    g_autoptr(GPtrArray) paths = list_folder(folder->profiles);
    GArray *runs = g_array_new(false, true, sizeof(struct record_run_files));
    g_array_set_clear_func(runs, clear_run_files);
    /* The paths are sorted, so the live file of a run directly follows its finished profile. */
    struct record_run_files *run = NULL;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_str_has_suffix(path, ".tmp") || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        bool is_live = g_str_has_suffix(path, RECORD_LIVE_SUFFIX);
        if (!is_live || !run || run->live || !is_same_run(run->finished, path)) {
            g_array_set_size(runs, runs->len + 1);
            run = &g_array_index(runs, struct record_run_files, runs->len - 1);
        }
        *(is_live ? &run->live : &run->finished) = g_steal_pointer(&paths->pdata[i]);
    }
    return runs;
}
