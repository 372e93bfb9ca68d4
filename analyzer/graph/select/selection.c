#include "analyzer/graph/select/selection.h"

bool *find_sampled_frames(const struct profile_tables *tables)
{
    bool *sampled = g_new0(bool, (size_t)tables->frame_count + 1);
    for (uint32_t i = 0; i < tables->sample_count; i++)
        for (uint32_t frame = tables->samples[i].frame; frame != GMON_NONE && !sampled[frame];
             frame = tables->frames[frame].parent)
            sampled[frame] = true;
    return sampled;
}

static bool keeps_sample(const struct profile_tables *all, const struct scope *scope,
                         bool keeps_profiler, const struct sample *sample)
{
    return (keeps_profiler || sample->mark != ARCPROF_MARK_PROFILER) &&
           scope_has_thread(scope, sample->thread) &&
           scope_has_module(scope, all->functions[sample->function].module);
}

static void select_samples(struct profile_tables *tables, const struct scope *scope,
                           bool keeps_profiler)
{
    const struct profile_tables all = *tables;
    uint32_t first_dropped = 0;
    while (first_dropped < all.sample_count &&
           keeps_sample(&all, scope, keeps_profiler, &all.samples[first_dropped]))
        first_dropped++;
    if (first_dropped == all.sample_count)
        return;
    tables->samples = g_new(struct sample, all.sample_count);
    tables->sample_count = 0;
    for (uint32_t i = 0; i < all.sample_count; i++) {
        struct sample sample = all.samples[i];
        sample.whole_value = sample.value; /* Its bin may have lost another part. */
        if (keeps_sample(&all, scope, keeps_profiler, &sample))
            tables->samples[tables->sample_count++] = sample;
    }
}

/* The calls that -c finds in the code belong to every thread. */
static void select_calls(struct profile_tables *tables, const struct scope *scope)
{
    const struct profile_tables all = *tables;
    tables->calls = g_new(struct call, (size_t)all.call_count + 1);
    tables->call_count = 0;
    for (uint32_t i = 0; i < all.call_count; i++) {
        const struct call *call = &all.calls[i];
        if ((call->record == GMON_NONE || scope_has_thread(scope, call->thread)) &&
            scope_has_module(scope, all.functions[call->callee].module))
            tables->calls[tables->call_count++] = *call;
    }
}

/* Returns a new array that tells, for each function, whether the selected data refers to it. */
static bool *find_used_functions(const struct profile_tables *tables)
{
    bool *used = g_new0(bool, (size_t)tables->function_count + 1);
    g_autofree bool *sampled = find_sampled_frames(tables);
    for (uint32_t i = 0; i < tables->frame_count; i++)
        used[tables->frames[i].function] |= sampled[i];
    for (uint32_t i = 0; i < tables->sample_count; i++)
        used[tables->samples[i].function] = true;
    for (uint32_t i = 0; i < tables->call_count; i++) {
        used[tables->calls[i].callee] = true;
        if (tables->calls[i].caller != GMON_NONE)
            used[tables->calls[i].caller] = true;
    }
    for (uint32_t i = 0; i < tables->block_count; i++)
        used[tables->blocks[i].function] = true;
    for (uint32_t i = tables->inlining_count; i-- > 0;)
        used[tables->inlinings[i].host] |= used[tables->inlinings[i].inlined];
    return used;
}

/* Gives `tables` its own functions, with those that are `listed` first. Returns a new array of
 * where each function went. */
static uint32_t *move_listed_first(struct profile_tables *tables, const bool *listed)
{
    const struct function *all = tables->functions;
    uint32_t count = tables->function_count, *moved_to = g_new(uint32_t, (size_t)count + 1);
    tables->listed_count = 0;
    for (uint32_t i = 0; i < count; i++)
        tables->listed_count += listed[i];
    tables->functions = g_new(struct function, (size_t)count + 1);
    for (uint32_t i = 0, next_listed = 0, next_idle = tables->listed_count; i < count; i++) {
        moved_to[i] = listed[i] ? next_listed++ : next_idle++;
        tables->functions[moved_to[i]] = all[i];
    }
    return moved_to;
}

