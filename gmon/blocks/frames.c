/* FRAMES blocks: the tree of sampled stacks of each thread. */
#include "gmon/blocks/block_types.h"
#include "gmon/blocks/decoder.h"
#include "gmon/blocks/encoder.h"
#include "gmon/blocks/merger.h"
#include "gmon/model/frame_index.h"
#include "gmon/model/order.h"

static size_t least_entry_size(const struct gmon_table *table)
{
    (void)table;
    return sizeof(struct arcprof_frame);
}

/* A frame's parent may be in another table, so the entries are read once all tables are known. */
static bool collect_table(struct gmon_decoder *decoder, const struct gmon_block *block,
                          GError **error)
{
    struct gmon_table table;
    if (!gmon_table_open(&table, decoder, block, least_entry_size, error))
        return false;
    g_array_append_val(decoder->frame_tables, table);
    return true;
}

/* The tables of one thread, by their first numbers, and the profile's frame for each entry. */
struct frame_tree {
    const struct gmon_thread_id *owner;
    const struct gmon_table *tables;
    size_t table_count;
    size_t *first_entries; /* where each table's entries start in `frames` */
    uint32_t *frames;      /* GMON_NONE for an entry that is empty or not yet read */
    uint32_t cut;          /* the ARCPROF_MARK_CUT for missing parents; GMON_NONE until needed */
};

static uint32_t append_frame(struct gmon_profile *profile, const struct gmon_frame *frame)
{
    g_array_append_vals(profile->frames, frame, 1);
    return profile->frames->len - 1;
}

/* The profile's frame for the entry with this number. A running program may have filled that entry
 * after we passed it, and then the stack counts as cut. */
static uint32_t find_parent(struct gmon_decoder *decoder, struct frame_tree *tree, uint32_t number)
{
    size_t low = 0;
    for (size_t high = tree->table_count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(tree->tables[middle].head.first <= number ? &low : &high) = middle;
    }
    const struct gmon_table *table = &tree->tables[low];
    size_t entry = number - table->head.first;
    if (number >= table->head.first && entry < table->count &&
        tree->frames[tree->first_entries[low] + entry] != GMON_NONE)
        return tree->frames[tree->first_entries[low] + entry];
    if (tree->cut == GMON_NONE)
        tree->cut =
            append_frame(decoder->profile, &(struct gmon_frame){.address = ARCPROF_MARK_CUT,
                                                                .module = GMON_MODULE_MARK,
                                                                .parent = GMON_NONE,
                                                                .thread = tree->owner->thread});
    return tree->cut;
}

static void read_entries(struct gmon_decoder *decoder, struct frame_tree *tree, size_t index)
{
    const struct gmon_table *table = &tree->tables[index];
    for (size_t i = 0; i < table->count; i++) {
        struct gmon_frame frame = {.thread = tree->owner->thread};
        frame.address = gmon_table_field(table, i, offsetof(struct arcprof_frame, address), 8);
        if (frame.address == 0 && !table->resolved)
            continue;
        frame.weight = gmon_table_field(table, i, offsetof(struct arcprof_frame, weight), 8);
        uint32_t parent =
            (uint32_t)gmon_table_field(table, i, offsetof(struct arcprof_frame, parent), 4);
        frame.parent = parent ? find_parent(decoder, tree, parent) : GMON_NONE;
        if (table->resolved)
            frame.module = gmon_decoder_module(
                decoder, gmon_table_field(table, i, offsetof(struct arcprof_frame, module), 4));
        else if (frame.address < ARCPROF_MARK_LIMIT)
            frame.module = GMON_MODULE_MARK;
        else
            frame.module = gmon_decoder_resolve(decoder, tree->owner->space, &frame.address);
        if (frame.module == GMON_MODULE_MARK &&
            (frame.address == 0 || frame.address >= ARCPROF_MARK_LIMIT))
            frame.module = GMON_MODULE_UNKNOWN;
        tree->frames[tree->first_entries[index] + i] = append_frame(decoder->profile, &frame);
    }
}

