/* Every file is written under a temporary name, and gets its own only when it is whole. */
#include "gmon/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

struct staged_file {
    char *target;
    char *temporary; /* NULL when nothing has that name */
    bool replaces, follows_link, installed;
};

/* Blocks the fatal signals, so that none can leave a temporary file behind. Returns the former
 * mask. */
static sigset_t hold_interrupts(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
    sigset_t held, before;
    sigemptyset(&held);
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++)
        sigaddset(&held, fatal[i]);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    return before;
}

static bool fill_and_flush(FILE *out, const char *path, gmon_file_filler *fill, void *context,
                           GError **error)
{
    if (!fill(out, context, error))
        return false;
    return (fflush(out) == 0 && !ferror(out)) || gmon_fail_errno(error, path, "cannot write");
}

static bool fill_and_close(FILE *out, const char *path, gmon_file_filler *fill, void *context,
                           GError **error)
{
    if (!out)
        return gmon_fail_errno(error, path, "cannot write");
    bool filled = fill_and_flush(out, path, fill, context, error);
    return (fclose(out) == 0 && filled) || (filled && gmon_fail_errno(error, path, "cannot write"));
}

static char *temporary_beside(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return g_strconcat(folder, "/" GMON_TEMPORARY_PREFIX "XXXXXX", NULL);
}

static bool stage(struct staged_file *file, const char *path, gmon_file_filler *fill, void *context,
                  GError **error)
{
    struct stat old;
    file->replaces = lstat(path, &old) == 0;
    /* A symbolic link is kept and its target replaced. A dangling link is replaced itself. */
    g_autofree char *resolved = NULL;
    if (file->replaces && S_ISLNK(old.st_mode)) {
        resolved = realpath(path, NULL);
        file->follows_link = resolved != NULL;
        file->replaces = stat(path, &old) == 0;
    }
    if (file->replaces && !S_ISREG(old.st_mode))
        return gmon_fail(error, GMON_ERROR_INPUT, "%s: cannot replace: not a regular file", path);
    file->target = g_strdup(resolved ? resolved : path);

    g_autofree char *temporary = temporary_beside(file->target);
    int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return gmon_fail_errno(error, path, "cannot create");
    file->temporary = g_steal_pointer(&temporary);
    if (file->replaces)
        fchmod(fd, old.st_mode & 0777);
    return fill_and_close(fdopen(fd, "wb"), path, fill, context, error);
}

static bool install(struct staged_file *file, GError **error)
{
    if (rename(file->temporary, file->target) != 0)
        return gmon_fail_errno(error, file->target, "cannot replace");
    g_clear_pointer(&file->temporary, g_free);
    file->installed = true;
    return true;
}

static void clear_staged_file(struct staged_file *file)
{
    if (file->temporary)
        unlink(file->temporary);
    g_free(file->temporary);
    g_free(file->target);
}

bool gmon_file_save(const char *path, gmon_file_filler *fill, void *context, GError **error)
{
    if (strcmp(path, "-") == 0)
        return fill_and_flush(stdout, "standard output", fill, context, error);
    struct stat old;
    if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
        return fill_and_close(fopen(path, "wb"), path, fill, context, error);

    sigset_t before = hold_interrupts();
    struct staged_file file = {0};
    bool saved = stage(&file, path, fill, context, error) && install(&file, error);
    clear_staged_file(&file);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return saved;
}

/* Makes the folder that `path` lies in. `made` holds the last folder made, which saves system calls
 * because the files of one folder come together. */
static bool make_folder_of(const char *path, char **made, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_strcmp0(folder, *made) != 0 && g_mkdir_with_parents(folder, 0777) != 0)
        return gmon_fail_errno(error, folder, "cannot make the folder");
    g_free(*made);
    *made = g_steal_pointer(&folder);
    return true;
}

static bool exchange(const struct staged_file *file)
{
    enum { EXCHANGE = 2 }; /* musl has neither renameat2() nor its RENAME_EXCHANGE */
    return syscall(SYS_renameat2, AT_FDCWD, file->temporary, AT_FDCWD, file->target, EXCHANGE) == 0;
}

/* Where the file system can exchange two names, the old file takes the temporary one, so that
 * undo_install() can put it back. */
static bool install_revocably(struct staged_file *file, GError **error)
{
    file->installed = file->replaces && exchange(file);
    return file->installed || install(file, error);
}

static void undo_install(const struct staged_file *file)
{
    if (file->installed && file->temporary)
        exchange(file);
    else if (file->installed && !file->replaces)
        unlink(file->target);
}

static bool save_among_others(const char *folder, const struct gmon_file_job *jobs, size_t count,
                              gmon_file_filler *fill, gmon_file_guard *link_guard, GError **error)
{
    g_autofree struct staged_file *files = g_new0(struct staged_file, count);
    g_autofree char *made = NULL;
    bool saved = true;
    for (size_t i = 0; saved && i < count; i++) {
        g_autofree char *path = g_build_filename(folder ? folder : "", jobs[i].name, NULL);
        saved = make_folder_of(path, &made, error) &&
                stage(&files[i], path, fill, jobs[i].context, error) &&
                (!files[i].follows_link || link_guard(path, error));
    }
    for (size_t i = 0; saved && i < count; i++)
        saved = install_revocably(&files[i], error);
    for (size_t i = count; i-- > 0;) {
        if (!saved)
            undo_install(&files[i]);
        clear_staged_file(&files[i]);
    }
    return saved;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    return remove(path);
}

/* A new folder is filled under a temporary name, so one rename does for all of its files. */
static bool save_in_new_folder(const char *folder, const struct gmon_file_job *jobs, size_t count,
                               gmon_file_filler *fill, GError **error)
{
    g_autofree char *made = NULL;
    g_autofree char *temporary = temporary_beside(folder);
    if (!make_folder_of(folder, &made, error))
        return false;
    if (!g_mkdtemp_full(temporary, 0777))
        return gmon_fail_errno(error, folder, "cannot make the folder");
    bool saved = true;
    for (size_t i = 0; saved && i < count; i++) {
        g_autofree char *path = g_strconcat(temporary, "/", jobs[i].name, NULL);
        g_autofree char *shown = g_strconcat(folder, "/", jobs[i].name, NULL);
        saved = make_folder_of(path, &made, error) &&
                fill_and_close(fopen(path, "wbe"), shown, fill, jobs[i].context, error);
    }
    saved = saved && (rename(temporary, folder) == 0 ||
                      gmon_fail_errno(error, folder, "cannot make the folder"));
    if (!saved)
        nftw(temporary, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return saved;
}

bool gmon_file_save_all(const char *folder, const struct gmon_file_job *jobs, size_t count,
                        gmon_file_filler *fill, gmon_file_guard *link_guard, GError **error)
{
    g_autofree char *trimmed = g_strdup(folder);
    for (size_t end = folder ? strlen(folder) : 0; end > 1 && folder[end - 1] == '/'; end--)
        trimmed[end - 1] = '\0';
    sigset_t before = hold_interrupts();
    bool saved = folder && !g_file_test(trimmed, G_FILE_TEST_EXISTS)
                     ? save_in_new_folder(trimmed, jobs, count, fill, error)
                     : save_among_others(trimmed, jobs, count, fill, link_guard, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return saved;
}
