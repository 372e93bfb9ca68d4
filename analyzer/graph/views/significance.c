/* A score is a signed deviate of the standard normal distribution, and is positive for growth. */
#include "analyzer/graph/views/significance.h"

#include <glib.h>
#include <math.h>

/* How often, at most, identical builds may seem to differ in one direction: in any function, and in
 * the whole run. Together they make 1 in 100. */
#define FUNCTIONS_FALSE_ALARMS 0.0075
#define WHOLE_FALSE_ALARMS 0.0025

/* Once the whole has changed and one function accounts for it, the question is only who did it.
 * This is how often, at most, a run that changed evenly throughout may then be blamed on a
 * function. */
#define WRONG_CULPRITS 0.25

/* A score that is enough where a mistake only makes another test stricter. */
#define LIKELY_SCORE 2.0
/* The standard errors by which the whole of one run must differ from that of another. */
#define SINGLE_RUN_ERRORS 2.0
/* With fewer degrees of freedom the spread may show that a figure is noisier than a count of
 * samples, but not that it is steadier. */
#define ENOUGH_FREEDOM 4
/* The speed of the machine may explain a change by this factor, and no more. */
#define MOST_SPEED_FACTOR 3.0

/* A value for each run. If nothing changed, the values are in proportion to the runs' lengths. */
struct series {
    const uint32_t *counts;
    const double *period;
    const double *values, *lengths; /* without `lengths`, all runs are equally long */
};

static double length_of(const struct series *series, uint32_t run)
{
    return series->lengths ? series->lengths[run] : 1;
}

static uint32_t first_run(const uint32_t counts[SIDES], enum side side)
{
    return side == SIDE_OLD ? 0 : counts[SIDE_OLD];
}

static double sum_of(const uint32_t counts[SIDES], const double *values, enum side side)
{
    double sum = 0;
    for (uint32_t i = 0; i < counts[side]; i++)
        sum += values ? values[first_run(counts, side) + i] : 1;
    return sum;
}

static double both_sums(const uint32_t counts[SIDES], const double *values)
{
    return sum_of(counts, values, SIDE_OLD) + sum_of(counts, values, SIDE_NEW);
}

static double mean_of(const struct runs *runs, const double *values, enum side side)
{
    return sum_of(runs->counts, values, side) / runs->counts[side];
}

static uint32_t freedom_of(const struct runs *runs)
{
    return runs->counts[SIDE_OLD] + runs->counts[SIDE_NEW] - 2;
}

/* The signed root of the deviance of the two sides' sample counts, with a correction for
 * continuity. Unlike a difference over its standard error, it holds for a handful of samples. */
static double deviate_of(const struct series *series)
{
    double hits[SIDES], length[SIDES];
    for (enum side side = 0; side < SIDES; side++) {
        hits[side] = sum_of(series->counts, series->values, side) / series->period[side];
        length[side] = sum_of(series->counts, series->lengths, side) / series->period[side];
        if (!(length[side] > 0))
            return 0;
    }
    double rate = (hits[SIDE_OLD] + hits[SIDE_NEW]) / (length[SIDE_OLD] + length[SIDE_NEW]);
    double surplus = hits[SIDE_NEW] - rate * length[SIDE_NEW];
    if (fabs(surplus) <= 0.5)
        return 0;
    double deviance = 0;
    for (enum side side = 0; side < SIDES; side++) {
        double expected = rate * length[side];
        double difference = copysign(fabs(surplus) - 0.5, side == SIDE_NEW ? surplus : -surplus);
        deviance += 2 * ((expected + difference) * log1p(difference / expected) - difference);
    }
    return copysign(sqrt(MAX(deviance, 0)), surplus);
}

/* The variance between the runs of a side, in units of that of a count of samples. Sets `freedom`
 * to its degrees of freedom. */