static void read_frame_tree(struct gmon_decoder *decoder, const struct gmon_table *tables,
                            size_t count)
{
    const struct gmon_thread_id *owner =
        gmon_profile_thread_id(decoder->profile, tables->head.owner);
    if (!owner) /* A running program started the thread after we had listed the threads. */
        return;
    g_autofree size_t *first_entries = g_new0(size_t, count + 1);
    for (size_t i = 0; i < count; i++)
        first_entries[i + 1] = first_entries[i] + tables[i].count;
    g_autofree uint32_t *frames = g_new(uint32_t, first_entries[count] + 1);
    memset(frames, 0xff, first_entries[count] * sizeof *frames);
    struct frame_tree tree = {owner, tables, count, first_entries, frames, GMON_NONE};
    for (size_t i = 0; i < count; i++)
        read_entries(decoder, &tree, i);
}

static int compare_frame_tables(const void *left, const void *right)
{
    const struct gmon_table *a = left, *b = right;
    GMON_ORDER_BY(a->head.owner, b->head.owner);
    return COMPARE(a->head.first, b->head.first);
}

static void read_frame_trees(struct gmon_decoder *decoder)
{
    GArray *frame_tables = decoder->frame_tables;
    g_array_sort(frame_tables, compare_frame_tables);
    struct gmon_table *tables = (struct gmon_table *)(void *)frame_tables->data;
    for (guint first = 0, end = 0; first < frame_tables->len; first = end) {
        while (end < frame_tables->len && tables[end].head.owner == tables[first].head.owner)
            end++;
        read_frame_tree(decoder, &tables[first], end - first);
    }
}

/* The format allows gaps in a thread's frame numbers, so a frame's number is its index plus 1. */
static void write_frames(const struct gmon_encoder *encoder, const struct gmon_profile *profile)
{
    for (guint i = 0, end = 0; i < profile->frames->len;) {
        uint32_t thread = GMON_FRAME(profile, i)->thread;
        while (end < profile->frames->len && end - i < GMON_MAX_ENTRIES &&
               GMON_FRAME(profile, end)->thread == thread)
            end++;
        gmon_encode_table_head(encoder, sizeof(struct arcprof_frame), end - i,
                               gmon_encode_thread_id(thread), i + 1);
        for (; i < end; i++) {
            const struct gmon_frame *frame = GMON_FRAME(profile, i);
            gmon_encode_pair(encoder, frame->address, frame->weight);
            arcprof_stream_uint(encoder->writer, frame->parent == GMON_NONE ? 0 : frame->parent + 1,
                                4);
            arcprof_stream_uint(encoder->writer, frame->module, 4);
        }
    }
}

static void merge_frames(struct gmon_merger *merger, struct gmon_addend *addend)
{
    const struct gmon_profile *profile = addend->profile;
    g_autofree uint32_t *rows = g_new(uint32_t, profile->frames->len);
    for (guint i = 0; i < profile->frames->len; i++) {
        struct gmon_frame frame = *GMON_FRAME(profile, i);
        frame.module = gmon_addend_module(addend, frame.module);
        frame.thread = addend->threads[frame.thread];
        frame.parent = frame.parent == GMON_NONE ? GMON_NONE : rows[frame.parent];
        rows[i] = gmon_frame_find_or_add(merger->sum, &merger->frames.index, &frame);
        gmon_totals_add(&merger->frames, rows[i], addend, frame.weight);
    }
}

/* Where there is rounding, the frames are sorted first. Each subtree is then a run of neighbours,
 * and so stays within one sample of its exact weight. CPU time and waits are rounded apart. */
static void round_frames(struct gmon_merger *merger)
{
    struct gmon_profile *sum = merger->sum;
    g_autofree uint32_t *rows =
        merger->others.factor.denominator > 1 ? gmon_sort_frames(sum) : NULL;
    g_autofree gmon_wide *carries = g_new0(gmon_wide, 2 * (size_t)sum->threads->len);
    for (guint i = 0; i < sum->frames->len; i++) {
        struct gmon_frame *frame = GMON_FRAME(sum, i);
        frame->weight =
            gmon_round_samples(&merger->others, merger->frames.values[rows ? rows[i] : i],
                               &carries[2 * (size_t)frame->thread + gmon_frame_is_wait(frame)]);
    }
}

const struct gmon_block_type gmon_frames_type = {
    .type = ARCPROF_BLOCK_FRAMES,
    .head = &gmon_table_head,
    .read = collect_table,
    .finish_reading = read_frame_trees,
    .write = write_frames,
    .merge = merge_frames,
    .finish_merging = round_frames,
};
