/* TIMING blocks: how long each run of a region of firmware took. */
#include "gmon/model/timing.h"

#include "gmon/blocks/block_types.h"
#include "gmon/blocks/decoder.h"
#include "gmon/blocks/encoder.h"
#include "gmon/blocks/merger.h"

#include <string.h>

enum { RESOLVED_ENTRY_SIZE = 8, BUCKET_MASK = (1 << ARCPROF_TIMING_BUCKET_BITS) - 1 };

static const struct gmon_field timing_fields[] = {
    GMON_TEXT_FIELD(struct arcprof_timing_block, name),
    GMON_INTEGER_FIELD(struct arcprof_timing_block, hz),
    GMON_INTEGER_FIELD(struct arcprof_timing_block, key),
    GMON_INTEGER_FIELD(struct arcprof_timing_block, count),
    GMON_INTEGER_FIELD(struct arcprof_timing_block, total),
    GMON_INTEGER_FIELD(struct arcprof_timing_block, longest),
    GMON_INTEGER_FIELD(struct arcprof_timing_block, floor),
};

static const struct gmon_block_head timing_head =
    GMON_BLOCK_HEAD(struct arcprof_timing_block, timing_fields);

static struct gmon_timing *add_timing(struct gmon_profile *profile, struct gmon_timing timing)
{
    timing.bins = g_array_new(false, false, sizeof(struct gmon_bin));
    g_array_append_val(profile->timings, timing);
    return GMON_TIMING(profile, profile->timings->len - 1);
}

static bool read_timing(struct gmon_decoder *decoder, const struct gmon_block *block,
                        GError **error)
{
    struct arcprof_timing_block head;
    gmon_decoder_load(decoder, block, &head.block);
    if (head.count == 0)
        return true;
    if (head.hz == 0)
        return gmon_decoder_damaged(decoder, block, "a cycle counter has a rate of 0", error);
    struct gmon_timing *timing =
        add_timing(decoder->profile, (struct gmon_timing){.hz = head.hz,
                                                          .count = head.count,
                                                          .total = head.total,
                                                          .longest = head.longest,
                                                          .floor = MIN(head.floor, BUCKET_MASK)});
    memcpy(timing->name, head.name, strnlen(head.name, sizeof head.name));
    size_t size, entry_size = head.block.flags & ARCPROF_RESOLVED ? RESOLVED_ENTRY_SIZE : 4;
    const uint8_t *body = gmon_decoder_body(decoder, block, &size);
    for (size_t at = 0; at + entry_size <= size; at += entry_size) {
        uint64_t entry = gmon_load_uint(body + at, entry_size, decoder->cursor->big_endian);
        if (entry > BUCKET_MASK)
            gmon_timing_add_to_bucket(timing, entry & BUCKET_MASK,
                                      entry >> ARCPROF_TIMING_BUCKET_BITS);
    }
    return true;
}

static void write_timings(const struct gmon_encoder *encoder, const struct gmon_profile *profile)
{
    g_autoptr(GPtrArray) timings = gmon_timings_by_longest(profile);
    for (guint i = 0; i < timings->len; i++) {
        const struct gmon_timing *timing = timings->pdata[i];
        struct arcprof_timing_block head = {.hz = timing->hz,
                                            .count = timing->count,
                                            .total = timing->total,
                                            .longest = timing->longest,
                                            .floor = timing->floor};
        memcpy(head.name, timing->name, sizeof head.name);
        gmon_encode_head(encoder, &head.block, (size_t)timing->bins->len * RESOLVED_ENTRY_SIZE);
        for (guint b = 0; b < timing->bins->len; b++) {
            const struct gmon_bin *bin = GMON_BIN(timing, b);
            uint64_t count = MIN(bin->count, UINT64_MAX >> ARCPROF_TIMING_BUCKET_BITS);
            arcprof_stream_uint(encoder->writer, count << ARCPROF_TIMING_BUCKET_BITS | bin->index,
                                RESOLVED_ENTRY_SIZE);
        }
    }
}

static inline bool is_same_timing(const void *sum, uint32_t row, const void *key)
{
    const struct gmon_timing *a = GMON_TIMING((const struct gmon_profile *)sum, row), *b = key;
    return a->hz == b->hz && strcmp(a->name, b->name) == 0;
}

/* Weights do not apply, since scaling down would round the rare long runs away. */
static void merge_timings(struct gmon_merger *merger, struct gmon_addend *addend)
{
    struct gmon_profile *profile = merger->sum;
    for (guint i = 0; addend->weight > 0 && i < addend->profile->timings->len; i++) {
        const struct gmon_timing *timing = GMON_TIMING(addend->profile, i);
        uint32_t row =
            row_index_find_or_add(&merger->timings, row_hash(g_str_hash(timing->name), timing->hz),
                                  is_same_timing, profile, timing, profile->timings->len);
        if (row == profile->timings->len)
            memcpy(add_timing(profile, (struct gmon_timing){.hz = timing->hz})->name, timing->name,
                   sizeof timing->name);
        struct gmon_timing *sum = GMON_TIMING(profile, row);
        sum->count = gmon_saturating_add(sum->count, timing->count);
        sum->total = gmon_saturating_add(sum->total, timing->total);
        sum->longest = MAX(sum->longest, timing->longest);
        sum->floor = MAX(sum->floor, timing->floor);
        for (guint b = 0; b < timing->bins->len; b++)
            gmon_timing_add_to_bucket(sum, (uint32_t)GMON_BIN(timing, b)->index,
                                      GMON_BIN(timing, b)->count);
    }
}

const struct gmon_block_type gmon_timing_type = {
    .type = ARCPROF_BLOCK_TIMING,
    .head = &timing_head,
    .read = read_timing,
    .write = write_timings,
    .merge = merge_timings,
};
