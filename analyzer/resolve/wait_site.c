#include "analyzer/resolve/wait_site.h"

static const char *name_of_own_caller(const struct resolved_profile *profile, uint32_t index)
{
    for (; index != GMON_NONE; index = GMON_FRAME(profile->source, index)->parent) {
        const struct gmon_frame *frame = GMON_FRAME(profile->source, index);
        if (frame->module < profile->module_count && profile->modules[frame->module].is_own_code)
            return resolved_name_at(profile, frame->module, frame->address);
    }
    return NULL;
}

struct wait_site find_longest_wait(const struct resolved_profile *profile, const bool *threads)
{
    /* From a function's name to its seconds by kind of wait. */
    g_autoptr(GHashTable) sums = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    struct wait_site longest = {0};
    for (guint i = 0; i < profile->source->frames->len; i++) {
        const struct gmon_frame *frame = GMON_FRAME(profile->source, i);
        if (!threads[frame->thread] || !gmon_frame_is_wait(frame) ||
            frame->address == ARCPROF_MARK_WAIT_CPU)
            continue;
        const char *function = name_of_own_caller(profile, i), *key = function ? function : "";
        double *seconds = g_hash_table_lookup(sums, key);
        if (!seconds)
            g_hash_table_insert(sums, (char *)key, seconds = g_new0(double, ARCPROF_MARK_LIMIT));
        seconds += frame->address;
        *seconds += (double)frame->weight / profile->threads[frame->thread].recorded->rate;
        if (*seconds > longest.seconds)
            longest = (struct wait_site){function, (enum arcprof_mark)frame->address, *seconds};
    }
    return longest;
}
