#include "gmon/write/save_samples.h"

#include "gmon/model/histogram.h"
#include "gmon/model/order.h"

#include <math.h>

/* Past this many bytes of repeated records, a trimmed histogram serves better. */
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

/* The highest rate and the widest bin of any source: nothing is made to look finer than it is. */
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

/* `owed` carries what rounding left over from one sample to the next, so the total is kept. */
static void add_sample(struct gmon_standard_samples *samples, uint64_t address, uint64_t count,
                       uint32_t rate, double *owed)
{
    uint64_t whole = count / rate, part = count % rate * samples->rate;
    *owed += (double)(part % rate) / rate;
    bool round_up = *owed >= 0.5;
    *owed -= round_up;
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

static void convert(struct gmon_standard_samples *samples)
{
    const struct gmon_profile *profile = samples->profile;
    samples->converted = g_array_new(false, false, sizeof(struct arcprof_sample));
    double owed = 0;
    for (guint i = 0; i < profile->frames->len; i++) {
        const struct gmon_frame *frame = GMON_FRAME(profile, i);
        if (frame->module == GMON_EXECUTABLE && frame->weight > 0)
            add_sample(samples, frame->address, frame->weight,
                       GMON_THREAD(profile, frame->thread)->rate, &owed);
    }
    for (guint i = 0; i < profile->histograms->len; i++) {
        const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, i);
        for (guint j = 0; j < histogram->bins->len; j++) {
            const struct gmon_bin *bin = GMON_BIN(histogram, j);
            add_sample(samples, gmon_histogram_middle(histogram, bin->index), bin->count,
                       histogram->rate, &owed);
        }
    }
    g_array_sort(samples->converted, compare_samples);
    for (uint64_t i = 0, bin = 0, count = 0; i < samples->converted->len; i++) {
        struct arcprof_sample sample = g_array_index(samples->converted, struct arcprof_sample, i);
        count =
            gmon_saturating_add(sample.address >> samples->shift == bin ? count : 0, sample.count);
        bin = sample.address >> samples->shift;
        samples->largest_bin = MAX(samples->largest_bin, count);
    }
}

struct gmon_standard_samples gmon_standard_samples_plan(const struct gmon_profile *profile)
{
    struct gmon_standard_samples samples = {.profile = profile};
    if (profile->frames->len == 0 && can_go_unchanged(profile)) {
        for (guint i = 0; i < profile->histograms->len; i++)
            samples.largest_bin = MAX(samples.largest_bin, largest_bin(GMON_HISTOGRAM(profile, i)));
    } else {
        choose_scale(&samples);
        convert(&samples);
    }
    return samples;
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
    arcprof_write_samples(writer, (const struct arcprof_sample *)(void *)samples->converted->data,
                          samples->converted->len, samples->shift, samples->rate,
                          profile->histograms->len ? unit_field(GMON_HISTOGRAM(profile, 0), unit)
                                                   : NULL);
}
