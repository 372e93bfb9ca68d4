#include "gmon/write/output.h"

#include "gmon/read/read.h"

#include <string.h>

/* No report has one of these names, in any letter case. */
static bool has_source_name(const char *path)
{
    static const char *const extensions[] = {
        "ada", "adb", "ads", "asm", "c",   "c++", "cc",    "cmake", "cpp", "cppm", "cs",  "cu",
        "cuh", "cxx", "d",   "def", "f",   "f03", "f08",   "f77",   "f90", "f95",  "for", "go",
        "h",   "h++", "hh",  "hpp", "hxx", "inc", "inl",   "ino",   "ipp", "java", "js",  "l",
        "ld",  "lds", "lua", "m",   "mk",  "ml",  "mm",    "nim",   "pas", "pl",   "py",  "rb",
        "rs",  "s",   "sh",  "sx",  "tcc", "ts",  "swift", "y",     "zig", NULL};
    static const char *const names[] = {"makefile", "gnumakefile", "cmakelists.txt", "meson.build",
                                        NULL};
    g_autofree char *resolved = realpath(path, NULL);
    g_autofree char *base = g_path_get_basename(resolved ? resolved : path);
    g_autofree char *name = g_ascii_strdown(base, -1);
    const char *dot = strrchr(name, '.');
    return g_strv_contains(names, name) || (dot && g_strv_contains(extensions, dot + 1));
}

/* Console logs, memory dumps and the older layouts have no magic number at their start. */
static bool reads_as_profile(const char *path)
{
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    return gmon_read_file(profile, path, &(struct gmon_read_options){0}, NULL, NULL) ||
           profile->partial;
}

/* Returns what to tell the user about the file, or NULL if it may be replaced. */
static const char *reason_to_keep(const char *path, const struct gmon_file_head *head,
                                  enum gmon_output_kind kind)
{
    enum gmon_content content = gmon_content_of(head->bytes, head->size);
    if (content == GMON_CONTENT_EXECUTABLE)
        return "is an executable or a library";
    if (content == GMON_CONTENT_SCRIPT)
        return "is a script";
    if (content == GMON_CONTENT_TEXT && has_source_name(path))
        return "is a source file";
    if (kind == GMON_OUTPUT_PROFILE)
        return gmon_profile_may_replace(path, head->bytes, head->size) || reads_as_profile(path)
                   ? NULL
                   : "exists and is not a profile";
    if (content == GMON_CONTENT_PROFILE)
        return "is a profile";
    return content == GMON_CONTENT_BINARY ? "exists and is not a report" : NULL;
}

bool gmon_output_check(const char *path, enum gmon_output_kind kind, GError **error)
{
    if (strcmp(path, "-") == 0 || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    struct gmon_file_head head;
    const char *reason = gmon_file_read_head(&head, path) ? reason_to_keep(path, &head, kind)
                                                          : "exists and cannot be read";
    return !reason || gmon_fail(error, GMON_ERROR_USAGE,
                                "%s: %s, so it is not replaced; name another output, or remove it",
                                path, reason);
}

bool gmon_output_save(const char *path, enum gmon_output_kind kind, gmon_file_filler *fill,
                      void *context, GError **error)
{
    return gmon_output_check(path, kind, error) && gmon_file_save(path, fill, context, error);
}
