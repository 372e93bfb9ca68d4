#include "analyzer/cli/record_parts.h"

#include "gmon/merge.h"
#include "gmon/read/read.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PRELOAD_SEPARATORS " :"
#define LIVE_SUFFIX ".live"
#define NS_PER_SECOND 1e9

static const struct gmon_merge_options merge_options = {.processes_apart = true,
                                                        .any_program = true};

/* The folder is not beside the output, where the command would see it, as `git status` does. */
bool record_parts_init(struct record_parts *parts, const char *runtime, GError **error)
{
    const char *base = g_get_tmp_dir();
    if (!g_path_is_absolute(base) || strpbrk(base, PRELOAD_SEPARATORS) || access(base, W_OK) != 0)
        base = "/tmp";
    g_autofree char *root = g_build_filename(base, "arcprof-XXXXXX", NULL);
    if (!g_mkdtemp(root))
        return gmon_fail_errno(error, base, "cannot make a temporary folder (set TMPDIR)");
    parts->root = g_steal_pointer(&root);
    parts->folder = g_build_filename(parts->root, "parts-XXXXXX", NULL);
    if (!g_mkdtemp(parts->folder))
        return gmon_fail_errno(error, parts->root, "cannot make a folder");
    /* Root's command may become another user. Only those who inherit it know the inner name. */
    if (geteuid() == 0 && (chmod(parts->root, 0711) != 0 || chmod(parts->folder, 01733) != 0))
        return gmon_fail_errno(error, parts->folder, "cannot set permissions");

    bool needs_link = strpbrk(runtime, PRELOAD_SEPARATORS) != NULL;
    parts->runtime =
        needs_link ? g_build_filename(parts->root, "libarcprof.so", NULL) : g_strdup(runtime);
    if (needs_link && symlink(runtime, parts->runtime) != 0)
        return gmon_fail_errno(error, parts->runtime, "cannot make a link");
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
        if (g_str_has_suffix(paths->pdata[i], LIVE_SUFFIX))
            remove_linked_memory(paths->pdata[i]);
        unlink(paths->pdata[i]);
    }
    rmdir(folder);
}

void record_parts_clear(struct record_parts *parts)
{
    if (parts->root && !parts->keep) {
        remove_folder(parts->folder);
        remove_folder(parts->root);
    }
    g_free(parts->root);
    g_free(parts->folder);
    g_free(parts->runtime);
}

/* A run may leave both RUN and RUN.PID.live, as when a child is killed after its parent has exited.
 * The live file then holds everything. */
static GHashTable *superseded_by_live_files(const GPtrArray *paths)
{
    GHashTable *finished = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < paths->len; i++) {
        if (!g_str_has_suffix(paths->pdata[i], LIVE_SUFFIX))
            continue;
        char *run = g_strndup(paths->pdata[i], strlen(paths->pdata[i]) - strlen(LIVE_SUFFIX));
        char *pid = strrchr(run, '.');
        if (pid)
            *pid = '\0';
        g_hash_table_add(finished, run);
    }
    return finished;
}

static bool add_part(struct gmon_merge *merge, const char *path, struct record_parts *parts,
                     GPtrArray *notices)
{
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    g_autoptr(GError) error = NULL;
    if (gmon_read_file(profile, path, &(struct gmon_read_options){0}, NULL, &error) &&
        gmon_merge_add(merge, profile, 1, path, &error))
        return true;
    /* A process that was killed while it set its file up had recorded nothing. */
    if (error->code != GMON_ERROR_FORMAT || !g_str_has_suffix(path, LIVE_SUFFIX)) {
        gmon_notice(notices, "%s", error->message);
        parts->keep = true;
    }
    return false;
}

