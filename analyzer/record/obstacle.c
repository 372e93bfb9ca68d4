#include "analyzer/record/obstacle.h"

#include "analyzer/record/file_version.h"
#include "analyzer/record/native.h"
#include "analyzer/record/preload.h"
#include "analyzer/symbols/elf/elf_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool gains_privileges(const char *path, uid_t uid, gid_t gid)
{
    struct stat status;
    struct statvfs mount;
    if (stat(path, &status) != 0)
        return false;
    bool asks = ((status.st_mode & S_ISUID) && status.st_uid != uid) ||
                ((status.st_mode & S_ISGID) && status.st_gid != gid) ||
                (uid != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
    return asks && statvfs(path, &mount) == 0 && !(mount.f_flag & ST_NOSUID);
}

static bool find_segment(Elf *elf, uint32_t type, GElf_Phdr *header)
{
    for (int i = 0; gelf_getphdr(elf, i, header); i++)
        if (header->p_type == type)
            return true;
    return false;
}

static bool has_dynamic_entry(Elf *elf, int64_t tag)
{
    GElf_Phdr header;
    if (!find_segment(elf, PT_DYNAMIC, &header))
        return false;
    Elf_Data *data =
        elf_getdata_rawchunk(elf, (int64_t)header.p_offset, header.p_filesz, ELF_T_DYN);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++)
        if (entry.d_tag == tag)
            return true;
    return false;
}

/* True if the program was linked with libarcprof.a. It looks for a string that the runtime needs,
 * because the symbols may have been stripped. */
static bool has_own_runtime(const struct elf_file *file)
{
    return file->bytes.data && memmem(file->bytes.data, file->bytes.size, RECORD_OUTPUT_VARIABLE,
                                      strlen(RECORD_OUTPUT_VARIABLE));
}

static enum arcprof_mark obstacle_of_elf(const struct elf_file *file)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(file->elf, &header))
        return RECORD_NO_OBSTACLE; /* A script has the obstacle of its interpreter, if any. */
    if (!is_native_elf(&header))
        return has_own_runtime(file) ? RECORD_NO_OBSTACLE : ARCPROF_MARK_OTHER_MACHINE;
    GElf_Phdr interpreter;
    bool is_dynamic = find_segment(file->elf, PT_INTERP, &interpreter);
    /* The loader may be run by name. It has no interpreter, but unlike a static program a soname.
     */
    if (has_dynamic_entry(file->elf, is_dynamic ? DT_NEEDED : DT_SONAME))
        return RECORD_NO_OBSTACLE;
    if (is_dynamic || elf_file_is_go(file))
        return ARCPROF_MARK_NO_LIBC;
    return has_own_runtime(file) ? RECORD_NO_OBSTACLE : ARCPROF_MARK_STATIC;
}

/* Returns false, and finds no obstacle, if the file cannot be opened. */
static bool find_obstacle_of_contents(const char *path, enum arcprof_mark *obstacle)
{
    struct elf_file *file = elf_file_open(path, NULL);
    *obstacle = file ? obstacle_of_elf(file) : RECORD_NO_OBSTACLE;
    if (!file)
        return false;
    elf_file_close(file);
    return true;
}

enum arcprof_mark record_obstacle_of_file(const char *path)
{
    enum arcprof_mark obstacle = ARCPROF_MARK_SET_ID;
    if (!gains_privileges(path, getuid(), getgid()))
        find_obstacle_of_contents(path, &obstacle);
    return obstacle;
}

const char *record_obstacle_advice(enum arcprof_mark obstacle)
{
    switch (obstacle) {
    case ARCPROF_MARK_SET_ID:
        return "is set-id or has file capabilities, so the system does not load the profiler into "
               "it; record a plain copy, or run record as the user that it becomes";
    case ARCPROF_MARK_OTHER_MACHINE:
        return "is for another machine than this arcprof, so the profiler cannot be loaded into "
               "it; link it with -pg and a libarcprof.a built for its machine";
    case ARCPROF_MARK_NO_LIBC:
        return "does not use the C library, so the profiler cannot work in it; build a Go program "
               "with cgo (-ldflags=-linkmode=external)";
    default:
        return "is statically linked, so the profiler cannot be loaded into it; link it "
               "dynamically, or with -pg -larcprof";
    }
}