static double dispersion_of(const struct series *series, double *freedom)
{
    double squares = 0;
    *freedom = 0;
    for (enum side side = 0; side < SIDES; side++) {
        double sum = sum_of(series->counts, series->values, side);
        double rate = sum > 0 ? sum / sum_of(series->counts, series->lengths, side) : 0;
        uint32_t first = first_run(series->counts, side);
        for (uint32_t i = first; i < first + series->counts[side]; i++) {
            double expected = rate * length_of(series, i), error = series->values[i] - expected;
            squares += expected > 0 ? error * error / (expected * series->period[side]) : 0;
        }
        *freedom += sum > 0 ? series->counts[side] - 1 : 0;
    }
    return *freedom > 0 ? squares / *freedom : 0;
}

/* `known` is the dispersion that sampling alone causes. Only what the runs show beyond it is an
 * estimate, so Satterthwaite's rule gives the degrees of freedom of Student's t. Wallace's
 * approximation then turns that into a score. An estimate below `least` is put down to luck. */
static double score_of(const struct series *series, double known, double least)
{
    double freedom, dispersion = dispersion_of(series, &freedom), deviate = deviate_of(series);
    dispersion = MAX(dispersion, least);
    if (dispersion <= known || freedom == 0)
        return deviate / sqrt(MAX(known, dispersion));
    double estimated_part = (dispersion - known) / dispersion;
    freedom /= estimated_part * estimated_part;
    double normal = sqrt(freedom * log1p(deviate * deviate / dispersion / freedom));
    return copysign(normal * (8 * freedom + 1) / (8 * freedom + 3), deviate);
}

/* The timer ticks evenly, so a run's count of samples is right to within one. What is left to
 * chance is how they fall between the function and the rest. */
static double time_score(const struct runs *runs, const double *times, const double period[SIDES])
{
    struct series series = {runs->counts, period, times, NULL};
    double sum = both_sums(runs->counts, times);
    if (!(sum > 0))
        return 0;
    if (freedom_of(runs) < ENOUGH_FREEDOM)
        return score_of(&series, 1, 0);
    double rounding = (freedom_of(runs) + 2) * MAX(period[SIDE_OLD], period[SIDE_NEW]) / sum;
    return score_of(&series, MAX(1 - sum / both_sums(runs->counts, runs->durations), 0),
                    MIN(rounding, 1));
}

/* One of the two parts of the runs: a function, or all the rest. */
struct part {
    const double *times;
    double period[SIDES];
};

/* The smaller part is tested, since its count is the nearer to Poisson. The error of its share also
 * holds some of the other part's. */
static double share_score(const struct runs *runs, struct part own, struct part rest)
{
    double own_sum = both_sums(runs->counts, own.times);
    double rest_sum = both_sums(runs->counts, rest.times), sum = own_sum + rest_sum;
    if (!(own_sum > 0 && rest_sum > 0))
        return 0;
    double period[SIDES];
    for (enum side side = 0; side < SIDES; side++)
        period[side] = (rest_sum * own.period[side] + own_sum * rest.period[side]) / sum;
    struct series series = {runs->counts, period, own_sum < rest_sum ? own.times : rest.times,
                            runs->durations};
    double score = score_of(&series, MAX(own_sum, rest_sum) / sum, 0);
    return own_sum < rest_sum ? score : -score;
}

/* Fills `times` with what the runs have besides `own`. Variances add up, which gives its period. */
static struct part rest_of(const struct runs *runs, struct part own, double *times)
{
    struct part rest = {.times = times};
    for (uint32_t i = 0; i < runs->counts[SIDE_OLD] + runs->counts[SIDE_NEW]; i++)
        times[i] = MAX(runs->durations[i] - own.times[i], 0);
    for (enum side side = 0; side < SIDES; side++) {
        double time = sum_of(runs->counts, times, side);
        double excess =
            sum_of(runs->counts, own.times, side) * (runs->period[side] - own.period[side]);
        rest.period[side] = runs->period[side] + (time > 0 ? excess / time : 0);
        if (!(rest.period[side] > 0))
            rest.period[side] = runs->period[side];
    }
    return rest;
}

