#include "gmon/combine/subtract.h"

#include "gmon/combine/counters.h"
#include "gmon/model/frame_index.h"

/* Returns the index in `later` of each thread of `earlier`, or GMON_NONE, in an array that the
 * caller frees. A thread without a block was added after the reading, and is the last in both. */
static uint64_t *match_threads(const struct gmon_profile *later, const struct gmon_profile *earlier)
{
    uint64_t *matches = g_new(uint64_t, earlier->threads->len + 1);
    for (guint i = 0; i < earlier->threads->len; i++)
        matches[i] = later->threads->len - 1;
    for (guint i = 0; i < earlier->thread_ids->len; i++) {
        struct gmon_thread_id id = g_array_index(earlier->thread_ids, struct gmon_thread_id, i);
        const struct gmon_thread_id *now = gmon_profile_thread_id(later, id.id);
        matches[id.thread] = now ? now->thread : GMON_NONE;
    }
    return matches;
}

void gmon_subtract(struct gmon_profile *later, const struct gmon_profile *earlier)
{
    g_autofree uint64_t *earlier_keys = match_threads(later, earlier);
    g_autofree uint64_t *later_keys = g_new(uint64_t, later->threads->len);
    for (guint i = 0; i < later->threads->len; i++)
        later_keys[i] = i;
    struct gmon_counters counters = gmon_counters_read(earlier, earlier_keys);
    gmon_counters_subtract(later, later_keys, &counters);
    gmon_counters_clear(&counters);
}

void gmon_clear_threads(struct gmon_profile *profile, const bool *cleared)
{
    for (guint i = 0; i < profile->threads->len; i++) {
        struct gmon_thread *thread = GMON_THREAD(profile, i);
        if (cleared[i])
            thread->cpu_ns = thread->samples = thread->in_step_samples =
                thread->busy_start_samples = 0;
    }
    for (guint i = 0; i < profile->frames->len; i++)
        if (cleared[GMON_FRAME(profile, i)->thread])
            GMON_FRAME(profile, i)->weight = 0;
    for (guint i = 0; i < profile->arcs->len; i++)
        if (GMON_ARC(profile, i)->thread != GMON_NONE && cleared[GMON_ARC(profile, i)->thread])
            GMON_ARC(profile, i)->count = 0;
    gmon_drop_empty_rows(profile);
}

static void drop_idle_frames(struct gmon_profile *profile)
{
    guint count = profile->frames->len, kept = 0;
    g_autofree bool *is_needed = g_new0(bool, (size_t)count + 1);
    for (guint i = 0; i < count; i++)
        is_needed[i] = GMON_FRAME(profile, i)->weight > 0;
    gmon_mark_callers(profile, is_needed);
    g_autofree uint32_t *moved_to = g_new0(uint32_t, (size_t)count + 1);
    for (guint i = 0; i < count; i++) {
        struct gmon_frame frame = *GMON_FRAME(profile, i);
        if (!is_needed[i])
            continue;
        frame.parent = frame.parent == GMON_NONE ? GMON_NONE : moved_to[frame.parent];
        *GMON_FRAME(profile, moved_to[i] = kept++) = frame;
    }
    g_array_set_size(profile->frames, kept);
}

void gmon_drop_idle(struct gmon_profile *profile)
{
    drop_idle_frames(profile);
    guint count = profile->threads->len, kept = 0;
    g_autofree bool *is_used = g_new0(bool, (size_t)count + 1);
    for (guint i = 0; i < profile->frames->len; i++)
        is_used[GMON_FRAME(profile, i)->thread] = true;
    for (guint i = 0; i < profile->arcs->len; i++)
        is_used[MIN(GMON_ARC(profile, i)->thread, count)] = true;
    g_autofree uint32_t *moved_to = g_new0(uint32_t, (size_t)count + 1);
    for (guint i = 0; i < count; i++)
        if (is_used[i] || GMON_THREAD(profile, i)->cpu_ns > 0)
            *GMON_THREAD(profile, moved_to[i] = kept++) = *GMON_THREAD(profile, i);
    g_array_set_size(profile->threads, MIN(MAX(kept, 1), count));
    g_array_set_size(profile->thread_ids, 0);
    for (guint i = 0; i < profile->frames->len; i++)
        GMON_FRAME(profile, i)->thread = moved_to[GMON_FRAME(profile, i)->thread];
    for (guint i = 0; i < profile->arcs->len; i++)
        if (GMON_ARC(profile, i)->thread != GMON_NONE)
            GMON_ARC(profile, i)->thread = moved_to[GMON_ARC(profile, i)->thread];
}