void record_examiner_init(struct record_examiner *examiner, const char *runtime, const char *folder)
{
    *examiner = (struct record_examiner){
        runtime, folder, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void record_examiner_clear(struct record_examiner *examiner)
{
    g_clear_pointer(&examiner->files, g_hash_table_unref);
}

/* The kernel's link leads to the executable even if it has been deleted or is in a container. A
 * file is known by its inode and time, because a build may write several programs to one path. */
static enum arcprof_mark cached_obstacle_of_contents(struct record_examiner *examiner, pid_t pid,
                                                     const char *path)
{
    g_autofree char *link = procfs_path(pid, "exe");
    g_autofree char *key = file_version_at(link);
    if (key)
        path = link;
    else if (path[0] != '/' || !(key = file_version_at(path)))
        return RECORD_NO_OBSTACLE;
    enum arcprof_mark obstacle = GPOINTER_TO_UINT(g_hash_table_lookup(examiner->files, key));
    if (obstacle)
        return obstacle;
    /* A failure is not stored, since the process may just have ended. */
    if (find_obstacle_of_contents(path, &obstacle))
        g_hash_table_insert(examiner->files, g_steal_pointer(&key), GUINT_TO_POINTER(obstacle));
    return obstacle;
}

/* The folder's random last part. Unlike the rest of its path, it needs no escaping in ARCPROF_OUT
 * or in a list of mappings. */
static const char *folder_name(const struct record_examiner *examiner)
{
    return strrchr(examiner->folder, '/');
}

/* False if the kernel hides the environment. */
static bool has_lost_environment(const struct record_examiner *examiner, pid_t pid)
{
    size_t size;
    g_autofree char *environment = procfs_read(pid, "environ", &size);
    const char *folder = folder_name(examiner);
    return environment &&
           !(memmem(environment, size, folder, strlen(folder)) &&
             memmem(environment, size, examiner->runtime, strlen(examiner->runtime)));
}

/* True if `path` does not exist under the root directory of the process. */
static bool is_out_of_reach(pid_t pid, const char *path)
{
    g_autofree char *root = procfs_path(pid, "root");
    g_autofree char *inside = g_strconcat(root, path, NULL);
    return access(inside, F_OK) != 0 && errno == ENOENT;
}

static enum arcprof_mark obstacle_of_surroundings(const struct record_examiner *examiner, pid_t pid)
{
    if (has_lost_environment(examiner, pid))
        return ARCPROF_MARK_ENVIRONMENT;
    if (is_out_of_reach(pid, examiner->folder) || is_out_of_reach(pid, examiner->runtime))
        return ARCPROF_MARK_OTHER_ROOT;
    return RECORD_NO_OBSTACLE;
}

enum runtime_state { RUNTIME_HIDDEN, RUNTIME_ABSENT, RUNTIME_RECORDING };

/* A process that records for us has mapped a live file in our folder, or in the runtime's spare
 * place. A process that has ended has no mappings. */
static enum runtime_state runtime_state(const struct record_examiner *examiner, pid_t pid)
{
    g_autofree char *maps = procfs_read(pid, "maps", NULL);
    if (!maps || !*maps)
        return RUNTIME_HIDDEN;
    return strstr(maps, folder_name(examiner)) || strstr(maps, RECORD_SPARE_PLACE "/arcprof.")
               ? RUNTIME_RECORDING
               : RUNTIME_ABSENT;
}

/* A process may change its ids, its environment or its root directory after it has loaded the
 * runtime, as servers do. Its list of mappings decides, but is too slow to read for every process.
 */
enum arcprof_mark record_obstacle_of_process(struct record_examiner *examiner, pid_t pid,
                                             const struct procfs_ids *ids, const char *path)
{
    bool is_set_id = ids->uid != ids->effective_uid || ids->gid != ids->effective_gid ||
                     gains_privileges(path, ids->uid, ids->gid);
    enum arcprof_mark obstacle =
        is_set_id ? ARCPROF_MARK_SET_ID : cached_obstacle_of_contents(examiner, pid, path);
    if (obstacle != RECORD_NO_OBSTACLE)
        return runtime_state(examiner, pid) == RUNTIME_RECORDING ? RECORD_NO_OBSTACLE : obstacle;
    obstacle = obstacle_of_surroundings(examiner, pid);
    return obstacle != RECORD_NO_OBSTACLE && runtime_state(examiner, pid) == RUNTIME_ABSENT
               ? obstacle
               : RECORD_NO_OBSTACLE;
}
