/* Reads the blocks that hold counts: arcs, frames, bins and basic blocks. */
#include "gmon/model/histogram.h"
#include "gmon/model/order.h"
#include "gmon/read/decoder.h"

struct table {
    struct arcprof_table_block head;
    const struct block_place *place;
    const uint8_t *entries;
    size_t count;
    bool big_endian, resolved;
    size_t first_slot; /* of a FRAMES table: where its entries start among the thread's slots */
};

static size_t least_entry_size(const struct table *table)
{
    size_t addresses = table->place->type == ARCPROF_BLOCK_ARCS ? 2 : 1;
    size_t modules = table->resolved && table->place->type == ARCPROF_BLOCK_ARCS ? 8 : 0;
    if (table->place->type == ARCPROF_BLOCK_FRAMES)
        return sizeof(struct arcprof_frame);
    return addresses * table->head.address_size + table->head.count_size + modules;
}

static bool open_table(const struct decoder *decoder, const struct block_place *place,
                       struct table *table, GError **error)
{
    struct arcprof_table_block *head = &table->head;
    *table = (struct table){.place = place, .big_endian = decoder->cursor->big_endian};
    decoder_load(decoder, place, &head->block, sizeof *head);
    table->resolved = head->block.flags & ARCPROF_RESOLVED;
    if (place->size <= sizeof *head)
        return true;
    if (head->address_size > 8 || head->count_size > 8 ||
        head->entry_size < MAX(least_entry_size(table), 4))
        return decoder_damaged(decoder, place, "a table has entries of an impossible size", error);
    table->entries = decoder->cursor->data + place->offset + sizeof *head;
    table->count = (place->size - sizeof *head) / head->entry_size;
    return true;
}

static uint64_t field(const struct table *table, size_t entry, size_t offset, size_t size)
{
    return gmon_load_uint(table->entries + entry * table->head.entry_size + offset, size,
                          table->big_endian);
}

static void read_arcs(struct decoder *decoder, const struct table *table)
{
    const struct thread_id *owner = decoder_thread(decoder, table->head.owner);
    uint32_t space = owner ? owner->space : 0;
    size_t word = table->head.address_size, modules = 2 * word + table->head.count_size;
    for (size_t i = 0; i < table->count; i++) {
        struct gmon_arc arc = {.callee = field(table, i, word, word)};
        if (arc.callee == 0 && !table->resolved)
            continue;
        arc.caller = field(table, i, 0, word);
        arc.count = field(table, i, 2 * word, table->head.count_size);
        arc.thread = owner ? owner->thread : GMON_NONE;
        if (table->resolved) {
            arc.caller_module = decoder_module(decoder, field(table, i, modules, 4));
            arc.callee_module = decoder_module(decoder, field(table, i, modules + 4, 4));
        } else {
            arc.caller_module = decoder_resolve(decoder, space, &arc.caller);
            arc.callee_module = decoder_resolve(decoder, space, &arc.callee);
        }
        /* A runtime's slot keeps its key after a reset or a drain. */
        if (arc.count != 0 || table->resolved)
            g_array_append_val(decoder->profile->arcs, arc);
    }
}

static bool read_bins(struct decoder *decoder, const struct table *table, GError **error)
{
    const struct arcprof_table_block *head = &table->head;
    if (head->shift > 63)
        return decoder_damaged(decoder, table->place, "bins have an impossible width", error);
    /* Firmware without a timer leaves the rate at 0. */
    struct gmon_histogram shape = gmon_histogram_unbounded(head->shift, MAX(head->owner, 1));
    struct gmon_histogram *histogram = gmon_catalog_histogram(decoder->catalog, &shape);
    for (size_t i = 0; i < table->count; i++) {
        struct gmon_bin bin = {field(table, i, 0, head->address_size) >> head->shift,
                               field(table, i, head->address_size, head->count_size)};
        bin.index = MIN(bin.index, shape.bin_count - 1);
        if (bin.count != 0 && head->owner == 0)
            return decoder_damaged(decoder, table->place, "samples have a rate of 0", error);
        if (bin.count != 0)
            g_array_append_val(histogram->bins, bin);
    }
    return true;
}

static void read_basic_blocks(struct decoder *decoder, const struct table *table)
{
    size_t word = table->head.address_size;
    for (size_t i = 0; i < table->count; i++) {
        struct gmon_basic_block block = {field(table, i, 0, word),
                                         field(table, i, word, table->head.count_size)};
        g_array_append_val(decoder->profile->basic_blocks, block);
    }
}

static bool read_histogram(struct decoder *decoder, const struct block_place *place, GError **error)
{
    struct arcprof_histogram_block block;
    decoder_load(decoder, place, &block.block, sizeof block);
    if (block.low > block.high || !block.denominator || !block.granule || !block.rate)
        return decoder_damaged(decoder, place, "a histogram has an impossible shape", error);
    struct gmon_histogram shape = {
        .low = block.low,
        .high = block.high,
        .bin_count = block.bin_count,
        .numerator = block.numerator,
        .denominator = block.denominator,
        .granule = block.granule,
        .rate = block.rate,
        .abbreviation = block.abbreviation,
    };
    memcpy(shape.unit, block.unit, sizeof block.unit);
    struct gmon_histogram *histogram = gmon_catalog_histogram(decoder->catalog, &shape);
    const struct gmon_cursor *cursor = decoder->cursor;
    for (size_t at = sizeof block; at + 16 <= place->size; at += 16) {
        const uint8_t *pair = cursor->data + place->offset + at;
        struct gmon_bin bin = {gmon_load_uint(pair, 8, cursor->big_endian),
                               gmon_load_uint(pair + 8, 8, cursor->big_endian)};
        if (bin.index >= shape.bin_count)
            return decoder_damaged(decoder, place, "a bin lies outside its histogram", error);
        if (bin.count != 0)
            g_array_append_val(histogram->bins, bin);
    }
    return true;
}

