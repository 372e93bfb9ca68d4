#include "analyzer/graph/phases/self_times.h"

/* The sums keep gprof's order, so that a share on the edge of rounding prints the same. It adds
 * whole bins, and then takes off the parts that are filtered out. */
static void add_stackless(struct self_times *times, const struct profile_tables *tables,
                          const struct filters *filters)
{
    double total = 0;
    for (uint32_t i = 0; i < tables->sample_count; i++) {
        const struct sample *sample = &tables->samples[i];
        if (sample->frame != GMON_NONE)
            continue;
        total += sample->whole_value;
        if (filter_passes(filters, FILTER_FLAT, sample->function))
            times->stackless[sample->function] += sample->value;
        else
            total -= sample->value;
    }
    times->stackless_total = MAX(total, 0);
}

struct self_times self_times_new(const struct profile_tables *tables, const struct filters *filters)
{
    size_t count = (size_t)tables->listed_count + 1;
    struct self_times times = {.stackless = g_new0(double, count)};
    add_stackless(&times, tables, filters);
    times.all = g_memdup2(times.stackless, count * sizeof(double));
    times.total = times.stackless_total;
    for (uint32_t i = 0; i < tables->sample_count; i++) {
        const struct sample *sample = &tables->samples[i];
        if (sample->frame != GMON_NONE && filter_passes(filters, FILTER_FLAT, sample->function)) {
            times.all[sample->function] += sample->value;
            times.total += sample->value;
        }
    }
    return times;
}

void self_times_clear(struct self_times *times)
{
    g_clear_pointer(&times->all, g_free);
    g_clear_pointer(&times->stackless, g_free);
}
