#include "analyzer/graph/phases/stack_tree.h"

static void cut_stacks(struct stack_tree *tree, const struct profile_tables *tables,
                       const struct filters *filters)
{
    g_autofree bool *timed = g_new(bool, tables->frame_count);
    for (uint32_t i = 0; i < tables->frame_count; i++) {
        const struct frame *frame = &tables->frames[i];
        uint32_t parent = frame->parent, row = frame->function;
        if (parent == GMON_NONE)
            timed[i] = filter_passes(filters, FILTER_TIME, row);
        else
            timed[i] = filter_includes(filters, FILTER_TIME, row) ||
                       (timed[parent] && !filter_excludes(filters, FILTER_TIME, row));
        if (parent != GMON_NONE &&
            (!timed[parent] || !filter_passes_arc(filters, tables->frames[parent].function, row)))
            parent = GMON_NONE;
        tree->counts[i] = timed[i] && filter_passes(filters, FILTER_FLAT, row);
        tree->frames[i] = (struct graph_frame){parent, row, frame->thread, frame->address, 0};
    }
}

static void drop_empty_frames(struct stack_tree *tree)
{
    uint32_t count = tree->frame_count;
    g_autofree bool *has_time = g_new0(bool, count);
    for (uint32_t i = count; i-- > 0;) {
        const struct graph_frame *frame = &tree->frames[i];
        has_time[i] = has_time[i] || frame->self > 0;
        if (has_time[i] && frame->parent != GMON_NONE)
            has_time[frame->parent] = true;
    }
    g_autofree uint32_t *moved_to = g_new(uint32_t, count);
    tree->frame_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!has_time[i])
            continue;
        struct graph_frame frame = tree->frames[i];
        if (frame.parent != GMON_NONE)
            frame.parent = moved_to[frame.parent];
        moved_to[i] = tree->frame_count;
        tree->frames[tree->frame_count++] = frame;
    }
}

struct stack_tree stack_tree_new(const struct profile_tables *tables, const struct filters *filters)
{
    struct stack_tree tree = {g_new0(struct graph_frame, (size_t)tables->frame_count + 1),
                              tables->frame_count, g_new0(bool, (size_t)tables->frame_count + 1)};
    cut_stacks(&tree, tables, filters);
    for (uint32_t i = 0; i < tables->sample_count; i++) {
        const struct sample *sample = &tables->samples[i];
        if (sample->frame != GMON_NONE && tree.counts[sample->frame])
            tree.frames[sample->frame].self += sample->value;
    }
    drop_empty_frames(&tree);
    return tree;
}

void stack_tree_clear(struct stack_tree *tree)
{
    g_clear_pointer(&tree->frames, g_free);
    g_clear_pointer(&tree->counts, g_free);
}
