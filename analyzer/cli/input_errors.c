#include "analyzer/cli/input_errors.h"

#include "analyzer/cli/latest_run.h"

/* Returns NULL unless `path` is a profile that needs no executable to be read. */
static struct gmon_profile *peek(const char *path)
{
    g_autoptr(GmonProfile) profile = gmon_profile_new();
    bool read = g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                (gmon_read_file(profile, path, &(struct gmon_read_options){0}, NULL, NULL) ||
                 profile->partial);
    return read ? g_steal_pointer(&profile) : NULL;
}

static bool is_executable(const char *path)
{
    struct image *image = path ? image_open(path, &(struct image_options){0}, NULL, NULL) : NULL;
    image_close(image);
    return image != NULL;
}

bool explain_bad_executable(const char *path, const char *first_profile, const GError *failure,
                            GError **error)
{
    bool unknown = failure->code == GMON_ERROR_FORMAT;
    if (unknown && is_executable(first_profile))
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s is not an executable, but %s is: the arguments are swapped; the "
                         "executable comes first",
                         path, first_profile);
    bool missing = !g_file_test(path, G_FILE_TEST_EXISTS);
    if (missing && is_executable(first_profile))
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s is no file and no command, but %s is an executable, which must be the "
                         "first operand; a symspec is attached to its option, as in -p%s",
                         path, first_profile, path);
    g_autoptr(GmonProfile) itself = unknown ? peek(path) : NULL;
    if (itself) {
        const char *writer = GMON_MODULE(itself, GMON_EXECUTABLE)->path;
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s is a profile; name the executable first: arcprof %s %s", path,
                         writer ? writer : "EXECUTABLE", path);
    }
    const char *profile_path = first_profile ? first_profile : DEFAULT_PROFILE;
    g_autoptr(GmonProfile) profile = peek(profile_path);
    const char *writer = profile ? GMON_MODULE(profile, GMON_EXECUTABLE)->path : NULL;
    if (writer)
        return gmon_fail(error, GMON_ERROR_INPUT, "%s (%s was written by %s)", failure->message,
                         profile_path, writer);
    return gmon_fail(error, GMON_ERROR_INPUT, "%s%s", failure->message,
                     missing ? "; name the executable, or try 'arcprof --help'" : "");
}

bool explain_missing_profile(const struct image *executable, GError **error)
{
    if (executable && g_file_test("mon.out", G_FILE_TEST_EXISTS))
        return gmon_fail(error, GMON_ERROR_INPUT,
                         DEFAULT_PROFILE ": No such file or directory, but there is a mon.out: "
                                         "try 'arcprof %s mon.out'",
                         executable->path);
    const char *cause = "run the program first, and let it exit; the file appears in the "
                        "directory that it runs in";
    if (executable && image_mentions(executable, "__libc_start_main") &&
        !image_mentions(executable, "_mcleanup") && !executable->stripped)
        cause = image_calls_hook(executable)
                    ? "the program was compiled with -pg but linked without it; add -pg to the "
                      "link command too"
                    : "the program was built without -pg; compile and link it with -pg, or run it "
                      "under 'arcprof record'";
    return gmon_fail(error, GMON_ERROR_INPUT, DEFAULT_PROFILE ": No such file or directory: %s",
                     cause);
}
