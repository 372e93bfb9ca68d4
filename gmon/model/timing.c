#include "gmon/model/timing.h"

#include "gmon/base/compare.h"

#include <string.h>

void gmon_timing_add_to_bucket(struct gmon_timing *timing, uint32_t bucket, uint64_t count)
{
    GArray *bins = timing->bins;
    guint i = 0;
    while (i < bins->len && GMON_BIN(timing, i)->index < bucket)
        i++;
    if (i == bins->len || GMON_BIN(timing, i)->index != bucket)
        g_array_insert_vals(bins, i, &(struct gmon_bin){bucket, 0}, 1);
    GMON_BIN(timing, i)->count = gmon_saturating_add(GMON_BIN(timing, i)->count, count);
}

/* The fewest cycles in a bucket; this undoes arcprof_timing_bucket(). */
static uint64_t start_of(uint64_t bucket)
{
    return bucket < 8 ? bucket : (8 + bucket % 8) << (bucket / 8 - 1);
}

struct gmon_timing_figures gmon_timing_figures(const struct gmon_timing *timing)
{
    /* Unless a bucket that was kept holds the percentile, it is below all of those. */
    uint64_t low = 0, end = timing->floor ? start_of(timing->floor) : UINT64_MAX, longer = 0;
    for (guint i = timing->bins->len; i-- > 0 && GMON_BIN(timing, i)->index >= timing->floor;) {
        longer = gmon_saturating_add(longer, GMON_BIN(timing, i)->count);
        if (longer > timing->count / 100) {
            low = start_of(GMON_BIN(timing, i)->index);
            end = start_of(GMON_BIN(timing, i)->index + 1);
            break;
        }
    }
    uint64_t high = MIN(end - 1, timing->longest);
    low = timing->count < 100 ? high : MIN(low, high); /* with so few, it is the maximum */
    double hz = timing->hz;
    return (struct gmon_timing_figures){(double)timing->total / (double)timing->count / hz,
                                        (double)low / hz, (double)high / hz, timing->longest / hz};
}

static gint compare_longest(gconstpointer first, gconstpointer second)
{
    const struct gmon_timing *a = *(struct gmon_timing *const *)first;
    const struct gmon_timing *b = *(struct gmon_timing *const *)second;
    uint64_t time_a = (uint64_t)a->longest * b->hz, time_b = (uint64_t)b->longest * a->hz;
    int order = time_a != time_b ? COMPARE(time_b, time_a) : strcmp(a->name, b->name);
    return order ? order : COMPARE(a->hz, b->hz);
}

GPtrArray *gmon_timings_by_longest(const struct gmon_profile *profile)
{
    GPtrArray *timings = g_ptr_array_sized_new(profile->timings->len);
    for (guint i = 0; i < profile->timings->len; i++)
        g_ptr_array_add(timings, GMON_TIMING(profile, i));
    g_ptr_array_sort(timings, compare_longest);
    return timings;
}
