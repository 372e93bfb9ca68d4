#include "analyzer/cli/file_kind.h"

#include <elf.h>
#include <string.h>

static bool file_starts_with(const char *path, const char *magic)
{
    /* Opening a pipe would wait for its other end. */
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    return file && g_mapped_file_get_length(file) > strlen(magic) &&
           memcmp(g_mapped_file_get_contents(file), magic, strlen(magic)) == 0;
}

bool file_is_script(const char *path)
{
    return file_starts_with(path, "#!");
}

bool output_spares_executables(const char *output, GError **error)
{
    return !file_starts_with(output, ELFMAG) ||
           gmon_fail(error, GMON_ERROR_USAGE,
                     "%s: is an executable, which -o would replace; name another output", output);
}
