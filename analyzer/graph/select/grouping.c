#include "analyzer/graph/select/grouping.h"

#include "analyzer/graph/select/selection.h"

struct grouper {
    const struct resolved_profile *profile;
    const struct profile_tables *tables;
    enum grouping grouping;
    GArray *groups; /* struct function */
    /* The index in `groups` for each thread, process or module. After those comes the group for the
     * data of none, and then one for each mark. */
    uint32_t *group_of;
    uint32_t key_count;
};

static uint32_t add_group(struct grouper *grouper, const char *name, uint32_t module)
{
    struct function group = {
        .raw_name = name, .module = module, .symbol = GMON_NONE, .kind = FUNCTION_GROUP};
    return g_array_append_val(grouper->groups, group)->len - 1;
}

/* A mark is in no module, so it keeps a row of its own. */
static uint32_t group_of_module(struct grouper *grouper, const struct function *function)
{
    bool is_mark = function->kind == FUNCTION_MARK;
    uint32_t *group = &grouper->group_of[is_mark ? grouper->key_count + 1 + function->address
                                                 : MIN(function->module, grouper->key_count)];
    if (*group == GMON_NONE && is_mark)
        *group = g_array_append_vals(grouper->groups, function, 1)->len - 1;
    else if (*group == GMON_NONE)
        *group = add_group(grouper, resolved_module_name(grouper->profile, function->module),
                           function->module);
    return *group;
}

static const char *thread_group_name(const struct grouper *grouper, uint32_t index)
{
    const struct resolved_profile *profile = grouper->profile;
    if (index == GMON_NONE)
        return resolved_thread_label(profile, index);
    const struct thread *thread = &profile->threads[index];
    if (grouper->grouping == GROUP_BY_THREAD)
        return resolved_keep_string(profile, "thread %u: %s", index + 1, thread->label);
    return resolved_keep_string(profile, "process %u: %s", thread->process + 1,
                                thread->process_name);
}

static uint32_t find_group(struct grouper *grouper, uint32_t function, uint32_t thread)
{
    if (grouper->grouping == GROUP_BY_MODULE)
        return group_of_module(grouper, &grouper->tables->functions[function]);
    uint32_t key = MIN(thread, grouper->key_count);
    if (thread != GMON_NONE && grouper->grouping == GROUP_BY_PROCESS)
        key = grouper->profile->threads[thread].process;
    if (grouper->group_of[key] == GMON_NONE)
        grouper->group_of[key] =
            add_group(grouper, thread_group_name(grouper, thread), GMON_MODULE_MARK);
    return grouper->group_of[key];
}

/* A group's count may be incomplete if that of any function in it may. */
static uint32_t group_of(struct grouper *grouper, uint32_t function, uint32_t thread)
{
    uint32_t group = find_group(grouper, function, thread);
    g_array_index(grouper->groups, struct function, group).may_be_incomplete |=
        grouper->tables->functions[function].may_be_incomplete;
    return group;
}

/* Returns a new array of where each frame went. A group does not call itself, so a frame joins a
 * parent of the same group. */
static uint32_t *group_frames(struct grouper *grouper, struct profile_tables *grouped)
{
    const struct profile_tables *tables = grouper->tables;
    g_autofree bool *sampled = find_sampled_frames(tables);
    uint32_t *moved_to = new_indexes(tables->frame_count);
    grouped->frames = g_new0(struct frame, (size_t)tables->frame_count + 1);
    for (uint32_t i = 0; i < tables->frame_count; i++) {
        struct frame frame = tables->frames[i];
        if (!sampled[i])
            continue;
        frame.function = group_of(grouper, frame.function, frame.thread);
        frame.parent = frame.parent == GMON_NONE ? GMON_NONE : moved_to[frame.parent];
        if (frame.parent != GMON_NONE && grouped->frames[frame.parent].function == frame.function) {
            moved_to[i] = frame.parent;
        } else {
            moved_to[i] = grouped->frame_count;
            grouped->frames[grouped->frame_count++] = frame;
        }
    }
    return moved_to;
}

static void group_samples(struct grouper *grouper, struct profile_tables *grouped)
{
    g_autofree uint32_t *moved_to = group_frames(grouper, grouped);
    grouped->sample_count = grouper->tables->sample_count;
    grouped->samples = g_new(struct sample, grouped->sample_count);
    for (uint32_t i = 0; i < grouped->sample_count; i++) {
        struct sample sample = grouper->tables->samples[i];
        sample.function = group_of(grouper, sample.function, sample.thread);
        sample.frame = sample.frame == GMON_NONE ? GMON_NONE : moved_to[sample.frame];
        grouped->samples[i] = sample;
    }
}

/* Modules call each other. Threads and processes do not, so their calls have no caller. */
static void group_calls(struct grouper *grouper, struct profile_tables *grouped)
{
    grouped->call_count = grouper->tables->call_count;
    grouped->calls = g_new(struct call, grouped->call_count);
    for (uint32_t i = 0; i < grouped->call_count; i++) {
        struct call call = grouper->tables->calls[i];
        call.callee = group_of(grouper, call.callee, call.thread);
        call.caller = grouper->grouping == GROUP_BY_MODULE && call.caller != GMON_NONE
                          ? group_of(grouper, call.caller, call.thread)
                          : GMON_NONE;
        grouped->calls[i] = call;
    }
}

static void group_blocks(struct grouper *grouper, struct profile_tables *grouped)
{
    grouped->block_count = grouper->tables->block_count;
    grouped->blocks = g_new(struct basic_block, grouped->block_count);
    for (uint32_t i = 0; i < grouped->block_count; i++) {
        grouped->blocks[i] = grouper->tables->blocks[i];
        grouped->blocks[i].function = group_of(grouper, grouped->blocks[i].function, GMON_NONE);
    }
}

struct profile_tables group_tables(const struct resolved_profile *profile,
                                   const struct profile_tables *tables, enum grouping grouping)
{
    uint32_t keys = grouping == GROUP_BY_MODULE ? profile->module_count : profile->thread_count;
    g_autofree uint32_t *group_of_key = new_indexes((size_t)keys + 1 + ARCPROF_MARK_LIMIT);
    struct grouper grouper = {.profile = profile,
                              .tables = tables,
                              .grouping = grouping,
                              .groups = g_array_new(false, false, sizeof(struct function)),
                              .group_of = group_of_key,
                              .key_count = keys};
    struct profile_tables grouped = {0};
    group_samples(&grouper, &grouped);
    group_calls(&grouper, &grouped);
    group_blocks(&grouper, &grouped);
    grouped.functions = take_elements(grouper.groups, &grouped.function_count);
    grouped.listed_count = grouped.function_count;
    return grouped;
}
