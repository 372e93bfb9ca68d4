/* What the filters do to a measured graph: they cut and drop stacks, so that every report agrees.
 */
#include "analyzer/graph/builder.h"

/* A sample counts if the innermost function on its stack that the time filter names is included.
 * Its stack then starts where the counting did, or below the innermost arc that is filtered out. */
static void cut_stacks(struct builder *builder)
{
    g_autofree bool *counts = g_new(bool, builder->frames->len);
    for (uint32_t i = 0; i < builder->frames->len; i++) {
        struct graph_frame *frame = FRAME(builder, i);
        const struct graph_row *row = ROW(builder, frame->row);
        uint32_t parent = frame->parent;
        if (parent == GMON_NONE)
            counts[i] = graph_row_passes(row, FILTER_TIME);
        else
            counts[i] = in_list(builder->included, frame->row, FILTER_TIME) ||
                        (counts[parent] && !in_list(builder->excluded, frame->row, FILTER_TIME));
        if (!counts[i] || !graph_row_passes(row, FILTER_FLAT))
            frame->self = 0;
        if (parent != GMON_NONE &&
            (!counts[parent] || !arc_passes(builder, FRAME(builder, parent)->row, frame->row)))
            frame->parent = GMON_NONE;
    }
}

static void drop_empty_frames(struct builder *builder)
{
    uint32_t count = builder->frames->len, kept = 0;
    g_autofree bool *has_time = g_new0(bool, count);
    for (uint32_t i = count; i-- > 0;) {
        const struct graph_frame *frame = FRAME(builder, i);
        has_time[i] = has_time[i] || frame->self > 0;
        if (has_time[i] && frame->parent != GMON_NONE)
            has_time[frame->parent] = true;
    }
    g_autofree uint32_t *moved_to = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        if (!has_time[i])
            continue;
        struct graph_frame frame = *FRAME(builder, i);
        if (frame.parent != GMON_NONE)
            frame.parent = moved_to[frame.parent];
        moved_to[i] = kept;
        *FRAME(builder, kept++) = frame;
    }
    g_array_set_size(builder->frames, kept);
}

void filter_stacks(struct builder *builder)
{
    cut_stacks(builder);
    drop_empty_frames(builder);
    builder->frame_arcs = new_indexes(builder->frames->len);
    for (uint32_t i = 0; i < builder->frames->len; i++) {
        const struct graph_frame *frame = FRAME(builder, i);
        if (frame->parent != GMON_NONE && FRAME(builder, frame->parent)->row != frame->row)
            builder->frame_arcs[i] =
                arc_between(builder, FRAME(builder, frame->parent)->row, frame->row);
    }
}

void show_reached_rows(struct builder *builder)
{
    g_autofree uint32_t *pending = g_new(uint32_t, builder->live_rows);
    uint32_t pending_count = 0;
    for (uint32_t i = 0; i < builder->live_rows; i++)
        if (ROW(builder, i)->shown)
            pending[pending_count++] = i;
    while (pending_count > 0) {
        const struct graph_row *row = ROW(builder, pending[--pending_count]);
        if (row->cycle != GMON_NONE)
            CYCLE(builder, row->cycle)->shown = true;
        for (uint32_t i = 0; i < row->out_count; i++) {
            uint32_t callee = ARC(builder, builder->graph->arcs_out[row->first_out + i])->callee;
            if (ROW(builder, callee)->shown || in_list(builder->excluded, callee, FILTER_GRAPH))
                continue;
            ROW(builder, callee)->shown = true;
            pending[pending_count++] = callee;
        }
    }
}
