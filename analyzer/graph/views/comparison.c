#include "analyzer/graph/views/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The gate on calls treats a function as if it had at least this part of all calls. */
#define LEAST_PART_OF_CALLS 0.001

bool comparison_calls_regressed(const struct comparison *comparison,
                                const struct compared_function *function, double percent)
{
    const uint64_t *calls = function->calls;
    double base = MAX((double)calls[SIDE_OLD],
                      LEAST_PART_OF_CALLS * (double)comparison->whole.calls[SIDE_OLD]);
    return calls[SIDE_OLD] > 0 && calls[SIDE_NEW] > calls[SIDE_OLD] &&
           (percent == 0 ||
            (function->calls_differ && (double)calls_distance(calls) * 100 > percent * base));
}

bool comparison_time_regressed(const struct comparison *comparison,
                               const struct compared_function *function, double percent)
{
    return function->self_verdict.is_significant &&
           function->self_verdict.own_change * 100 > percent * comparison->whole.self[SIDE_OLD];
}

struct comparison *comparison_new(void)
{
    struct comparison comparison = {.whole.name = "<all>", .collected = collected_runs_new()};
    return g_memdup2(&comparison, sizeof comparison);
}

void comparison_free(struct comparison *comparison)
{
    collected_runs_free(comparison->collected);
    g_free(comparison->functions);
    g_free(comparison);
}

bool comparison_add_run(struct comparison *comparison, enum side side, const struct graph *graph,
                        GError **error)
{
    const struct graph *first = comparison->graphs[SIDE_OLD];
    if (first && strcmp(first->metric.unit, graph->metric.unit) != 0)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "the first profile counts %s and another %s: compare profiles of one kind",
                         first->metric.unit, graph->metric.unit);
    if (comparison->run_counts[side]++ == 0)
        comparison->graphs[side] = graph;
    collected_runs_add(comparison->collected, side, graph);
    return true;
}

/* The figures of one function, or of the whole, in each run. */
struct by_run {
    double *self, *total, *calls;
};

static struct by_run by_run_new(uint32_t count)
{
    return (struct by_run){g_new0(double, count), g_new0(double, count), g_new0(double, count)};
}

static void by_run_clear(struct by_run *values)
{
    g_free(values->self);
    g_free(values->total);
    g_free(values->calls);
}

/* Sets the function's means, and `values`, from `figures`, which has one for each run. */
static void take_means(struct compared_function *function, const uint32_t counts[SIDES],
                       const struct figures *figures, struct by_run values)
{
    uint32_t run = 0;
    for (enum side side = 0; side < SIDES; side++) {
        uint32_t count = MAX(counts[side], 1);
        uint64_t remainders = count / 2;
        for (uint32_t end = run + counts[side]; run < end; run++) {
            values.self[run] = figures[run].self;
            values.total[run] = figures[run].total;
            values.calls[run] = (double)figures[run].calls;
            function->self[side] += figures[run].self / count;
            function->total[side] += figures[run].total / count;
            function->calls[side] += figures[run].calls / count;
            remainders += figures[run].calls % count;
        }
        function->calls[side] += remainders / count;
    }
}

static void add_up_runs(const struct collected_runs *collected, struct figures *wholes,
                        double *all_totals)
{
    for (guint i = 0; i < collected->runs->len; i++) {
        const GArray *run = collected->runs->pdata[i];
        for (guint j = 0; j < run->len; j++) {
            wholes[i].self += RUN_FIGURES(run, j)->self;
            wholes[i].calls = gmon_saturating_add(wholes[i].calls, RUN_FIGURES(run, j)->calls);
            *all_totals += RUN_FIGURES(run, j)->total;
        }
        wholes[i].total = wholes[i].self;
    }
}

static double sum_over_runs(const struct runs *runs, const double *values)
{
    double sum = 0;
    for (uint32_t i = 0; i < runs->counts[SIDE_OLD] + runs->counts[SIDE_NEW]; i++)
        sum += values[i];
    return sum;
}

/* The part that a function has of a sum over all runs. As a weight it gives most of the accepted
 * false alarms to the heavy functions, where a change matters, and next to none to the many that
 * have a sample or two. */
static double part_of(const struct runs *runs, const double *values, double sum)
{
    return sum > 0 ? sum_over_runs(runs, values) / sum : 0;
}

/* The sums over all runs and functions. */
struct sums {
    double self, total, calls;
};

static void judge(struct compared_function *function, const struct comparison *comparison,
                  const struct runs *runs, struct by_run values, struct sums sums)
{
    double weight = part_of(runs, values.total, sums.total);
    if (!function->is_no_code && weight > 0) {
        double period[SIDES];
        for (enum side side = 0; side < SIDES; side++)
            period[side] = comparison->collected->variance[side][function->is_wait] /
                           comparison->collected->time[side][function->is_wait];
        function->self_verdict =
            judge_function(runs, values.self, period, part_of(runs, values.self, sums.self));
        function->total_verdict = judge_function(runs, values.total, runs->period, weight);
    }
    function->calls_differ =
        counts_differ(runs, values.calls, part_of(runs, values.calls, sums.calls));
    if (function->present[SIDE_OLD] == function->present[SIDE_NEW])
        return;
    enum side lacking = function->present[SIDE_OLD] ? SIDE_NEW : SIDE_OLD;
    bool is_counted = calls_distance(function->calls) > 0 && comparison->whole.calls[lacking] > 0;
    function->present[lacking] = !is_counted && !times_differ(runs, values.total, weight);
}

