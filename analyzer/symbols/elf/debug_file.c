#include "analyzer/symbols/elf/debug_file.h"

#include "analyzer/symbols/elf/debuginfod.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <zlib.h>

static char *system_directory_of(const struct debug_search *search)
{
    return g_build_filename(search->sysroot ? search->sysroot : "/", SYSTEM_DEBUG_DIRECTORY, NULL);
}

/* Returns a new array of the paths at which a file with this build id, which may be NULL, belongs.
 */
static GPtrArray *build_id_paths(const char *build_id, const struct debug_search *search)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *system_directory = system_directory_of(search);
    const char *roots[] = {search->directory, system_directory};
    for (size_t i = 0; build_id && i < G_N_ELEMENTS(roots); i++)
        if (roots[i])
            g_ptr_array_add(paths, g_strdup_printf("%s/.build-id/%.2s/%s.debug", roots[i], build_id,
                                                   build_id + 2));
    return paths;
}

static void add_link_paths(GPtrArray *paths, const struct elf_file *file, const char *link,
                           const struct debug_search *search)
{
    const char *debug_directory = search->directory, *sysroot = search->sysroot;
    g_autofree char *system_directory = system_directory_of(search);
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

static struct elf_file *download(const char *build_id, const struct debug_search *search)
{
    return build_id && search->ask_debuginfod
               ? debuginfod_open(DEBUGINFOD_DEBUG_FILE, build_id, search->notices)
               : NULL;
}

struct elf_file *debug_file_find(const struct elf_file *file, const struct debug_search *search)
{
    g_autoptr(GPtrArray) paths = build_id_paths(file->build_id, search);
    GElf_Word checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(file->elf, &checksum);
    g_autofree char *name = g_path_get_basename(file->path);
    g_autofree char *usual_link = g_strconcat(name, ".debug", NULL);
    if (link || file->build_id)
        add_link_paths(paths, file, link ? link : usual_link, search);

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
    struct elf_file *downloaded = download(file->build_id, search);
    if (stale && !downloaded)
        gmon_notice(search->notices, "%s was not used: it is the debug file of another build of %s",
                    stale, file->path);
    return downloaded;
}

struct elf_file *debug_file_with_id(const char *build_id, const struct debug_search *search)
{
    g_autoptr(GPtrArray) paths = build_id_paths(build_id, search);
    for (guint i = 0; i < paths->len; i++) {
        struct elf_file *candidate = elf_file_open(paths->pdata[i], NULL);
        if (candidate && g_strcmp0(candidate->build_id, build_id) == 0)
            return candidate;
        elf_file_close(candidate);
    }
    return download(build_id, search);
}
