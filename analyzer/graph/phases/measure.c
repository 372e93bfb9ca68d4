#include "analyzer/graph/phases/measure.h"

struct tally {
    uint32_t depth; /* how often it is on the stack that the walk has reached */
    double self, total;
};

struct meter {
    const struct graph_frame *frames;
    const uint32_t *frame_arcs, *cycle_of;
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
    const struct graph_frame *frame = &meter->frames[index];
    uint32_t arc = meter->frame_arcs[index], cycle = meter->cycle_of[frame->row];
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
    const struct graph_frame *frame = &meter->frames[index];
    uint32_t arc = meter->frame_arcs[index], cycle = meter->cycle_of[frame->row];
    if (arc != GMON_NONE && --meter->arcs[arc].depth == 0)
        meter->arcs[arc].self += meter->rows[frame->row].self;
    meter->rows[frame->row].depth--;
    if (cycle != GMON_NONE)
        meter->cycles[cycle].depth--;
}

/* Visits the tree depth first, without recursion. */
static void walk_frames(const struct meter *meter, uint32_t count)
{
    uint32_t next = GMON_NONE;
    g_autofree uint32_t *first_child = new_indexes(count), *sibling = g_new(uint32_t, count);
    for (uint32_t i = count; i-- > 0;) {
        uint32_t parent = meter->frames[i].parent;
        uint32_t *first = parent == GMON_NONE ? &next : &first_child[parent];
        sibling[i] = *first;
        *first = i;
        meter->below[i] += meter->frames[i].self;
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
            current = meter->frames[current].parent;
        }
    }
}

/* Rounding can leave a difference just below 0. */
static struct time_split time_of(const struct tally *tally)
{
    return (struct time_split){MAX(tally->self, 0), MAX(tally->total - tally->self, 0)};
}

struct call_times measure_times(const struct arc_graph *graph, const struct cycles *cycles,
                                const struct stack_tree *stacks)
{
    g_autofree double *below = g_new0(double, stacks->frame_count);
    g_autofree struct tally *rows = g_new0(struct tally, graph->row_count);
    g_autofree struct tally *arcs = g_new0(struct tally, graph->arc_count);
    g_autofree struct tally *cycle_tallies = g_new0(struct tally, cycles->count);
    struct meter meter = {stacks->frames, graph->frame_arcs, cycles->cycle_of, below, rows,
                          arcs,           cycle_tallies};
    walk_frames(&meter, stacks->frame_count);

    struct call_times times = call_times_new(graph, cycles);
    for (uint32_t i = 0; i < graph->row_count; i++) {
        times.rows[i] = time_of(&rows[i]);
        times.flat_children[i] = times.rows[i].children;
        times.total += times.rows[i].self;
    }
    for (uint32_t i = 0; i < graph->arc_count; i++)
        times.arcs[i] = time_of(&arcs[i]);
    for (uint32_t i = 0; i < cycles->count; i++)
        times.cycles[i] = time_of(&cycle_tallies[i]);
    return times;
}
