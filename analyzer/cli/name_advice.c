#include "analyzer/cli/name_advice.h"

#include "analyzer/base/sort.h"
#include "analyzer/graph/views/unnamed_code.h"
#include "analyzer/symbols/jit.h"

/* Code without names is worth a notice once it has this share of the time. */
#define NOTABLE_SHARE 0.05
#define MOST_FOLDED_NOTICES 5

#define STRIPPED "%s is stripped and has no symbols for some of its functions; "
#define NAME_A_COPY                                                                                \
    "name a copy that is not stripped, or give its debug file's folder with --debug-dir"

static bool names_any_function(const struct image *image)
{
    for (uint32_t i = 0; i < image->symbol_count; i++)
        if (image->symbols[i].is_function && image->symbols[i].kind != SYMBOL_PLT_STUB)
            return true;
    return false;
}

bool check_for_names(const struct inputs *inputs, GError **error)
{
    const struct image *image = inputs->executable;
    return !image || !image->stripped || inputs->profile->frames->len > 0 ||
           gmon_profile_has_names(inputs->profile) || names_any_function(image) ||
           gmon_fail(error, GMON_ERROR_INPUT,
                     "%s is stripped and has no symbols; " NAME_A_COPY
                     ", or give a report an nm listing with -S",
                     image->path);
}

static bool is_from_a_package(const char *path)
{
    return path && !g_str_has_prefix(path, "/usr/local/") &&
           (g_str_has_prefix(path, "/usr/") || g_str_has_prefix(path, "/bin/") ||
            g_str_has_prefix(path, "/sbin/") || g_str_has_prefix(path, "/lib"));
}

/* Only the executable can be named on the command line. */
static void advise_on_stripped_module(const struct inputs *inputs, const struct module *module,
                                      bool is_executable)
{
    gmon_notice(inputs->notices, STRIPPED "%s",
                is_executable && inputs->executable ? inputs->executable->path : module->name,
                is_from_a_package(module->path)
                    ? "install its debug package, or set DEBUGINFOD_URLS to your distribution's "
                      "server"
                : is_executable ? NAME_A_COPY
                                : "give its debug file's folder with --debug-dir");
}

/* Without samples, the report is about the calls of the executable. */
static void advise_on_stripped_modules(const struct inputs *inputs, const struct graph *graph)
{
    const struct resolved_profile *profile = graph->profile;
    bool has_only_calls = profile->survey.total == 0 && graph->tables.call_count > 0;
    g_autofree double *shares = unnamed_shares_new(graph);
    for (uint32_t i = 0; i < profile->module_count; i++) {
        bool is_executable = i == profile->named_module;
        if ((shares[i] >= NOTABLE_SHARE || (has_only_calls && is_executable)) &&
            resolved_module(profile, i)->stripped)
            advise_on_stripped_module(inputs, resolved_module(profile, i), is_executable);
    }
}

bool profile_has_module(const struct resolved_profile *profile, const char *prefix)
{
    for (uint32_t i = 0; i < profile->module_count; i++)
        if (g_str_has_prefix(resolved_module_name(profile, i), prefix))
            return true;
    return false;
}

static bool has_jit_map(const struct resolved_profile *profile)
{
    for (uint32_t i = 0; i < profile->module_count; i++)
        if (jit_map_is_module(GMON_MODULE(profile->source, i)))
            return true;
    return false;
}

/* Only a profile of a Linux process lists all the files that hold code. */
static bool has_unnamed_jit_code(const struct graph *graph)
{
    return graph->profile->thread_count > 0 && !gmon_profile_is_firmware(graph->profile->source) &&
           !has_jit_map(graph->profile) && share_outside_modules(graph) >= NOTABLE_SHARE;
}

bool runs_jit_code(const struct graph *graph)
{
    return has_jit_map(graph->profile) || has_unnamed_jit_code(graph);
}

static const char *how_to_get_jit_map(const struct resolved_profile *profile)
{
    if (profile_has_module(profile, "libjvm.so"))
        return "run java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
               "-XX:+PreserveFramePointer";
    if (profile_has_module(profile, "node") || profile_has_module(profile, "libnode.so"))
        return "run node with --perf-basic-prof";
    return "have the program write /tmp/perf-PID.map, as it would for perf";
}

void advise_on_jit_code(const struct inputs *inputs, const struct graph *graph)
{
    if (has_unnamed_jit_code(graph))
        gmon_notice(inputs->notices,
                    "<unknown module> is code in no file, as from a JIT compiler; to name it, %s",
                    how_to_get_jit_map(graph->profile));
}

void advise_on_missing_names(const struct inputs *inputs, const struct graph *graph)
{
    advise_on_stripped_modules(inputs, graph);
    advise_on_jit_code(inputs, graph);
}

static uint64_t heaviest_first(const void *rows, uint32_t row)
{
    return descending(((const struct graph_row *)rows)[row].self);
}

static const char *folded_names_of(const struct graph *graph, uint32_t row)
{
    return module_folded_names(graph_row_module(graph, row), graph_function(graph, row)->symbol);
}

/* True if one of the rows has `least_share` of the time or of the calls. A function that is too
 * quick for any sample can still show a large count, which is then that of several functions. */
static bool any_has_share(const struct graph *graph, const GArray *rows, double least_share)
{
    double all_calls = 0;
    for (uint32_t i = 0; i < graph->row_count; i++)
        all_calls += (double)graph->rows[i].calls;
    for (guint i = 0; i < rows->len; i++) {
        const struct graph_row *row = &graph->rows[g_array_index(rows, uint32_t, i)];
        if ((row->self > 0 && row->self >= graph->flat_total * least_share) ||
            (row->calls > 0 && (double)row->calls >= all_calls * least_share))
            return true;
    }
    return false;
}

/* Identical functions that share one copy of their code cannot be told apart. Only the user's own
 * code gets a notice, since a library may have thousands of them. */
void advise_on_folded_functions(const struct inputs *inputs, const struct graph *graph,
                                double least_share)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < graph->row_count; i++) {
        const struct graph_row *row = &graph->rows[i];
        if (graph_function(graph, i)->kind == FUNCTION_SYMBOL &&
            (row->self > 0 || row->calls > 0) && graph_row_passes(row, FILTER_FLAT) &&
            graph_row_module(graph, i)->is_own_code && folded_names_of(graph, i))
            g_array_append_val(found, i);
    }
    if (found->len == 0 || !any_has_share(graph, found, least_share))
        return;
    uint32_t *rows = (uint32_t *)found->data;
    sort_by_key(rows, found->len, heaviest_first, graph->rows);
    for (guint i = 0; i < MIN(found->len, MOST_FOLDED_NOTICES); i++)
        gmon_notice(inputs->notices,
                    "%s also stands for %s, whose identical code was folded into it",
                    graph_row_name(graph, rows[i]), folded_names_of(graph, rows[i]));
    if (found->len > MOST_FOLDED_NOTICES)
        gmon_notice(inputs->notices, "%u lighter rows stand for several functions too",
                    found->len - MOST_FOLDED_NOTICES);
    gmon_notice(inputs->notices, "to keep identical functions apart, link without --icf and, with "
                                 "GCC, compile with -fno-ipa-icf");
}

void advise_on_idle_functions(const struct inputs *inputs, const struct graph *graph)
{
    const struct module *module = resolved_module(graph->profile, GMON_EXECUTABLE);
    if (module->origin == MODULE_FROM_STORED_NAMES && !module->has_every_function)
        gmon_notice(inputs->notices,
                    "the profile does not describe the functions of %s that never ran; for those, "
                    "name the executable",
                    module->name);
}
