#include "gmon/model/histogram.h"

#include "gmon/base/compare.h"
#include "gmon/base/fraction.h"

enum { PROFIL_UNITY = 65536 };

/* glibc keeps one bin for 4 bytes of code and rounds their number up to a multiple of 4. */
static bool has_glibc_shape(uint64_t low, uint64_t range, uint64_t bin_count)
{
    return low % 4 == 0 && range % 4 == 0 && range % 16 != 0 && range > 16 &&
           bin_count == (range / 16 + 1) * 4;
}

struct gmon_histogram gmon_histogram_shape(uint64_t low, uint64_t high, uint64_t bin_count,
                                           uint32_t rate)
{
    struct gmon_histogram shape = {.low = low,
                                   .high = high,
                                   .bin_count = bin_count,
                                   .rate = rate,
                                   .unit = "seconds",
                                   .abbreviation = 's'};
    uint64_t range = high - low;
    if (has_glibc_shape(low, range, bin_count)) {
        /* Single precision gives the scale that glibc is seen to pass to profil(). */
        shape.granule = 2;
        shape.numerator = PROFIL_UNITY;
        shape.denominator = (uint64_t)((float)(2 * bin_count) / (float)range * (float)PROFIL_UNITY);
        return shape;
    }
    uint64_t parts = MAX(bin_count, 1);
    uint64_t common = gmon_greatest_common_divisor(range, parts);
    shape.granule = 1;
    shape.numerator = range / common;
    shape.denominator = parts / common;
    return shape;
}

struct gmon_histogram gmon_histogram_unbounded(unsigned shift, uint32_t rate)
{
    uint64_t bin_count = UINT64_MAX >> shift;
    return gmon_histogram_shape(0, bin_count << shift, bin_count, rate);
}

uint64_t gmon_histogram_edge(const struct gmon_histogram *histogram, uint64_t index)
{
    uint64_t numerator = histogram->numerator, denominator = histogram->denominator;
    uint64_t granules = gmon_saturating_multiply(index, numerator / denominator);
    uint64_t fraction = gmon_saturating_multiply(index, numerator % denominator);
    if (fraction != 0)
        granules = gmon_saturating_add(granules, (fraction - 1) / denominator + 1);
    return gmon_saturating_add(histogram->low,
                               gmon_saturating_multiply(granules, histogram->granule));
}

uint64_t gmon_histogram_middle(const struct gmon_histogram *histogram, uint64_t index)
{
    uint64_t start = gmon_histogram_edge(histogram, index);
    return start + (gmon_histogram_edge(histogram, index + 1) - start) / 2;
}

bool gmon_histogram_same_shape(const struct gmon_histogram *a, const struct gmon_histogram *b)
{
    return a->low == b->low && a->high == b->high && a->bin_count == b->bin_count &&
           a->numerator == b->numerator && a->denominator == b->denominator &&
           a->granule == b->granule && a->rate == b->rate && a->abbreviation == b->abbreviation &&
           strcmp(a->unit, b->unit) == 0;
}

struct gmon_histogram *gmon_histogram_append(struct gmon_profile *profile,
                                             const struct gmon_histogram *shape)
{
    struct gmon_histogram histogram = *shape;
    histogram.bins = g_array_new(false, false, sizeof(struct gmon_bin));
    g_array_append_val(profile->histograms, histogram);
    return GMON_HISTOGRAM(profile, profile->histograms->len - 1);
}

/* Joins neighbours that are the same bin. */
static void join_equal_bins(struct gmon_histogram *histogram)
{
    struct gmon_bin *bins = (struct gmon_bin *)(void *)histogram->bins->data;
    guint kept = 0;
    for (guint i = 0; i < histogram->bins->len; i++) {
        if (kept > 0 && bins[kept - 1].index == bins[i].index) {
            bins[kept - 1].count = gmon_saturating_add(bins[kept - 1].count, bins[i].count);
        } else {
            bins[kept++] = bins[i];
        }
    }
    g_array_set_size(histogram->bins, kept);
}

static int compare_bins(const void *left, const void *right)
{
    const struct gmon_bin *a = left, *b = right;
    return COMPARE(a->index, b->index);
}

void gmon_histogram_sort_bins(struct gmon_histogram *histogram)
{
    for (guint i = 1; i < histogram->bins->len; i++) {
        if (GMON_BIN(histogram, i - 1)->index >= GMON_BIN(histogram, i)->index) {
            g_array_sort(histogram->bins, compare_bins);
            join_equal_bins(histogram);
            return;
        }
    }
}

bool gmon_histogram_read(struct gmon_histogram *histogram, struct gmon_cursor *cursor,
                         size_t bin_size, GError **error)
{
    const uint8_t *bytes = cursor->data + cursor->pos;
    size_t present = MIN(histogram->bin_count, gmon_cursor_left(cursor) / bin_size);
    size_t per_word = 8 / bin_size;
    for (size_t i = 0; i < present; i++) {
        /* Nearly all bins are empty. */
        while (present - i > per_word && gmon_load_uint(bytes + i * bin_size, 8, false) == 0)
            i += per_word;
        struct gmon_bin bin = {i,
                               gmon_load_uint(bytes + i * bin_size, bin_size, cursor->big_endian)};
        if (bin.count != 0)
            g_array_append_val(histogram->bins, bin);
    }
    return gmon_cursor_take(cursor, histogram->bin_count, bin_size, "the histogram", error) != NULL;
}
