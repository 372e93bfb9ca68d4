#include "gmon/write/save_samples.h"

#include "gmon/base/compare.h"
#include "gmon/model/histogram.h"

#include <inttypes.h>
#include <math.h>

/* If a histogram's repeated records would take more bytes than this, it is converted instead. */
#define MAX_UNCHANGED_SIZE (256.0 * 1024 * 1024)
#define GPROF_WIDTH_TOLERANCE 1e-6

static double width_of(const struct gmon_histogram *histogram)
{
    return (double)(histogram->high - histogram->low) / (double)MAX(histogram->bin_count, 1);
}

static uint64_t largest_bin(const struct gmon_histogram *histogram)
{
    uint64_t largest = 0;
    for (guint i = 0; i < histogram->bins->len; i++)
        largest = MAX(largest, GMON_BIN(histogram, i)->count);
    return largest;
}

/* Whether a record with its fields would be read back as the same histogram. */
static bool is_standard(const struct gmon_histogram *histogram, struct gmon_target target)
{
    struct gmon_histogram read_back = gmon_histogram_shape(histogram->low, histogram->high,
                                                           histogram->bin_count, histogram->rate);
    return histogram->bin_count <= UINT32_MAX &&
           (target.word_size == 8 || histogram->high <= UINT32_MAX) &&
           read_back.granule == histogram->granule && read_back.numerator == histogram->numerator &&
           read_back.denominator == histogram->denominator;
}

static int compare_ranges(const void *left, const void *right)
{
    const struct gmon_histogram *a = left, *b = right;
    return COMPARE(a->low, b->low);
}

static bool can_go_unchanged(const struct gmon_profile *profile)
{
    guint count = profile->histograms->len;
    if (count == 0)
        return !profile->run.recorded;
    g_autofree struct gmon_histogram *sorted =
        g_memdup2(profile->histograms->data, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_ranges);
    double size = 0;
    for (guint i = 0; i < count; i++) {
        if (!is_standard(&sorted[i], profile->target) || sorted[i].rate != sorted[0].rate ||
            fabs(width_of(&sorted[i]) - width_of(&sorted[0])) > GPROF_WIDTH_TOLERANCE ||
            (i > 0 && sorted[i].low < sorted[i - 1].high))
            return false;
        size += 2 * (double)sorted[i].bin_count * (1 + (double)(largest_bin(&sorted[i]) >> 16));
    }
    return size <= MAX_UNCHANGED_SIZE;
}

/* Takes the highest rate of any source, so that no sample is rounded away, and the widest bin, so
 * that no sample looks more exact than it is. */
static void choose_scale(struct gmon_standard_samples *samples)
{
    const struct gmon_profile *profile = samples->profile;
    samples->shift = 1;
    samples->rate = gmon_profile_highest_rate(profile, GMON_BSD_RATE);
    for (guint i = 0; i < profile->histograms->len; i++) {
        const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, i);
        uint64_t width = gmon_histogram_first_width(histogram);
        while (samples->shift < 30 && ((uint64_t)1 << samples->shift) < width)
            samples->shift++;
    }
}

/* Converts a count at `rate` to the rate of `samples`. `remainder` carries the rounding error from
 * one sample to the next, so that the total stays right. */
static void add_sample(struct gmon_standard_samples *samples, uint64_t address, uint64_t count,
                       uint32_t rate, double *remainder)
{
    uint64_t whole = count / rate, part = count % rate * samples->rate;
    *remainder += (double)(part % rate) / rate;
    bool round_up = *remainder >= 0.5;
    *remainder -= round_up;
    struct arcprof_sample sample = {address, gmon_saturating_multiply(whole, samples->rate)};
    sample.count = gmon_saturating_add(sample.count, part / rate + round_up);
    if (sample.count > 0 && (samples->profile->target.word_size == 8 || address <= UINT32_MAX))
        g_array_append_val(samples->converted, sample);
}

static int compare_samples(const void *left, const void *right)
{
    const struct arcprof_sample *a = left, *b = right;
    return COMPARE(a->address, b->address);
}

static const struct arcprof_sample *first_sample(const struct gmon_standard_samples *samples)
{
    return (const void *)samples->converted->data;
}

/* Fills `converted` and `largest_bin` for the chosen rate and width. */
static void convert(struct gmon_standard_samples *samples)
{
    const struct gmon_profile *profile = samples->profile;
    gmon_standard_samples_clear(samples);
    samples->converted = g_array_new(false, false, sizeof(struct arcprof_sample));
    double remainder = 0;
    for (guint i = 0; i < profile->frames->len; i++) {
        const struct gmon_frame *frame = GMON_FRAME(profile, i);
        if (frame->module == GMON_EXECUTABLE && frame->weight > 0)
            add_sample(samples, frame->address, frame->weight,
                       GMON_THREAD(profile, frame->thread)->rate, &remainder);
    }
    for (guint i = 0; i < profile->histograms->len; i++) {
        const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, i);
        for (guint j = 0; j < histogram->bins->len; j++) {
            const struct gmon_bin *bin = GMON_BIN(histogram, j);
            add_sample(samples, gmon_histogram_middle(histogram, bin->index), bin->count,
                       histogram->rate, &remainder);
        }
    }
    g_array_sort(samples->converted, compare_samples);
    samples->largest_bin =
        arcprof_largest_bin(first_sample(samples), samples->converted->len, samples->shift);
}

