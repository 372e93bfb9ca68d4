#include "analyzer/record/preload.h"

#include <unistd.h>

char *record_find_runtime(bool counts_calls, GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(program);
    g_autofree char *beside =
        g_canonicalize_filename(counts_calls ? "libarcprof-calls.so" : "libarcprof.so", folder);
    g_autofree char *installed = g_canonicalize_filename(
        counts_calls ? ARCPROF_CALLS_LIBRARY_FROM_PROGRAM : ARCPROF_LIBRARY_FROM_PROGRAM, folder);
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
    char **environment =
        g_environ_setenv(g_get_environ(), RECORD_OUTPUT_VARIABLE, output->str, true);
    /* AddressSanitizer would otherwise refuse to start behind a preloaded library. */
    environment = append_to_list(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return append_to_list(environment, "LD_PRELOAD", runtime);
}
