#include "analyzer/graph/select/thread_groups.h"

#include "gmon/base/compare.h"

#define GROUP(groups, i) (&g_array_index(groups, struct thread_group, i))

static char *group_key(const struct thread *thread)
{
    const struct gmon_thread *recorded = thread->recorded;
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%u %d %s ", recorded->program, recorded->is_main,
                    thread->function ? thread->function : "");
    for (const char *letter = recorded->name; *letter && !recorded->is_main; letter++)
        if (!g_ascii_isdigit(*letter))
            g_string_append_c(key, *letter);
    return g_string_free(key, false);
}

static void clear_group(void *group)
{
    g_array_unref(((struct thread_group *)group)->members);
}

static int compare_groups(const void *left, const void *right)
{
    const struct thread_group *a = left, *b = right;
    GMON_ORDER_BY(b->blocked > 0, a->blocked > 0);
    GMON_ORDER_BY(thread_group_is_main(b), thread_group_is_main(a));
    GMON_ORDER_BY(b->running, a->running);
    return COMPARE(b->blocked, a->blocked);
}

static void add_member(struct thread_group *group, const struct thread *thread, uint32_t index)
{
    g_array_append_val(group->members, index);
    group->thread_count = gmon_saturating_add(group->thread_count, thread->recorded->threads);
    group->running += thread->running;
    group->blocked += thread->blocked;
    group->ready += thread->ready;
}

GArray *find_waiting_groups(const struct selection *selection)
{
    const struct resolved_profile *profile = selection->profile;
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GArray *groups = g_array_new(false, false, sizeof(struct thread_group));
    g_array_set_clear_func(groups, clear_group);
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        const struct thread *thread = &profile->threads[i];
        if (!selection->totals.has_thread[i])
            continue;
        g_autofree char *key = group_key(thread);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
        if (number == 0) {
            struct thread_group group = {.first = thread,
                                         .members = g_array_new(false, false, sizeof(uint32_t))};
            number = g_array_append_val(groups, group)->len;
            g_hash_table_insert(numbers, g_steal_pointer(&key), GUINT_TO_POINTER(number));
        }
        add_member(GROUP(groups, number - 1), thread, i);
    }
    g_array_sort(groups, compare_groups);
    while (groups->len > 0 && GROUP(groups, groups->len - 1)->blocked == 0)
        g_array_set_size(groups, groups->len - 1);
    return groups;
}

struct wait_site thread_group_longest_wait(const struct resolved_profile *profile,
                                           const struct thread_group *group)
{
    g_autofree bool *is_member = g_new0(bool, profile->thread_count);
    for (guint i = 0; i < group->members->len; i++)
        is_member[g_array_index(group->members, uint32_t, i)] = true;
    return find_longest_wait(profile, is_member);
}

double unwatched_wait_seconds(const struct selection *selection)
{
    const struct resolved_profile *profile = selection->profile;
    const struct gmon_run *run = &profile->source->run;
    double off_cpu_ns = (double)run->elapsed_ns - (double)run->paused_ns;
    bool has_main = false;
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        const struct gmon_thread *thread = profile->threads[i].recorded;
        if (thread->process != 0 || thread->program != GMON_EXECUTABLE || thread->kind != 0 ||
            thread->sandboxed || (thread->is_main && !selection->totals.has_thread[i]))
            return 0;
        has_main |= thread->is_main;
        off_cpu_ns -= thread->is_main ? (double)thread->cpu_ns : 0;
    }
    return has_main ? MAX(off_cpu_ns, 0) / 1e9 : 0;
}

double other_threads_busy_seconds(const struct resolved_profile *profile)
{
    double seconds = 0;
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        const struct thread *thread = &profile->threads[i];
        if (!thread->recorded->is_main || thread->recorded->program != GMON_EXECUTABLE)
            seconds += thread->running + thread->ready;
    }
    return seconds;
}