static bool fits_one_record(const struct gmon_standard_samples *samples)
{
    unsigned shift = samples->shift;
    return arcprof_choose_single_width(first_sample(samples), samples->converted->len, &shift);
}

static void force_one_record(struct gmon_standard_samples *samples, GPtrArray *notices)
{
    unsigned shift = samples->shift;
    uint32_t rate = samples->rate;
    while (arcprof_last_bin(first_sample(samples), samples->converted->len, samples->shift) >=
           ARCPROF_MAX_SINGLE_BINS)
        samples->shift++;
    convert(samples);
    while (samples->largest_bin > UINT16_MAX && samples->rate > 1) {
        samples->rate =
            (uint32_t)MAX((uint64_t)samples->rate * UINT16_MAX / samples->largest_bin, 1);
        convert(samples);
    }
    if (samples->shift > MAX(shift, GMON_MAX_BIN_SHIFT))
        gmon_notice(notices,
                    "the one histogram has bins of %" PRIu64 " bytes, so other tools will "
                    "blur small functions",
                    UINT64_C(1) << samples->shift);
    if (samples->rate < rate && samples->largest_bin <= UINT16_MAX)
        gmon_notice(notices,
                    "the one histogram has a rate of %" PRIu32 " in place of %" PRIu32
                    ", so that its counts fit",
                    samples->rate, rate);
}

struct gmon_standard_samples gmon_standard_samples_plan(const struct gmon_profile *profile,
                                                        enum gmon_histogram_policy policy,
                                                        GPtrArray *notices)
{
    struct gmon_standard_samples unchanged = {.profile = profile}, converted = unchanged;
    bool may_keep = profile->frames->len == 0 && can_go_unchanged(profile);
    for (guint i = 0; may_keep && i < profile->histograms->len; i++)
        unchanged.largest_bin = MAX(unchanged.largest_bin, largest_bin(GMON_HISTOGRAM(profile, i)));
    bool is_one_record = profile->histograms->len <= 1 && unchanged.largest_bin <= UINT16_MAX;
    if (may_keep && (is_one_record || policy == GMON_HISTOGRAMS_KEEP))
        return unchanged;

    choose_scale(&converted);
    convert(&converted);
    if (fits_one_record(&converted))
        return converted;
    if (policy == GMON_HISTOGRAMS_FORCE_ONE) {
        force_one_record(&converted, notices);
    } else if (may_keep) {
        gmon_standard_samples_clear(&converted);
        return unchanged;
    }
    return converted;
}

void gmon_standard_samples_clear(struct gmon_standard_samples *samples)
{
    g_clear_pointer(&samples->converted, g_array_unref);
}

static const char *unit_field(const struct gmon_histogram *histogram,
                              char field[GMON_UNIT_SIZE + 1])
{
    memcpy(field, histogram->unit, GMON_UNIT_SIZE);
    field[GMON_UNIT_SIZE] = histogram->abbreviation;
    return field;
}

static void write_unchanged(struct arcprof_writer *writer, const struct gmon_histogram *histogram)
{
    char unit[GMON_UNIT_SIZE + 1];
    struct arcprof_bin_layout layout = {.low = histogram->low,
                                        .high = histogram->high,
                                        .bin_count = (uint32_t)histogram->bin_count,
                                        .rate = histogram->rate,
                                        .unit = unit_field(histogram, unit)};
    g_autofree struct arcprof_sample *bins = g_new(struct arcprof_sample, histogram->bins->len);
    for (guint i = 0; i < histogram->bins->len; i++)
        bins[i] =
            (struct arcprof_sample){GMON_BIN(histogram, i)->index, GMON_BIN(histogram, i)->count};
    arcprof_write_histogram(writer, &layout, bins, histogram->bins->len);
}

void gmon_standard_samples_write(struct arcprof_writer *writer,
                                 const struct gmon_standard_samples *samples)
{
    const struct gmon_profile *profile = samples->profile;
    if (!samples->converted) {
        for (guint i = 0; i < profile->histograms->len; i++)
            write_unchanged(writer, GMON_HISTOGRAM(profile, i));
        return;
    }
    char unit[GMON_UNIT_SIZE + 1];
    arcprof_write_samples(
        writer, first_sample(samples), samples->converted->len, samples->shift, samples->rate,
        profile->histograms->len ? unit_field(GMON_HISTOGRAM(profile, 0), unit) : NULL);
}