#define COPY(array, count) g_memdup2(array, (count) * sizeof *(array))

/* The calls must be the selection's own already. This copies whatever else it must change. */
static void renumber_functions(struct profile_tables *tables, const struct profile_tables *all,
                               const uint32_t *moved_to)
{
    if (tables->samples == all->samples)
        tables->samples = COPY(all->samples, tables->sample_count);
    for (uint32_t i = 0; i < tables->sample_count; i++)
        tables->samples[i].function = moved_to[tables->samples[i].function];
    tables->frames = COPY(all->frames, tables->frame_count);
    for (uint32_t i = 0; i < tables->frame_count; i++)
        tables->frames[i].function = moved_to[tables->frames[i].function];
    tables->blocks = COPY(all->blocks, tables->block_count);
    for (uint32_t i = 0; i < tables->block_count; i++)
        tables->blocks[i].function = moved_to[tables->blocks[i].function];
    for (uint32_t index = 0; index < tables->call_count; index++) {
        struct call *call = &tables->calls[index];
        call->callee = moved_to[call->callee];
        call->caller = call->caller == GMON_NONE ? GMON_NONE : moved_to[call->caller];
    }
    tables->inlinings = COPY(all->inlinings, all->inlining_count);
    tables->inlining_count = 0;
    for (uint32_t i = 0; i < all->inlining_count; i++) {
        struct inlining moved = {moved_to[all->inlinings[i].host],
                                 moved_to[all->inlinings[i].inlined]};
        if (moved.inlined < tables->listed_count)
            tables->inlinings[tables->inlining_count++] = moved;
    }
}

/* Drops the calls and blocks outside the scope, and makes idle the functions that only those and
 * the dropped samples referred to. */
static void narrow_tables(struct selection *selection, const struct scope *scope, bool lists_idle)
{
    struct profile_tables *tables = &selection->tables;
    select_calls(tables, scope);
    if (!selection->has_executable || !scope_has_thread(scope, GMON_NONE))
        tables->block_count = 0;
    g_autofree bool *listed = find_used_functions(tables);
    for (uint32_t i = 0; lists_idle && selection->has_executable && i < tables->function_count; i++)
        listed[i] |= function_is_in_symbol_table(&tables->functions[i]);
    g_autofree uint32_t *moved_to = move_listed_first(tables, listed);
    renumber_functions(tables, &selection->profile->tables, moved_to);
}

struct selection *selection_new(const struct resolved_profile *profile,
                                const struct selection_options *options, GError **error)
{
    g_auto(Scope) scope = {0};
    if (!scope_init(&scope, profile, options->threads, options->processes, options->modules, error))
        return NULL;
    struct selection *selection = g_new(struct selection, 1);
    *selection = (struct selection){.profile = profile,
                                    .tables = profile->tables,
                                    .has_executable = scope_has_module(&scope, GMON_EXECUTABLE)};
    select_samples(&selection->tables, &scope, options->unused);
    if (scope.threads || scope.modules)
        narrow_tables(selection, &scope, options->unused);
    else if (options->unused)
        selection->tables.listed_count = selection->tables.function_count;
    selection->totals = totals_new(profile, &scope, &selection->tables);
    return selection;
}

static void free_unless_shared(void *array, const void *profiles_array)
{
    if (array != profiles_array)
        g_free(array);
}

void selection_free(struct selection *selection)
{
    if (!selection)
        return;
    const struct profile_tables *own = &selection->tables, *all = &selection->profile->tables;
    free_unless_shared(own->functions, all->functions);
    free_unless_shared(own->frames, all->frames);
    free_unless_shared(own->samples, all->samples);
    free_unless_shared(own->calls, all->calls);
    free_unless_shared(own->inlinings, all->inlinings);
    free_unless_shared(own->blocks, all->blocks);
    totals_clear(&selection->totals);
    g_free(selection);
}
