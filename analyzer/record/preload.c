#include "analyzer/record/preload.h"

#include "runtime/linux/unwind/machine.h"

#include <unistd.h>

bool record_check_machine(bool counts_calls, GError **error)
{
#if defined ARCPROF_UNKNOWN_MACHINE
    (void)counts_calls;
    return gmon_fail(error, GMON_ERROR_INPUT,
                     "nothing can be recorded on this processor; compile and link the program with "
                     "-pg, run it, and give arcprof its gmon.out");
#elif defined __x86_64__ || defined __aarch64__
    (void)counts_calls, (void)error;
    return true;
#else
    return !counts_calls || gmon_fail(error, GMON_ERROR_INPUT,
                                      "--calls works only on x86-64 and AArch64; compile the "
                                      "program with -pg, and record it without --calls");
#endif
}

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
