#include "analyzer/resolve/metric.h"

#include "gmon/model/histogram.h"

#include <string.h>

#define DEFAULT_RATE 100
#define TIME_UNIT "seconds"

static struct metric new_metric(const char *name, const char *unit, char abbreviation,
                                uint32_t rate)
{
    bool is_time = strcmp(unit, TIME_UNIT) == 0;
    return (struct metric){.name = name,
                           .unit = unit,
                           .period = 1.0 / rate,
                           .rate = rate,
                           .abbreviation = abbreviation,
                           .is_time = is_time,
                           .has_cpu_time = is_time};
}

static struct metric metric_of_thread(const struct gmon_thread *thread)
{
    return new_metric(METRIC_CPU, TIME_UNIT, 's', thread->rate);
}

static struct metric metric_of_histogram(const struct gmon_histogram *histogram)
{
    const char *name = strcmp(histogram->unit, TIME_UNIT) == 0 ? METRIC_CPU : histogram->unit;
    return new_metric(name, histogram->unit, histogram->abbreviation, histogram->rate);
}

/* Finds the first source of samples, among threads and then histograms, whose metric is called
 * `name`. Any will do if `name` is NULL. */
static bool find_metric(struct metric *metric, const struct gmon_profile *profile, const char *name)
{
    guint threads = profile->threads->len;
    for (guint i = 0; i < threads + profile->histograms->len; i++) {
        *metric = i < threads ? metric_of_thread(GMON_THREAD(profile, i))
                              : metric_of_histogram(GMON_HISTOGRAM(profile, i - threads));
        if (!name || strcmp(metric->name, name) == 0)
            return true;
    }
    return false;
}

static bool choose_with_waits(struct metric *metric, const struct gmon_profile *profile,
                              bool has_cpu_time, GError **error)
{
    if (gmon_profile_is_firmware(profile))
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "the profile has only CPU time, since firmware does not measure waiting");
    if (!profile_has_waits(profile) || !find_metric(metric, profile, METRIC_CPU))
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "the profile has only CPU time; to measure waiting too, run the program "
                         "under 'arcprof record', or attach with 'arcprof record -p PID'");
    metric->name = has_cpu_time ? METRIC_WALL : METRIC_WAIT;
    metric->has_cpu_time = has_cpu_time;
    metric->has_waits = true;
    return true;
}

bool metric_choose(struct metric *metric, const struct gmon_profile *profile, const char *name,
                   GError **error)
{
    if (g_strcmp0(name, METRIC_WALL) == 0 || g_strcmp0(name, METRIC_WAIT) == 0)
        return choose_with_waits(metric, profile, strcmp(name, METRIC_WALL) == 0, error);
    if (name)
        return find_metric(metric, profile, name) ||
               gmon_fail(error, GMON_ERROR_INPUT, "the profile has no samples of '%s'", name);
    if (!find_metric(metric, profile, NULL))
        *metric = new_metric(METRIC_CPU, TIME_UNIT, 's', DEFAULT_RATE);
    for (guint i = 0; i < profile->histograms->len; i++)
        if (strcmp(GMON_HISTOGRAM(profile, i)->unit, metric->unit) != 0)
            return gmon_fail(error, GMON_ERROR_INPUT,
                             "the profile counts both '%s' and '%s', which do not add up",
                             metric->unit, GMON_HISTOGRAM(profile, i)->unit);
    return true;
}

static bool is_chosen(const struct sample_iterator *iterator, struct metric metric)
{
    return metric.is_time ? iterator->metric->has_cpu_time
                          : strcmp(metric.name, iterator->metric->name) == 0;
}

static bool next_bin(struct sample_iterator *iterator, struct raw_sample *sample)
{
    for (; iterator->histogram < iterator->profile->histograms->len; iterator->histogram++) {
        const struct gmon_histogram *histogram =
            GMON_HISTOGRAM(iterator->profile, iterator->histogram);
        if (iterator->bin == histogram->bins->len ||
            (iterator->bin == 0 && !is_chosen(iterator, metric_of_histogram(histogram)))) {
            iterator->bin = 0;
            continue;
        }
        const struct gmon_bin *bin = GMON_BIN(histogram, iterator->bin++);
        *sample = (struct raw_sample){.module = GMON_EXECUTABLE,
                                      .thread = GMON_NONE,
                                      .frame = GMON_NONE,
                                      .start = gmon_histogram_edge(histogram, bin->index),
                                      .end = gmon_histogram_edge(histogram, bin->index + 1),
                                      .count = bin->count,
                                      .rate = histogram->rate,
                                      .histogram = histogram};
        return true;
    }
    return false;
}

static bool next_stack(struct sample_iterator *iterator, struct raw_sample *sample)
{
    while (iterator->frame < iterator->profile->frames->len) {
        const struct gmon_frame *frame = GMON_FRAME(iterator->profile, iterator->frame++);
        const struct gmon_thread *thread = GMON_THREAD(iterator->profile, frame->thread);
        const struct metric *metric = iterator->metric;
        if (frame->weight == 0 ||
            !(gmon_frame_is_wait(frame) ? metric->has_waits : metric->has_cpu_time))
            continue;
        *sample = (struct raw_sample){.module = frame->module,
                                      .thread = frame->thread,
                                      .frame = iterator->frame - 1,
                                      .start = frame->address,
                                      .count = frame->weight,
                                      .rate = thread->rate};
        return true;
    }
    return false;
}

bool sample_iterator_next(struct sample_iterator *iterator, struct raw_sample *sample)
{
    if (!next_bin(iterator, sample) && !next_stack(iterator, sample))
        return false;
    /* A stack has one address, and so has a bin in a histogram with more bins than bytes. */
    sample->start = MIN(sample->start, UINT64_MAX - 1);
    sample->end = MAX(sample->end, sample->start + 1);
    sample->value = (double)sample->count * ((double)iterator->metric->rate / sample->rate);
    return true;
}