/* The FRAMES tables of one thread, in order, and where each of their entries went. */
struct frame_tree {
    const struct thread_id *owner;
    struct table *tables;
    size_t table_count;
    uint32_t *slots; /* an index of the profile's frames, or GMON_NONE */
    uint32_t cut;    /* the mark for frames whose parent is missing, once there is one */
};

static uint32_t append_frame(struct gmon_profile *profile, const struct gmon_frame *frame)
{
    g_array_append_vals(profile->frames, frame, 1);
    return profile->frames->len - 1;
}

/* In a running program a parent may have appeared after we passed its place. */
static uint32_t find_parent(struct decoder *decoder, struct frame_tree *tree, uint32_t number)
{
    size_t low = 0;
    for (size_t high = tree->table_count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(tree->tables[middle].head.first <= number ? &low : &high) = middle;
    }
    const struct table *table = &tree->tables[low];
    size_t entry = number - table->head.first;
    if (number >= table->head.first && entry < table->count &&
        tree->slots[table->first_slot + entry] != GMON_NONE)
        return tree->slots[table->first_slot + entry];
    if (tree->cut == GMON_NONE)
        tree->cut =
            append_frame(decoder->profile, &(struct gmon_frame){.address = ARCPROF_MARK_CUT,
                                                                .module = GMON_MODULE_MARK,
                                                                .parent = GMON_NONE,
                                                                .thread = tree->owner->thread});
    return tree->cut;
}

static void read_frames(struct decoder *decoder, struct frame_tree *tree, const struct table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        struct gmon_frame frame = {.thread = tree->owner->thread};
        frame.address = field(table, i, offsetof(struct arcprof_frame, address), 8);
        if (frame.address == 0 && !table->resolved)
            continue;
        frame.weight = field(table, i, offsetof(struct arcprof_frame, weight), 8);
        uint32_t parent = (uint32_t)field(table, i, offsetof(struct arcprof_frame, parent), 4);
        frame.parent = parent ? find_parent(decoder, tree, parent) : GMON_NONE;
        if (table->resolved)
            frame.module =
                decoder_module(decoder, field(table, i, offsetof(struct arcprof_frame, module), 4));
        else if (frame.address < ARCPROF_MARK_LIMIT)
            frame.module = GMON_MODULE_MARK;
        else
            frame.module = decoder_resolve(decoder, tree->owner->space, &frame.address);
        if (frame.module == GMON_MODULE_MARK &&
            (frame.address == 0 || frame.address >= ARCPROF_MARK_LIMIT))
            frame.module = GMON_MODULE_UNKNOWN;
        tree->slots[table->first_slot + i] = append_frame(decoder->profile, &frame);
    }
}

static void read_frame_tree(struct decoder *decoder, struct table *tables, size_t count)
{
    struct frame_tree tree = {decoder_thread(decoder, tables->head.owner), tables, count, NULL,
                              GMON_NONE};
    if (!tree.owner) /* it began after we had listed the threads */
        return;
    size_t slot_count = 0;
    for (size_t i = 0; i < count; i++) {
        tables[i].first_slot = slot_count;
        slot_count += tables[i].count;
    }
    tree.slots = g_new(uint32_t, slot_count + 1);
    memset(tree.slots, 0xff, slot_count * sizeof *tree.slots);
    for (size_t i = 0; i < count; i++)
        read_frames(decoder, &tree, &tables[i]);
    g_free(tree.slots);
}

static int compare_frame_tables(const void *left, const void *right)
{
    const struct table *a = left, *b = right;
    GMON_ORDER_BY(a->head.owner, b->head.owner);
    return COMPARE(a->head.first, b->head.first);
}

static void read_frame_trees(struct decoder *decoder, GArray *frame_tables)
{
    g_array_sort(frame_tables, compare_frame_tables);
    struct table *tables = (struct table *)(void *)frame_tables->data;
    for (guint first = 0, end = 0; first < frame_tables->len; first = end) {
        while (end < frame_tables->len && tables[end].head.owner == tables[first].head.owner)
            end++;
        read_frame_tree(decoder, &tables[first], end - first);
    }
}

static bool read_table(struct decoder *decoder, const struct block_place *place,
                       GArray *frame_tables, GError **error)
{
    struct table table;
    if (!open_table(decoder, place, &table, error))
        return false;
    if (place->type == ARCPROF_BLOCK_BINS)
        return read_bins(decoder, &table, error);
    if (place->type == ARCPROF_BLOCK_ARCS)
        read_arcs(decoder, &table);
    else if (place->type == ARCPROF_BLOCK_BASIC_BLOCKS)
        read_basic_blocks(decoder, &table);
    else
        g_array_append_val(frame_tables, table);
    return true;
}

bool decoder_read_tables(struct decoder *decoder, GError **error)
{
    g_autoptr(GArray) frame_tables = g_array_new(false, false, sizeof(struct table));
    for (guint i = 0; i < decoder->places->len; i++) {
        const struct block_place *place = &g_array_index(decoder->places, struct block_place, i);
        if (place->type < ARCPROF_BLOCK_ARCS)
            continue;
        if (place->type == ARCPROF_BLOCK_HISTOGRAM
                ? !read_histogram(decoder, place, error)
                : !read_table(decoder, place, frame_tables, error))
            return false;
    }
    read_frame_trees(decoder, frame_tables);
    return true;
}