/* Nearly every run has some marked counts, of the library functions that it calls. They put the
 * whole in doubt only if they make a hundredth of its change. */
static bool change_rests_on_marked_counts(const struct collected_runs *collected,
                                          const struct compared_function *whole)
{
    uint64_t marked = 0;
    for (guint i = 0; i < collected->functions->len; i++) {
        const struct compared_function *function = COLLECTED_FUNCTION(collected, i);
        if (function->may_be_incomplete)
            marked = gmon_saturating_add(marked, calls_distance(function->calls));
    }
    return marked > calls_distance(whole->calls) / 100;
}

static void judge_all(struct comparison *comparison)
{
    struct collected_runs *collected = comparison->collected;
    uint32_t count = collected->runs->len;
    g_autofree struct figures *figures = g_new0(struct figures, count);
    struct by_run wholes = by_run_new(count), values = by_run_new(count);
    struct runs runs = {.durations = wholes.self};
    for (enum side side = 0; side < SIDES; side++) {
        runs.counts[side] = comparison->run_counts[side];
        runs.period[side] = (collected->variance[side][0] + collected->variance[side][1]) /
                            (collected->time[side][0] + collected->time[side][1]);
        comparison->period[side] = runs.period[side] / runs.counts[side];
    }
    struct compared_function *whole = &comparison->whole;
    struct sums sums = {0};
    add_up_runs(collected, figures, &sums.total);
    take_means(whole, runs.counts, figures, wholes);
    sums.self = sum_over_runs(&runs, wholes.self);
    sums.calls = sum_over_runs(&runs, wholes.calls);
    whole->self_verdict = whole->total_verdict =
        (struct verdict){durations_differ(&runs), time_change(whole->self)};
    whole->calls_differ = counts_differ(&runs, wholes.calls, 1);

    for (guint i = 0; i < collected->functions->len; i++) {
        for (uint32_t j = 0; j < count; j++) {
            const GArray *run = collected->runs->pdata[j];
            figures[j] = i < run->len ? *RUN_FIGURES(run, i) : (struct figures){0};
        }
        take_means(COLLECTED_FUNCTION(collected, i), runs.counts, figures, values);
        judge(COLLECTED_FUNCTION(collected, i), comparison, &runs, values, sums);
    }
    whole->may_be_incomplete = change_rests_on_marked_counts(collected, whole);
    by_run_clear(&wholes);
    by_run_clear(&values);
}

/* What functions are sorted by, in order: changes that are significant come before the others,
 * whatever their size. */
struct rank {
    double sizes[5];
    const struct compared_function *function;
};

static double significant_size(struct verdict verdict)
{
    return verdict.is_significant ? fabs(verdict.own_change) : 0;
}

static struct rank rank_of(const struct compared_function *function)
{
    return (struct rank){{significant_size(function->self_verdict),
                          significant_size(function->total_verdict),
                          function->calls_differ ? (double)calls_distance(function->calls) : 0,
                          fabs(time_change(function->self)), fabs(time_change(function->total))},
                         function};
}

static int larger_change_first(const void *left, const void *right)
{
    const struct rank *a = left, *b = right;
    for (size_t i = 0; i < G_N_ELEMENTS(a->sizes); i++)
        if (a->sizes[i] != b->sizes[i])
            return a->sizes[i] > b->sizes[i] ? -1 : 1;
    return strcmp(a->function->name, b->function->name);
}

/* Returns a new array of where each function went. */
static uint32_t *sort_functions(struct comparison *comparison)
{
    uint32_t count = comparison->function_count = comparison->collected->functions->len;
    const struct compared_function *unsorted = (const void *)comparison->collected->functions->data;
    g_autofree struct rank *ranks = g_new(struct rank, (size_t)count + 1);
    for (uint32_t i = 0; i < count; i++)
        ranks[i] = rank_of(&unsorted[i]);
    qsort(ranks, count, sizeof *ranks, larger_change_first);

    uint32_t *moved_to = g_new0(uint32_t, (size_t)count + 1);
    comparison->functions = g_new(struct compared_function, count);
    for (uint32_t i = 0; i < count; i++) {
        comparison->functions[i] = *ranks[i].function;
        moved_to[ranks[i].function - unsorted] = i;
    }
    return moved_to;
}

void comparison_finish(struct comparison *comparison)
{
    judge_all(comparison);
    g_autofree uint32_t *moved_to = sort_functions(comparison);
    comparison->path_count = comparison->collected->paths[SIDE_OLD]->len;
    for (enum side side = 0; side < SIDES; side++) {
        struct path_node *paths = (void *)comparison->collected->paths[side]->data;
        for (uint32_t i = 0; i < comparison->path_count; i++) {
            paths[i].label = moved_to[paths[i].label];
            paths[i].self /= comparison->run_counts[side];
        }
        comparison->paths[side] = paths;
    }
}
