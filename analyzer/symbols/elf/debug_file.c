/* Finds the debug information that was stripped from a file. Only local files are tried. */
#include "analyzer/symbols/elf/elf_file.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <zlib.h>

static void add_build_id_path(GPtrArray *paths, const char *root, const char *build_id)
{
    if (root && build_id)
        g_ptr_array_add(
            paths, g_strdup_printf("%s/.build-id/%.2s/%s.debug", root, build_id, build_id + 2));
}

static void add_link_paths(GPtrArray *paths, const struct elf_file *file, const char *link,
                           const char *debug_directory, const char *sysroot,
                           const char *system_directory)
{
    g_autofree char *real = realpath(file->path, NULL);
    g_autofree char *folder = g_path_get_dirname(real ? real : file->path);
    g_autofree char *real_root = sysroot ? realpath(sysroot, NULL) : NULL;
    const char *on_target =
        real_root && g_str_has_prefix(folder, real_root) ? folder + strlen(real_root) : folder;
    if (debug_directory) {
        g_ptr_array_add(paths, g_build_filename(debug_directory, link, NULL));
        g_ptr_array_add(paths, g_build_filename(debug_directory, on_target, link, NULL));
    }
    g_ptr_array_add(paths, g_build_filename(folder, link, NULL));
    g_ptr_array_add(paths, g_build_filename(folder, ".debug", link, NULL));
    g_ptr_array_add(paths, g_build_filename(system_directory, on_target, link, NULL));
}

static bool has_symbols(const struct elf_file *file)
{
    GElf_Shdr header;
    return elf_file_section_of_type(file, SHT_SYMTAB, &header) ||
           elf_file_section(file, ".debug_info", &header);
}

static bool belongs_to(const struct elf_file *candidate, const struct elf_file *file,
                       GElf_Word link_checksum)
{
    if (file->build_id && candidate->build_id)
        return strcmp(file->build_id, candidate->build_id) == 0;
    return crc32_z(0, candidate->bytes.data, candidate->bytes.size) == link_checksum;
}

struct elf_file *debug_file_find(const struct elf_file *file, const char *debug_directory,
                                 const char *sysroot, GPtrArray *notices)
{
    g_autofree char *system_directory =
        g_build_filename(sysroot ? sysroot : "/", SYSTEM_DEBUG_DIRECTORY, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    add_build_id_path(paths, debug_directory, file->build_id);
    add_build_id_path(paths, system_directory, file->build_id);
    GElf_Word checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(file->elf, &checksum);
    g_autofree char *name = g_path_get_basename(file->path);
    g_autofree char *usual_link = g_strconcat(name, ".debug", NULL);
    if (link || file->build_id)
        add_link_paths(paths, file, link ? link : usual_link, debug_directory, sysroot,
                       system_directory);

    const char *stale = NULL;
    for (guint i = 0; i < paths->len; i++) {
        struct elf_file *candidate = elf_file_open(paths->pdata[i], NULL);
        if (candidate && has_symbols(candidate)) {
            if (belongs_to(candidate, file, checksum))
                return candidate;
            stale = paths->pdata[i];
        }
        elf_file_close(candidate);
    }
    if (stale)
        gmon_notice(notices, "%s was not used: it is the debug file of another build of %s", stale,
                    file->path);
    return NULL;
}