/* As time_score(), but for what remains of the change if the new runs are expected to take `factor`
 * times as long. */
static double score_beyond(const struct runs *runs, struct part own, double factor)
{
    uint32_t count = runs->counts[SIDE_OLD] + runs->counts[SIDE_NEW];
    g_autofree double *lengths = g_new(double, count);
    for (uint32_t i = 0; i < count; i++)
        lengths[i] = i < runs->counts[SIDE_OLD] ? 1 : factor;
    return score_of(&(struct series){runs->counts, own.period, own.times, lengths}, 1, 0);
}

double chance_above(double score)
{
    return erfc(score / G_SQRT2) / 2;
}

struct verdict judge_function(const struct runs *runs, const double *times,
                              const double period[SIDES], double weight)
{
    g_autofree double *others = g_new0(double, runs->counts[SIDE_OLD] + runs->counts[SIDE_NEW]);
    struct part own = {times, {period[SIDE_OLD], period[SIDE_NEW]}};
    struct part rest = rest_of(runs, own, others);
    double old = mean_of(runs, times, SIDE_OLD), change = mean_of(runs, times, SIDE_NEW) - old;
    double direction = change > 0 ? 1 : -1;
    double rest_score = direction * time_score(runs, others, rest.period);
    double by_share = chance_above(direction * share_score(runs, own, rest));
    double by_time = chance_above(direction * time_score(runs, times, period));

    double chance = by_share;
    if (rest_score > LIKELY_SCORE) {
        /* All went the same way, as on a slower machine, so only the share counts. */
        double old_rest = mean_of(runs, others, SIDE_OLD);
        double factor = old_rest > 0 ? mean_of(runs, others, SIDE_NEW) / old_rest : 1;
        change -= old * (CLAMP(factor, 1 / MOST_SPEED_FACTOR, MOST_SPEED_FACTOR) - 1);
    } else if (rest_score < -LIKELY_SCORE) {
        /* The share also grows if something else got faster. */
        chance = MAX(by_share, by_time);
    } else if (freedom_of(runs) > 0) {
        /* The time is the keener test on a steady machine, and the share on a busy one. */
        chance = 2 * MIN(by_share, by_time);
        if (chance_above(direction * time_score(runs, runs->durations, runs->period)) <
            WHOLE_FALSE_ALARMS)
            chance = MIN(chance, by_share * FUNCTIONS_FALSE_ALARMS / WRONG_CULPRITS);
    }
    /* A change that no machine can explain counts whatever the rest did. */
    double beyond_machine = score_beyond(runs, own, pow(MOST_SPEED_FACTOR, direction));
    chance = MIN(chance, chance_above(direction * beyond_machine));
    return (struct verdict){change != 0 && chance < FUNCTIONS_FALSE_ALARMS * weight, change};
}

bool times_differ(const struct runs *runs, const double *times, double weight)
{
    return chance_above(fabs(time_score(runs, times, runs->period))) <
           FUNCTIONS_FALSE_ALARMS * weight;
}

bool durations_differ(const struct runs *runs)
{
    if (freedom_of(runs) > 0)
        return chance_above(fabs(time_score(runs, runs->durations, runs->period))) <
               WHOLE_FALSE_ALARMS;
    /* One run tells nothing of the machine's noise. The error of a count of samples stands in. */
    const double *time = runs->durations;
    double variance = time[0] * runs->period[SIDE_OLD] + time[1] * runs->period[SIDE_NEW];
    return fabs(time[1] - time[0]) > SINGLE_RUN_ERRORS * sqrt(variance);
}

bool counts_differ(const struct runs *runs, const double *counts, double weight)
{
    struct series series = {runs->counts, (const double[]){1, 1}, counts, NULL};
    double freedom;
    if (dispersion_of(&series, &freedom) <= 0)
        return mean_of(runs, counts, SIDE_OLD) != mean_of(runs, counts, SIDE_NEW);
    return chance_above(fabs(score_of(&series, 0, 0))) < FUNCTIONS_FALSE_ALARMS * weight;
}
