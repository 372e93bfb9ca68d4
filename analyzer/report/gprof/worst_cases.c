/* The table of the regions that firmware timed. It follows the flat profile. */
#include "analyzer/report/encoding/escape.h"
#include "analyzer/report/gprof/tables.h"
#include "gmon/model/timing.h"

#include <inttypes.h>
#include <math.h>

/* Times are in microseconds, with no digit finer than a cycle. */
static void print_row(const struct printer *printer, const struct gmon_timing *timing)
{
    struct gmon_timing_figures figures = gmon_timing_figures(timing);
    int decimals = 0;
    double steps = 1; /* in a microsecond */
    for (; timing->hz >= 1e7 * steps; decimals++)
        steps *= 10;
    /* The bounds are rounded outward. The slack keeps an exact one from moving by a step. */
    double slack = 1e-6, low = floor(1e6 * steps * figures.percentile_low + slack) / steps;
    double high = ceil(1e6 * steps * figures.percentile_high - slack) / steps;
    high = MIN(high, 1e6 * figures.longest); /* which is rounded to the nearest */
    g_autofree char *percentile =
        figures.percentile_low == figures.percentile_high
            ? g_strdup_printf("%.*f", decimals, 1e6 * figures.percentile_low)
            : g_strdup_printf("%.*f-%.*f", decimals, low, decimals, high);
    text_printf(printer->out, "%10" PRIu64 " %11.*f %19s %11.*f  ", timing->count, decimals,
                1e6 * figures.mean, percentile, decimals, 1e6 * figures.longest);
    text_escaped(printer->out, timing->name);
    text_char(printer->out, '\n');
}

void print_worst_cases(const struct printer *printer)
{
    g_autoptr(GPtrArray) timings = gmon_timings_by_longest(printer->graph->profile->source);
    text_string(printer->out, "Worst cases, in microseconds:\n\n"
                              "     count        mean     99th percentile     maximum  region\n");
    for (guint i = 0; i < timings->len; i++)
        print_row(printer, timings->pdata[i]);
}

void explain_worst_cases(const struct printer *printer)
{
    text_string(printer->out,
                "\nA cycle counter timed each run of these regions, with whatever preempted it.\n"
                "The 99th percentile is the time that 99% of the runs kept to. It lies within\n"
                "the range shown. Filters and selections do not apply to this table.\n");
}
