/* BASIC_BLOCKS blocks: how often each basic block of the executable ran. */
#include "gmon/blocks/block_types.h"
#include "gmon/blocks/decoder.h"
#include "gmon/blocks/encoder.h"
#include "gmon/blocks/merger.h"

static bool read_basic_blocks(struct gmon_decoder *decoder, const struct gmon_block *block,
                              GError **error)
{
    struct gmon_table table;
    if (!gmon_table_open(&table, decoder, block, gmon_table_pair_size, error))
        return false;
    size_t word = table.head.address_size;
    for (size_t i = 0; i < table.count; i++) {
        struct gmon_basic_block entry = {gmon_table_field(&table, i, 0, word),
                                         gmon_table_field(&table, i, word, table.head.count_size)};
        g_array_append_val(decoder->profile->basic_blocks, entry);
    }
    return true;
}

static void write_basic_blocks(const struct gmon_encoder *encoder,
                               const struct gmon_profile *profile)
{
    guint count = profile->basic_blocks->len;
    for (guint i = 0; i < count; i++) {
        if (i % GMON_MAX_ENTRIES == 0)
            gmon_encode_table_head(encoder, GMON_PAIR_SIZE, MIN(count - i, GMON_MAX_ENTRIES), 0, 0);
        const struct gmon_basic_block *entry = GMON_BASIC_BLOCK(profile, i);
        gmon_encode_pair(encoder, entry->address, entry->count);
    }
}

static inline bool is_same_basic_block(const void *sum, uint32_t row, const void *key)
{
    return GMON_BASIC_BLOCK((const struct gmon_profile *)sum, row)->address ==
           ((const struct gmon_basic_block *)key)->address;
}

static void merge_basic_blocks(struct gmon_merger *merger, struct gmon_addend *addend)
{
    GArray *rows = merger->sum->basic_blocks;
    for (guint i = 0; i < addend->profile->basic_blocks->len; i++) {
        const struct gmon_basic_block *entry = GMON_BASIC_BLOCK(addend->profile, i);
        uint32_t row =
            row_index_find_or_add(&merger->basic_blocks.index, row_hash(entry->address, 0),
                                  is_same_basic_block, merger->sum, entry, rows->len);
        if (row == rows->len)
            g_array_append_vals(rows, entry, 1);
        gmon_totals_add(&merger->basic_blocks, row, addend, entry->count);
        addend->has_addresses[GMON_EXECUTABLE] = true;
    }
}

static void round_basic_blocks(struct gmon_merger *merger)
{
    for (guint i = 0; i < merger->sum->basic_blocks->len; i++)
        GMON_BASIC_BLOCK(merger->sum, i)->count =
            gmon_round_total(&merger->calls, merger->basic_blocks.values[i]);
}

const struct gmon_block_type gmon_basic_blocks_type = {
    .type = ARCPROF_BLOCK_BASIC_BLOCKS,
    .head = &gmon_table_head,
    .read = read_basic_blocks,
    .write = write_basic_blocks,
    .merge = merge_basic_blocks,
    .finish_merging = round_basic_blocks,
};
