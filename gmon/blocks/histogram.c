/* Samples without stacks. Firmware records them in BINS blocks, and the analyzer writes HISTOGRAM
 * blocks. Both are read into the profile's histograms. */
#include "gmon/model/histogram.h"
#include "gmon/base/compare.h"
#include "gmon/blocks/block_types.h"
#include "gmon/blocks/decoder.h"
#include "gmon/blocks/encoder.h"
#include "gmon/blocks/merger.h"

static const struct gmon_field histogram_fields[] = {
    GMON_INTEGER_FIELD(struct arcprof_histogram_block, low),
    GMON_INTEGER_FIELD(struct arcprof_histogram_block, high),
    GMON_INTEGER_FIELD(struct arcprof_histogram_block, bin_count),
    GMON_INTEGER_FIELD(struct arcprof_histogram_block, numerator),
    GMON_INTEGER_FIELD(struct arcprof_histogram_block, denominator),
    GMON_INTEGER_FIELD(struct arcprof_histogram_block, granule),
    GMON_INTEGER_FIELD(struct arcprof_histogram_block, rate),
    GMON_TEXT_FIELD(struct arcprof_histogram_block, unit),
    GMON_TEXT_FIELD(struct arcprof_histogram_block, abbreviation),
};

static const struct gmon_block_head histogram_head =
    GMON_BLOCK_HEAD(struct arcprof_histogram_block, histogram_fields);

static bool read_bins(struct gmon_decoder *decoder, const struct gmon_block *block, GError **error)
{
    struct gmon_table table;
    if (!gmon_table_open(&table, decoder, block, gmon_table_pair_size, error))
        return false;
    const struct arcprof_table_block *head = &table.head;
    if (head->shift > 63)
        return gmon_decoder_damaged(decoder, block, "bins have an impossible width", error);
    /* Firmware without a timer leaves the rate at 0. */
    struct gmon_histogram shape = gmon_histogram_unbounded(head->shift, MAX(head->owner, 1));
    struct gmon_histogram *histogram = gmon_catalog_histogram(decoder->catalog, &shape);
    for (size_t i = 0; i < table.count; i++) {
        struct gmon_bin bin = {gmon_table_field(&table, i, 0, head->address_size) >> head->shift,
                               gmon_table_field(&table, i, head->address_size, head->count_size)};
        bin.index = MIN(bin.index, shape.bin_count - 1);
        if (bin.count != 0 && head->owner == 0)
            return gmon_decoder_damaged(decoder, block, "samples have a rate of 0", error);
        if (bin.count != 0)
            g_array_append_val(histogram->bins, bin);
    }
    return true;
}

static bool read_histogram(struct gmon_decoder *decoder, const struct gmon_block *block,
                           GError **error)
{
    struct arcprof_histogram_block head;
    gmon_decoder_load(decoder, block, &head.block);
    if (head.low > head.high || !head.denominator || !head.granule || !head.rate)
        return gmon_decoder_damaged(decoder, block, "a histogram has an impossible shape", error);
    struct gmon_histogram shape = {
        .low = head.low,
        .high = head.high,
        .bin_count = head.bin_count,
        .numerator = head.numerator,
        .denominator = head.denominator,
        .granule = head.granule,
        .rate = head.rate,
        .abbreviation = head.abbreviation,
    };
    memcpy(shape.unit, head.unit, sizeof head.unit);
    struct gmon_histogram *histogram = gmon_catalog_histogram(decoder->catalog, &shape);
    size_t size;
    const uint8_t *pairs = gmon_decoder_body(decoder, block, &size);
    bool big_endian = decoder->cursor->big_endian;
    for (size_t at = 0; at + GMON_PAIR_SIZE <= size; at += GMON_PAIR_SIZE) {
        struct gmon_bin bin = {gmon_load_uint(pairs + at, 8, big_endian),
                               gmon_load_uint(pairs + at + 8, 8, big_endian)};
        if (bin.index >= shape.bin_count)
            return gmon_decoder_damaged(decoder, block, "a bin lies outside its histogram", error);
        if (bin.count != 0)
            g_array_append_val(histogram->bins, bin);
    }
    return true;
}

