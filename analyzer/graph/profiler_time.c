#include "analyzer/graph/profiler_time.h"

struct place profiler_place(struct builder *builder, uint32_t thread)
{
    return place_at(builder, GMON_MODULE_MARK, ARCPROF_MARK_PROFILER, thread);
}

static bool is_runtime_name(const char *name)
{
    static const char *const hooks[] = {"mcount", "mcount_internal", "gnu_mcount_nc", "fentry__"};
    const char *bare = name + strspn(name, "_");
    size_t length = strcspn(bare, "@");
    for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++)
        if (strlen(hooks[i]) == length && strncmp(bare, hooks[i], length) == 0)
            return true;
    return g_str_has_prefix(bare, "arcprof_") || g_str_has_prefix(bare, "cyg_profile_func_");
}

static const char *name_at(const struct place *place)
{
    return place->symbol == GMON_NONE ? "" : place->image->symbols[place->symbol].name;
}

bool is_runtime_code(const struct builder *builder, const struct place *place)
{
    return builder->profile->run.recorded && is_runtime_name(name_at(place));
}

bool claim_for_profiler(struct builder *builder, struct place *place, double samples)
{
    if (!strchr(name_at(place), '@') || !is_runtime_code(builder, place))
        return false;
    *place = profiler_place(builder, place->thread);
    builder->graph->hook_stub_samples += samples;
    return true;
}
