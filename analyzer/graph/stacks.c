/* Turns the profile's tree of sampled addresses into a tree of rows. One address may give several
 * frames: the functions that left the stack by a tail call, its own, and those inlined there. */
#include "analyzer/graph/profiler_time.h"

struct stack_reader {
    struct builder *builder;
    /* For each of the profile's frames, the graph's frames for its function and for its code. */
    uint32_t *outermost, *innermost;
    GArray *rows, *tail_path; /* scratch */
};

bool has_stacks(const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->frames->len; i++) {
        uint32_t parent = GMON_FRAME(profile, i)->parent;
        if (parent != GMON_NONE && GMON_FRAME(profile, parent)->module != GMON_MODULE_MARK)
            return true;
    }
    return false;
}

/* The samples that end in the frame, or 0 if they are not selected. */
static double selected_samples(const struct builder *builder, const struct gmon_frame *frame)
{
    return is_selected(builder, frame->thread, frame->module) ? frame_samples(builder, frame) : 0;
}

/* For each frame, whether selected samples end below it. */
static bool *find_callers(const struct builder *builder)
{
    bool *is_caller = g_new0(bool, builder->profile->frames->len);
    for (guint i = builder->profile->frames->len; i-- > 0;) {
        const struct gmon_frame *frame = GMON_FRAME(builder->profile, i);
        if (frame->parent != GMON_NONE && (is_caller[i] || selected_samples(builder, frame) > 0))
            is_caller[frame->parent] = true;
    }
    return is_caller;
}

/* Adds the frames for `place` below `parent`, and returns the innermost. */
static uint32_t add_frames(struct stack_reader *reader, uint32_t parent, const struct place *place)
{
    struct builder *builder = reader->builder;
    append_rows_at(builder, place, g_array_set_size(reader->rows, 0));
    for (guint i = 0; i < reader->rows->len; i++) {
        struct graph_frame frame = {.parent = parent,
                                    .row = g_array_index(reader->rows, uint32_t, i),
                                    .thread = place->thread,
                                    .address = place->address};
        /* A group does not call itself. */
        if (builder->options->grouping != GROUP_NONE && parent != GMON_NONE &&
            FRAME(builder, parent)->row == frame.row)
            continue;
        parent = builder->frames->len;
        g_array_append_val(builder->frames, frame);
    }
    return parent;
}

static struct place place_of_frame(struct builder *builder, uint32_t index)
{
    const struct gmon_frame *frame = GMON_FRAME(builder->profile, index);
    return place_at(builder, frame->module, frame->address, frame->thread);
}

/* Restores the functions between the call in the profile's frame `call` and `callee`, and returns
 * the graph's frame that calls `callee`. */
static uint32_t calling_frame(struct stack_reader *reader, uint32_t call,
                              const struct place *callee)
{
    struct builder *builder = reader->builder;
    struct place caller = place_of_frame(builder, call);
    uint32_t parent = reader->innermost[call];
    if (builder->options->grouping != GROUP_NONE)
        return parent;
    find_tail_calls(builder, &caller, callee, reader->tail_path);
    /* The second half of a split function takes the place of the first. */
    uint32_t above_caller = FRAME(builder, reader->outermost[call])->parent;
    for (guint i = 0; i < reader->tail_path->len; i++) {
        struct place hop = place_of_symbol(&caller, g_array_index(reader->tail_path, uint32_t, i));
        if (!continues_call(builder, &caller, &hop))
            above_caller = parent;
        parent = add_frames(reader, above_caller, &hop);
        caller = hop;
    }
    return continues_call(builder, &caller, callee) ? above_caller : parent;
}

static void add_callee(struct stack_reader *reader, uint32_t index, const struct place *place)
{
    uint32_t call = GMON_FRAME(reader->builder->profile, index)->parent;
    uint32_t parent = call == GMON_NONE ? GMON_NONE : calling_frame(reader, call, place);
    reader->outermost[index] = reader->builder->frames->len;
    reader->innermost[index] = add_frames(reader, parent, place);
}

static void credit(struct builder *builder, uint32_t frame, uint64_t address, double samples)
{
    struct graph_spot spot = {FRAME(builder, frame)->row, address, address + 1, samples};
    FRAME(builder, frame)->self += samples;
    g_array_append_val(builder->spots, spot);
}

static void read_frame(struct stack_reader *reader, uint32_t index, bool is_caller)
{
    struct builder *builder = reader->builder;
    double samples = selected_samples(builder, GMON_FRAME(builder->profile, index));
    if (!is_caller && samples == 0)
        return;
    struct place place = place_of_frame(builder, index), sampled = place;
    bool claimed = samples > 0 && claim_for_profiler(builder, &sampled, samples);
    /* A signal handler can have a stub as its caller. */
    if (is_caller || !claimed)
        add_callee(reader, index, &place);
    if (samples > 0)
        credit(builder,
               claimed ? add_frames(reader, GMON_NONE, &sampled) : reader->innermost[index],
               sampled.address, samples);
}

void collect_stacks(struct builder *builder)
{
    uint32_t count = builder->profile->frames->len;
    g_autofree bool *is_caller = find_callers(builder);
    g_autofree uint32_t *outermost = g_new(uint32_t, count), *innermost = g_new(uint32_t, count);
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) tail_path = g_array_new(false, false, sizeof(uint32_t));
    struct stack_reader reader = {builder, outermost, innermost, rows, tail_path};
    for (uint32_t i = 0; i < count; i++)
        read_frame(&reader, i, is_caller[i]);
}
