/* Reads the time of rows, arcs and cycles off the sampled stacks. Each is charged for a sample
 * once, however often it is on the stack, so recursion never takes a total above the whole. */
#include "analyzer/graph/builder.h"

struct tally {
    uint32_t depth; /* how often it is on the stack that the walk has reached */
    double self, total;
};

struct meter {
    const struct builder *builder;
    double *below; /* by frame: its samples and those of all the frames under it */
    struct tally *rows, *arcs, *cycles;
};

static void open_tally(struct tally *tally, double samples)
{
    if (tally->depth++ == 0)
        tally->total += samples;
}

/* An arc's self time is what its callee gains between the walk's entering and leaving it. */
static void enter(const struct meter *meter, uint32_t index)
{
    const struct graph_frame *frame = FRAME(meter->builder, index);
    uint32_t arc = meter->builder->frame_arcs[index],
             cycle = ROW(meter->builder, frame->row)->cycle;
    if (arc != GMON_NONE) {
        if (meter->arcs[arc].depth == 0)
            meter->arcs[arc].self -= meter->rows[frame->row].self;
        open_tally(&meter->arcs[arc], meter->below[index]);
    }
    open_tally(&meter->rows[frame->row], meter->below[index]);
    meter->rows[frame->row].self += frame->self;
    if (cycle != GMON_NONE) {
        open_tally(&meter->cycles[cycle], meter->below[index]);
        meter->cycles[cycle].self += frame->self;
    }
}

static void leave(const struct meter *meter, uint32_t index)
{
    const struct graph_frame *frame = FRAME(meter->builder, index);
    uint32_t arc = meter->builder->frame_arcs[index],
             cycle = ROW(meter->builder, frame->row)->cycle;
    if (arc != GMON_NONE && --meter->arcs[arc].depth == 0)
        meter->arcs[arc].self += meter->rows[frame->row].self;
    meter->rows[frame->row].depth--;
    if (cycle != GMON_NONE)
        meter->cycles[cycle].depth--;
}

static void walk_frames(const struct meter *meter)
{
    const struct builder *builder = meter->builder;
    uint32_t count = builder->frames->len, next = GMON_NONE;
    g_autofree uint32_t *first_child = new_indexes(count), *sibling = g_new(uint32_t, count);
    for (uint32_t i = count; i-- > 0;) {
        uint32_t parent = FRAME(builder, i)->parent;
        uint32_t *first = parent == GMON_NONE ? &next : &first_child[parent];
        sibling[i] = *first;
        *first = i;
        meter->below[i] += FRAME(builder, i)->self;
        if (parent != GMON_NONE)
            meter->below[parent] += meter->below[i];
    }
    for (uint32_t current = GMON_NONE; next != GMON_NONE || current != GMON_NONE;) {
        if (next != GMON_NONE) {
            current = next;
            enter(meter, current);
            next = first_child[current];
        } else {
            leave(meter, current);
            next = sibling[current];
            current = FRAME(builder, current)->parent;
        }
    }
}

static double children_of(const struct tally *tally)
{
    return MAX(tally->total - tally->self, 0);
}

static void add_tallies(struct builder *builder, const struct meter *meter)
{
    for (uint32_t i = 0; i < builder->live_rows; i++) {
        struct graph_row *row = ROW(builder, i);
        /* Time from a histogram that was merged in becomes a stack of one frame. */
        if (row->graph_self > 0) {
            struct graph_frame frame = {GMON_NONE, i, GMON_NONE, row->address, row->graph_self};
            g_array_append_val(builder->frames, frame);
        }
        row->graph_self += meter->rows[i].self;
        row->graph_children += children_of(&meter->rows[i]);
        row->children += children_of(&meter->rows[i]);
        builder->graph->graph_total += meter->rows[i].self;
    }
    for (uint32_t i = 0; i < builder->arcs->len; i++) {
        ARC(builder, i)->self += MAX(meter->arcs[i].self, 0);
        ARC(builder, i)->children += children_of(&meter->arcs[i]);
    }
    for (uint32_t i = 0; i < builder->cycles->len; i++) {
        CYCLE(builder, i)->graph_self += meter->cycles[i].self;
        CYCLE(builder, i)->graph_children += children_of(&meter->cycles[i]);
    }
}

static void credit_spots_of_stacks(struct builder *builder)
{
    for (guint i = builder->bin_samples->len; i < builder->spots->len; i++) {
        const struct graph_spot *spot = SPOT(builder, i);
        if (graph_row_passes(ROW(builder, spot->row), FILTER_FLAT)) {
            ROW(builder, spot->row)->self += spot->self;
            builder->graph->flat_total += spot->self;
        }
    }
}

void measure_time(struct builder *builder)
{
    if (builder->graph->flat_total > 0)
        gmon_notice(builder->notices,
                    "some of the samples have no stacks; their callers are estimated from the "
                    "call counts");
    credit_spots_of_stacks(builder);
    g_autofree double *below = g_new0(double, builder->frames->len);
    g_autofree struct tally *rows = g_new0(struct tally, builder->live_rows);
    g_autofree struct tally *arcs = g_new0(struct tally, builder->arcs->len);
    g_autofree struct tally *cycles = g_new0(struct tally, builder->cycles->len);
    struct meter meter = {builder, below, rows, arcs, cycles};
    walk_frames(&meter);
    add_tallies(builder, &meter);
}
