#include "analyzer/record/preload.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define OUTPUT_VARIABLE "ARCPROF_OUT"

char *record_find_runtime(GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *beside = g_canonicalize_filename("libarcprof.so", folder);
    g_autofree char *installed = g_canonicalize_filename(ARCPROF_LIBRARY_FROM_PROGRAM, folder);
    if (access(beside, R_OK) == 0)
        return g_steal_pointer(&beside);
    if (access(installed, R_OK) == 0)
        return g_steal_pointer(&installed);
    gmon_fail(error, GMON_ERROR_INPUT, "the runtime is neither %s nor %s; install arcprof again",
              beside, installed);
    return NULL;
}

static char **append_to_list(char **environment, const char *name, const char *item)
{
    const char *old = g_environ_getenv(environment, name);
    g_autofree char *list = old && *old ? g_strconcat(old, ":", item, NULL) : g_strdup(item);
    return g_environ_setenv(environment, name, list, true);
}

char **record_environment(const char *runtime, const char *folder)
{
    g_autoptr(GString) output = g_string_new(folder);
    g_string_replace(output, "%", "%%", 0);
    g_string_append(output, "/%u%l");
    char **environment = g_environ_setenv(g_get_environ(), OUTPUT_VARIABLE, output->str, true);
    /* AddressSanitizer would otherwise refuse to start behind a preloaded library. */
    environment = append_to_list(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return append_to_list(environment, "LD_PRELOAD", runtime);
}

static bool gains_privileges(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    return ((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
           ((status.st_mode & S_ISGID) && status.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool has_interpreter(Elf *elf)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++)
        if (header.p_type == PT_INTERP)
            return true;
    return false;
}

/* By a string that stripping leaves in place. */
static bool has_own_runtime(Elf *elf)
{
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    return bytes && memmem(bytes, size, OUTPUT_VARIABLE, strlen(OUTPUT_VARIABLE));
}

static const char *elf_obstacle(Elf *elf)
{
    if (elf_kind(elf) != ELF_K_ELF)
        return NULL;
    const char *obstacle = NULL;
    if (!has_interpreter(elf))
        obstacle = "is statically linked, so the profiler cannot be loaded into it; link it "
                   "dynamically, or with -pg -larcprof";
    else if (gelf_getclass(elf) != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32))
        obstacle = "has another word size than this arcprof, so the profiler cannot be loaded into "
                   "it; link it with -pg and a libarcprof.a built for its machine";
    return obstacle && !has_own_runtime(elf) ? obstacle : NULL;
}

const char *record_obstacle(const char *path)
{
    if (gains_privileges(path))
        return "is set-id or has file capabilities, so the system does not load the profiler into "
               "it; record a plain copy, or run record as the user that it becomes";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    const char *obstacle = elf_obstacle(elf);
    elf_end(elf);
    close(file);
    return obstacle;
}
