#include "analyzer/record/stolen_time.h"

#include <glib.h>

/* The first line of /proc/stat has these fields, as proc(5) lists them. */
enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, INTERRUPTS, SOFT_INTERRUPTS, STEAL };

/* For the same work, one CPU may lose this many times as much as the mean of all. */
enum { LARGEST_IMBALANCE = 2 };

struct machine_ticks machine_ticks_parse(const char *stat)
{
    struct machine_ticks ticks = {0};
    if (!g_str_has_prefix(stat, "cpu "))
        return ticks;
    const char *next = stat + sizeof "cpu";
    for (int field = USER; field <= STEAL; field++) {
        char *end;
        uint64_t count = g_ascii_strtoull(next, &end, 10);
        ticks.busy += field == IDLE || field == IO_WAIT ? 0 : count;
        ticks.stolen += field == STEAL ? count : 0;
        next = end;
    }
    return ticks;
}

struct machine_ticks machine_ticks_now(void)
{
    g_autofree char *stat = NULL;
    return machine_ticks_parse(g_file_get_contents("/proc/stat", &stat, NULL, NULL) ? stat : "");
}

double machine_stolen_share(struct machine_ticks before, struct machine_ticks after)
{
    if (after.busy <= before.busy || after.stolen <= before.stolen)
        return 0;
    return MIN((double)(after.stolen - before.stolen) / (double)(after.busy - before.busy), 1);
}

double unstolen_part(double sampled_ns, double used_ns, double share)
{
    if (sampled_ns <= used_ns || sampled_ns <= 0)
        return 1;
    double least = (1 - share) / (1 - share + LARGEST_IMBALANCE * share);
    return MAX(used_ns / sampled_ns, least);
}
