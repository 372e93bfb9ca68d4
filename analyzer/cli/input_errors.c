#include "analyzer/cli/input_errors.h"

#include "analyzer/cli/cli.h"
#include "analyzer/cli/latest_run.h"
#include "gmon/base/file.h"

static bool is_executable(const char *path)
{
    struct image *image = path ? image_open(path, &(struct image_options){0}, NULL, NULL) : NULL;
    image_close(image);
    return image != NULL;
}

/* Returns the name of another profiler if the file is its output, or NULL. */
static const char *foreign_profiler(const char *path)
{
    static const struct {
        const char *start, *profiler;
    } formats[] = {{"PERFILE2", "perf"}, {"# callgrind", "callgrind"}};
    struct gmon_file_head head;
    if (!gmon_file_read_head(&head, path))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (head.size >= strlen(formats[i].start) &&
            memcmp(head.bytes, formats[i].start, strlen(formats[i].start)) == 0)
            return formats[i].profiler;
    return NULL;
}

/* A file that stands alone may have been meant as the profile. */
static bool explain_unknown_file(const char *path, bool has_profile, const GError *failure,
                                 GError **error)
{
    const char *profiler = foreign_profiler(path);
    if (profiler)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s is in the format of %s, which arcprof does not read; make a profile "
                         "with 'arcprof record COMMAND'",
                         path, profiler);
    return gmon_fail(error, GMON_ERROR_INPUT, "%s%s", failure->message,
                     has_profile ? "" : ", and not a profile that names its program");
}

bool explain_bad_executable(const char *path, const char *first_profile, const GError *failure,
                            GError **error)
{
    static const struct gmon_read_options no_options;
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
    g_autoptr(GmonProfile) itself = unknown ? peek_at_profile(path, &no_options) : NULL;
    if (itself) {
        const char *writer = GMON_MODULE(itself, GMON_EXECUTABLE)->path;
        g_autofree char *first = cli_quote_path(writer ? writer : "EXECUTABLE");
        g_autofree char *second = cli_quote_path(path);
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s is a profile; name the executable first: arcprof %s %s", path, first,
                         second);
    }
    if (unknown)
        return explain_unknown_file(path, first_profile != NULL, failure, error);
    const char *profile_path = first_profile ? first_profile : DEFAULT_PROFILE;
    g_autoptr(GmonProfile) profile = peek_at_profile(profile_path, &no_options);
    const char *writer = profile ? GMON_MODULE(profile, GMON_EXECUTABLE)->path : NULL;
    if (writer)
        return gmon_fail(error, GMON_ERROR_INPUT, "%s (%s was written by %s)", failure->message,
                         profile_path, writer);
    return gmon_fail(error, GMON_ERROR_INPUT, "%s%s", failure->message,
                     missing ? "; name the executable, or try 'arcprof --help'" : "");
}

static bool has_firmware_runtime(const struct image *executable)
{
    static const char *const entries[] = {"arcprof_init", "arcprof_init_split",
                                          "arcprof_init_stacks", "arcprof_init_stacks_split"};
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        if (image_mentions(executable, entries[i]))
            return true;
    return false;
}

/* A stripped program may have the runtime linked in, and nothing shows it. */
static const char *why_no_profile(const struct image *executable)
{
    if (executable && has_firmware_runtime(executable))
        return "firmware writes no file; name its console log, or a dump of its memory, after the "
               "executable";
    if (executable && image_mentions(executable, "_mcleanup"))
        return "run the program first, and let it exit; the file appears in the directory that it "
               "runs in";
    if (!executable || executable->stripped || !image_mentions(executable, "__libc_start_main"))
        return "run the program under 'arcprof record'; if it was built with -pg, just run it, "
               "and let it exit";
    return image_calls_hook(executable)
               ? "the program was compiled with -pg but linked without it; add -pg to the link "
                 "command too, or run it under 'arcprof record'"
               : "the program was built without -pg; run it under 'arcprof record --calls', which "
                 "needs no rebuild";
}

bool explain_missing_profile(const struct image *executable, GError **error)
{
    if (executable && g_file_test("mon.out", G_FILE_TEST_EXISTS))
        return gmon_fail(error, GMON_ERROR_INPUT,
                         DEFAULT_PROFILE ": No such file or directory, but there is a mon.out: "
                                         "try 'arcprof %s mon.out'",
                         executable->path);
    return gmon_fail(error, GMON_ERROR_INPUT, DEFAULT_PROFILE ": No such file or directory: %s",
                     why_no_profile(executable));
}
