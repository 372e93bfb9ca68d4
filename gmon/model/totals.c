#include "gmon/model/totals.h"

#include "gmon/model/histogram.h"
#include "gmon/model/order.h"

#include <inttypes.h>

static uint64_t settle(struct gmon_scaler *scaler, gmon_wide total)
{
    return (uint64_t)gmon_scale(scaler, total, UINT64_MAX);
}

static void settle_calls(struct gmon_profile *sum, const gmon_wide *totals,
                         struct gmon_scaler *scaler)
{
    for (guint i = 0; i < sum->arcs->len; i++)
        GMON_ARC(sum, i)->count = settle(scaler, totals[GMON_ARC(sum, i)->count]);
    for (guint i = 0; i < sum->basic_blocks->len; i++) {
        uint64_t *count = &GMON_BASIC_BLOCK(sum, i)->count;
        *count = settle(scaler, totals[*count]);
    }
}

/* Most addresses have a sample or two, so rounding each alone would make a scaled run far too long
 * or too short. What one loses or gains is passed on to its neighbour instead. */
static uint64_t settle_samples(struct gmon_scaler *scaler, gmon_wide total, gmon_wide *carry)
{
    if (total == 0)
        return 0;
    total = gmon_wide_add(total, *carry);
    uint64_t count = settle(scaler, total);
    *carry = count == UINT64_MAX ? 0 : total - (gmon_wide)count * scaler->factor.denominator;
    return count;
}

static void settle_frames(struct gmon_profile *sum, const gmon_wide *totals,
                          struct gmon_scaler *scaler)
{
    g_autofree gmon_wide *carries = g_new0(gmon_wide, sum->threads->len);
    for (guint i = 0; i < sum->frames->len; i++) {
        struct gmon_frame *frame = GMON_FRAME(sum, i);
        frame->weight = settle_samples(scaler, totals[frame->weight], &carries[frame->thread]);
    }
    for (guint i = 0; i < sum->threads->len; i++)
        GMON_THREAD(sum, i)->cpu_ns = settle(scaler, totals[GMON_THREAD(sum, i)->cpu_ns]);
}

static void settle_bins(struct gmon_histogram *histogram, const gmon_wide *totals,
                        struct gmon_scaler *scaler)
{
    gmon_histogram_settle(histogram);
    gmon_wide carry = 0;
    guint kept = 0;
    for (guint i = 0; i < histogram->bins->len; i++) {
        struct gmon_bin bin = *GMON_BIN(histogram, i);
        bin.count = settle_samples(scaler, totals[bin.count], &carry);
        if (bin.count)
            *GMON_BIN(histogram, kept++) = bin;
    }
    g_array_set_size(histogram->bins, kept);
}

void gmon_settle_totals(struct gmon_profile *sum, const gmon_wide *totals, uint64_t denominator,
                        GPtrArray *notices)
{
    struct gmon_scaler scaler = {.factor = {1, denominator}};
    if (denominator > 1)
        gmon_sort_frames(sum);
    settle_calls(sum, totals, &scaler);
    if (scaler.vanished)
        gmon_notice(notices, "%" PRIu64 " call or block counts were rounded to 0", scaler.vanished);
    settle_frames(sum, totals, &scaler);
    for (guint i = 0; i < sum->histograms->len; i++)
        settle_bins(GMON_HISTOGRAM(sum, i), totals, &scaler);
    sum->run.lost_calls = settle(&scaler, totals[GMON_TOTAL_LOST_CALLS]);
    sum->run.lost_samples = settle(&scaler, totals[GMON_TOTAL_LOST_SAMPLES]);
    sum->run.elapsed_ns = settle(&scaler, totals[GMON_TOTAL_ELAPSED_NS]);
    sum->run.bin_variance = settle(&scaler, totals[GMON_TOTAL_BIN_VARIANCE]);
    if (scaler.saturated)
        gmon_notice(notices, "%" PRIu64 " of the sums saturated: counts stop at 2^64 - 1",
                    scaler.saturated);
}