static void write_histogram(const struct gmon_encoder *encoder,
                            const struct gmon_histogram *histogram)
{
    guint i = 0;
    do {
        guint end = i + MIN(histogram->bins->len - i, GMON_MAX_ENTRIES);
        struct arcprof_histogram_block head = {
            .low = histogram->low,
            .high = histogram->high,
            .bin_count = histogram->bin_count,
            .numerator = histogram->numerator,
            .denominator = histogram->denominator,
            .granule = histogram->granule,
            .rate = histogram->rate,
            .abbreviation = histogram->abbreviation,
        };
        memcpy(head.unit, histogram->unit, strnlen(histogram->unit, sizeof head.unit));
        gmon_encode_head(encoder, &head.block, (size_t)(end - i) * GMON_PAIR_SIZE);
        for (; i < end; i++)
            gmon_encode_pair(encoder, GMON_BIN(histogram, i)->index, GMON_BIN(histogram, i)->count);
    } while (i < histogram->bins->len);
}

static void write_histograms(const struct gmon_encoder *encoder, const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->histograms->len; i++)
        write_histogram(encoder, GMON_HISTOGRAM(profile, i));
}

static inline bool is_same_bin(const void *histogram, uint32_t row, const void *key)
{
    return GMON_BIN((const struct gmon_histogram *)histogram, row)->index ==
           ((const struct gmon_bin *)key)->index;
}

/* The bins of the sum keep the order in which they were first seen, until they are rounded. */
static void merge_histogram(struct gmon_merger *merger, const struct gmon_addend *addend,
                            const struct gmon_histogram *histogram)
{
    struct gmon_histogram *sum = gmon_catalog_histogram(&merger->catalog, histogram);
    g_array_set_size(merger->bins, merger->sum->histograms->len);
    struct gmon_totals *totals =
        &g_array_index(merger->bins, struct gmon_totals, sum - GMON_HISTOGRAM(merger->sum, 0));
    row_index_reserve(&totals->index, histogram->bins->len);
    for (guint i = 0; i < histogram->bins->len; i++) {
        const struct gmon_bin *bin = GMON_BIN(histogram, i);
        uint32_t row = row_index_find_or_add(&totals->index, row_hash(bin->index, 0), is_same_bin,
                                             sum, bin, sum->bins->len);
        if (row == sum->bins->len)
            g_array_append_vals(sum->bins, bin, 1);
        gmon_totals_add(totals, row, addend, bin->count);
    }
}

static void merge_histograms(struct gmon_merger *merger, struct gmon_addend *addend)
{
    for (guint i = 0; i < addend->profile->histograms->len; i++) {
        addend->has_addresses[GMON_EXECUTABLE] = true;
        merge_histogram(merger, addend, GMON_HISTOGRAM(addend->profile, i));
    }
}

struct bin_total {
    uint64_t index;
    const gmon_wide *total;
};

static int compare_bin_totals(const void *left, const void *right)
{
    const struct bin_total *a = left, *b = right;
    return COMPARE(a->index, b->index);
}

/* Sorts the bins, gives each its count, and drops those that round to 0. */
static void round_bins(struct gmon_scaler *scaler, struct gmon_histogram *histogram,
                       const gmon_wide *totals)
{
    guint count = histogram->bins->len, kept = 0;
    g_autofree struct bin_total *sorted = g_new(struct bin_total, count + 1);
    for (guint i = 0; i < count; i++)
        sorted[i] = (struct bin_total){GMON_BIN(histogram, i)->index, &totals[i]};
    qsort(sorted, count, sizeof *sorted, compare_bin_totals);
    gmon_wide carry = {0};
    for (guint i = 0; i < count; i++) {
        struct gmon_bin bin = {sorted[i].index,
                               gmon_round_samples(scaler, *sorted[i].total, &carry)};
        if (bin.count != 0)
            *GMON_BIN(histogram, kept++) = bin;
    }
    g_array_set_size(histogram->bins, kept);
}

static void round_histograms(struct gmon_merger *merger)
{
    for (guint i = 0; i < merger->sum->histograms->len; i++)
        round_bins(&merger->others, GMON_HISTOGRAM(merger->sum, i),
                   g_array_index(merger->bins, struct gmon_totals, i).values);
}

const struct gmon_block_type gmon_bins_type = {
    .type = ARCPROF_BLOCK_BINS,
    .head = &gmon_table_head,
    .read = read_bins,
};

const struct gmon_block_type gmon_histogram_type = {
    .type = ARCPROF_BLOCK_HISTOGRAM,
    .head = &histogram_head,
    .read = read_histogram,
    .write = write_histograms,
    .merge = merge_histograms,
    .finish_merging = round_histograms,
};
