/* Finds frames of a profile: by thread, parent and address, or by what lies below them. */
#ifndef GMON_FRAME_INDEX_H
#define GMON_FRAME_INDEX_H

#include "gmon/base/row_index.h"
#include "gmon/model/profile.h"

static inline uint64_t gmon_stack_frame_hash(const struct gmon_frame *frame)
{
    return row_hash(frame->address, (uint64_t)frame->thread << 32 | frame->parent);
}

static inline bool gmon_is_same_frame(const void *profile, uint32_t row, const void *key)
{
    const struct gmon_frame *a = GMON_FRAME((const struct gmon_profile *)profile, row), *b = key;
    return a->address == b->address && a->parent == b->parent && a->module == b->module &&
           a->thread == b->thread;
}

/* Returns the frame's index. If `index` does not know it, it is appended with its weight. */
static inline uint32_t gmon_frame_find_or_add(struct gmon_profile *profile, struct row_index *index,
                                              const struct gmon_frame *frame)
{
    uint32_t row = row_index_find_or_add(index, gmon_stack_frame_hash(frame), gmon_is_same_frame,
                                         profile, frame, profile->frames->len);
    if (row == profile->frames->len)
        g_array_append_vals(profile->frames, frame, 1);
    return row;
}

/* Enters the frames that the profile has already. Of several that are alike, the first is found. */
static inline void gmon_frame_index_fill(struct row_index *index,
                                         const struct gmon_profile *profile)
{
    for (uint32_t i = 0; i < profile->frames->len; i++)
        row_index_find_or_add(index, gmon_stack_frame_hash(GMON_FRAME(profile, i)),
                              gmon_is_same_frame, profile, GMON_FRAME(profile, i), i);
}

/* `marked` has an entry for each frame. This marks the callers of the frames that are marked. */
static inline void gmon_mark_callers(const struct gmon_profile *profile, bool *marked)
{
    for (guint i = profile->frames->len; i-- > 0;)
        if (marked[i] && GMON_FRAME(profile, i)->parent != GMON_NONE)
            marked[GMON_FRAME(profile, i)->parent] = true;
}

#endif