static uint32_t most_wanted_program(const struct gmon_profile *sum)
{
    struct claim {
        bool counts_calls;
        uint64_t cpu_ns;
    };
    g_autofree struct claim *claims = g_new0(struct claim, sum->modules->len);
    for (guint i = 0; i < sum->arcs->len; i++) {
        uint32_t thread = GMON_ARC(sum, i)->thread;
        if (thread != GMON_NONE && GMON_THREAD(sum, thread)->program < sum->modules->len)
            claims[GMON_THREAD(sum, thread)->program].counts_calls = true;
    }
    for (guint i = 0; i < sum->threads->len; i++)
        if (GMON_THREAD(sum, i)->program < sum->modules->len)
            claims[GMON_THREAD(sum, i)->program].cpu_ns += GMON_THREAD(sum, i)->cpu_ns;

    uint32_t best = GMON_EXECUTABLE;
    for (uint32_t i = 1; i < sum->modules->len; i++)
        if (claims[i].counts_calls != claims[best].counts_calls
                ? claims[i].counts_calls
                : claims[i].cpu_ns > claims[best].cpu_ns)
            best = i;
    return best;
}

/* The executable of a sum is that of the first profile added, so an empty one goes first. */
static struct gmon_profile *with_executable(const struct gmon_profile *sum, uint32_t program)
{
    g_autoptr(GmonProfile) empty = gmon_profile_new();
    empty->target = sum->target;
    GMON_MODULE(empty, GMON_EXECUTABLE)->path = g_strdup(GMON_MODULE(sum, program)->path);
    GMON_MODULE(empty, GMON_EXECUTABLE)->build_id = g_strdup(GMON_MODULE(sum, program)->build_id);
    struct gmon_merge *merge = gmon_merge_new(merge_options);
    bool added = gmon_merge_add(merge, empty, 1, "the program", NULL) &&
                 gmon_merge_add(merge, sum, 1, "the sum", NULL);
    g_autoptr(GmonProfile) reordered = gmon_merge_finish(merge, NULL);
    return added ? g_steal_pointer(&reordered) : NULL;
}

/* A program's start, its end and its last fraction of a tick escape its samples. Over thousands of
 * short programs that adds up. A larger gap is a pause that the program asked for. */
static void add_unsampled_time(struct gmon_profile *sum, uint64_t cpu_ns, unsigned programs)
{
    const double most_per_program = 0.02;
    const double least_worth_a_row = 0.05;
    double unsampled = (double)cpu_ns / NS_PER_SECOND;
    for (guint i = 0; i < sum->frames->len; i++) {
        const struct gmon_frame *frame = GMON_FRAME(sum, i);
        unsampled -= (double)frame->weight / GMON_THREAD(sum, frame->thread)->rate;
    }
    unsampled = MIN(unsampled, most_per_program * programs);
    if (unsampled < least_worth_a_row || sum->threads->len == 0)
        return;

    for (guint i = 0; i < sum->threads->len; i++)
        cpu_ns -= MIN(cpu_ns, GMON_THREAD(sum, i)->cpu_ns);
    struct gmon_thread rest = {.rate = GMON_THREAD(sum, 0)->rate,
                               .cpu_ns = MIN(cpu_ns, (uint64_t)(unsampled * NS_PER_SECOND))};
    struct gmon_frame frame = {.address = ARCPROF_MARK_UNSAMPLED,
                               .weight = (uint64_t)(unsampled * rest.rate),
                               .module = GMON_MODULE_MARK,
                               .parent = GMON_NONE,
                               .thread = sum->threads->len};
    g_array_append_val(sum->threads, rest);
    g_array_append_val(sum->frames, frame);
}

struct gmon_profile *record_parts_sum(struct record_parts *parts, uint64_t cpu_ns,
                                      GPtrArray *notices)
{
    g_autoptr(GPtrArray) paths = list_folder(parts->folder);
    g_autoptr(GHashTable) superseded = superseded_by_live_files(paths);
    struct gmon_merge *merge = gmon_merge_new(merge_options);
    unsigned added = 0;
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!g_str_has_suffix(path, ".tmp") && !g_hash_table_contains(superseded, path) &&
            g_file_test(path, G_FILE_TEST_IS_REGULAR))
            added += add_part(merge, path, parts, notices);
    }
    g_autoptr(GmonProfile) sum = gmon_merge_finish(merge, notices);
    if (added == 0)
        return NULL;
    uint32_t program = most_wanted_program(sum);
    add_unsampled_time(sum, cpu_ns, added);
    struct gmon_profile *reordered =
        program == GMON_EXECUTABLE ? NULL : with_executable(sum, program);
    return reordered ? reordered : g_steal_pointer(&sum);
}
