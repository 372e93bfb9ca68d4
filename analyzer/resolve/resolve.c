#include "analyzer/resolve/resolve.h"

#include "analyzer/resolve/calls.h"
#include "analyzer/resolve/samples.h"
#include "analyzer/resolve/sampling_bias.h"
#include "analyzer/resolve/threads.h"
#include "analyzer/symbols/program.h"

enum { PSEUDO_MODULES = 2 };

bool profile_has_stacks(const struct gmon_profile *source)
{
    for (guint i = 0; i < source->frames->len; i++) {
        uint32_t parent = GMON_FRAME(source, i)->parent;
        if (parent != GMON_NONE && GMON_FRAME(source, parent)->module != GMON_MODULE_MARK)
            return true;
    }
    return false;
}

static uint64_t first_bin_bytes(const struct gmon_profile *source)
{
    if (source->threads->len > 0 || source->histograms->len == 0)
        return source->threads->len > 0;
    const struct gmon_histogram *first = GMON_HISTOGRAM(source, 0);
    double width = (double)first->granule * (double)first->numerator / (double)first->denominator;
    return (uint64_t)CLAMP(width + 0.5, 1, 0x1p63);
}

static void mark_own_code(struct resolved_profile *profile, uint32_t module)
{
    if (module < profile->module_count)
        profile->modules[module].is_own_code = true;
}

static void describe_modules(struct resolved_profile *profile)
{
    const struct gmon_profile *source = profile->source;
    uint32_t count = profile->module_count = source->modules->len;
    profile->modules = g_new(struct module, (size_t)count + PSEUDO_MODULES);
    for (uint32_t i = 0; i < count; i++)
        module_init(&profile->modules[i], source, profile->program, i);
    module_init(&profile->modules[count], source, profile->program, GMON_MODULE_UNKNOWN);
    module_init(&profile->modules[count + 1], source, profile->program, GMON_MODULE_MARK);

    uint32_t named = program_named_module(profile->program);
    profile->named_module = named == GMON_NONE ? GMON_EXECUTABLE : named;
    mark_own_code(profile, GMON_EXECUTABLE);
    for (guint i = 0; i < source->threads->len; i++)
        mark_own_code(profile, GMON_THREAD(source, i)->program);
    /* Calls into a library that was not counted itself are all marked. */
    for (guint i = 0; count > 1 && i < source->arcs->len; i++)
        if (!GMON_ARC(source, i)->may_be_incomplete)
            mark_own_code(profile, GMON_ARC(source, i)->callee_module);
}

static void fill_tables(struct resolved_profile *profile)
{
    struct profile_tables *tables = &profile->tables;
    struct function_table *functions = function_table_new(profile);
    profile->survey = resolve_samples(functions, tables);
    resolve_calls(functions, tables);
    resolve_basic_blocks(functions, tables);
    function_table_finish(functions, tables);
}

struct resolved_profile *resolve_profile(const struct gmon_profile *source, struct program *program,
                                         const struct resolve_options *options, GPtrArray *notices,
                                         GError **error)
{
    struct metric metric;
    if (!metric_choose(&metric, source, options->metric, error))
        return NULL;
    bool has_stacks = !options->no_callers && profile_has_stacks(source);
    struct resolved_profile *profile = g_new(struct resolved_profile, 1);
    *profile = (struct resolved_profile){
        .source = source,
        .program = program,
        .options = *options,
        .notices = notices,
        .metric = metric,
        .bin_bytes = first_bin_bytes(source),
        .has_samples = source->threads->len > 0 || source->histograms->len > 0,
        .has_calls = has_stacks || source->arcs->len > 0,
        .has_stacks = has_stacks,
        .tail_calls = g_array_new(false, false, sizeof(struct gmon_tail_call)),
        .strings = g_string_chunk_new(1 << 12),
    };
    describe_modules(profile);
    resolve_threads(profile);
    fill_tables(profile);
    profile->bias = find_sampling_bias(profile);
    return profile;
}

void resolved_profile_free(struct resolved_profile *profile)
{
    if (!profile)
        return;
    profile_tables_clear(&profile->tables);
    for (uint32_t i = 0; i < profile->module_count; i++)
        module_clear(&profile->modules[i]);
    g_free(profile->modules);
    g_free(profile->threads);
    g_array_unref(profile->tail_calls);
    g_string_chunk_free(profile->strings);
    g_free(profile);
}
