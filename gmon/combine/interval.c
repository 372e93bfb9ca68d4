/* Rows may come in another order each time that a file is read, so a counter is known by a 64-bit
 * hash of what it counts. */
#include "gmon/combine/interval.h"

#include "gmon/base/row_index.h"

#include <inttypes.h>

/* Firmware with a full table moves some samples to other addresses. If more than this part of them
 * are gone from where they were, the profile was reset instead. */
#define MOST_MOVED 0.25

enum counter_kind { CALLS, SAMPLES, OTHER, COUNTER_KINDS };

struct counter {
    uint64_t key, count;
    enum counter_kind kind;
};

struct counters {
    GArray *all; /* struct counter; NULL before the first profile */
    struct row_index index;
    uint64_t sums[COUNTER_KINDS];
};

struct gmon_interval {
    struct counters last;
    uint64_t start_ns;
};

typedef void counter_visitor(struct counters *counters, enum counter_kind kind, uint64_t key,
                             uint64_t *count);

static uint64_t place_key(const struct gmon_profile *profile, uint32_t module, uint64_t address)
{
    const char *path = module < profile->modules->len ? GMON_MODULE(profile, module)->path : NULL;
    return row_hash(path ? g_str_hash(path) : module, address);
}

/* A thread that has a number may be renamed while it runs. */
static uint64_t thread_key(const struct gmon_profile *profile, uint32_t index)
{
    if (index == GMON_NONE)
        return 0;
    const struct gmon_thread *thread = GMON_THREAD(profile, index);
    return row_hash(row_hash(row_hash(thread->pid, thread->process), thread->start),
                    row_hash(thread->number ? thread->number : g_str_hash(thread->name),
                             2U * thread->kind + thread->is_main));
}

static void visit_samples(struct gmon_profile *profile, counter_visitor *visit,
                          struct counters *counters)
{
    g_autofree uint64_t *keys = g_new(uint64_t, (size_t)profile->frames->len + 1);
    for (guint i = 0; i < profile->frames->len; i++) {
        struct gmon_frame *frame = GMON_FRAME(profile, i);
        keys[i] = row_hash(frame->parent == GMON_NONE ? thread_key(profile, frame->thread)
                                                      : keys[frame->parent],
                           place_key(profile, frame->module, frame->address));
        visit(counters, SAMPLES, keys[i], &frame->weight);
    }
    for (guint i = 0; i < profile->histograms->len; i++) {
        const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, i);
        uint64_t shape = row_hash(row_hash(histogram->low, histogram->rate),
                                  row_hash(histogram->numerator, histogram->denominator));
        for (guint j = 0; j < histogram->bins->len; j++) {
            struct gmon_bin *bin = GMON_BIN(histogram, j);
            /* Where bins are evenly spaced, a histogram may start elsewhere as it gains some. */
            uint64_t key =
                histogram->denominator == 1
                    ? row_hash(histogram->rate, histogram->low + bin->index * histogram->numerator *
                                                                     histogram->granule)
                    : row_hash(shape, bin->index);
            visit(counters, SAMPLES, key, &bin->count);
        }
    }
}

static void visit_counters(struct gmon_profile *profile, counter_visitor *visit,
                           struct counters *counters)
{
    visit_samples(profile, visit, counters);
    for (guint i = 0; i < profile->arcs->len; i++) {
        struct gmon_arc *arc = GMON_ARC(profile, i);
        uint64_t ends = row_hash(place_key(profile, arc->caller_module, arc->caller),
                                 place_key(profile, arc->callee_module, arc->callee));
        visit(counters, CALLS, row_hash(thread_key(profile, arc->thread), ends), &arc->count);
    }
    for (guint i = 0; i < profile->threads->len; i++) {
        struct gmon_thread *thread = GMON_THREAD(profile, i);
        uint64_t *counts[] = {&thread->cpu_ns, &thread->samples, &thread->in_step_samples,
                              &thread->busy_start_samples, &thread->wait_samples};
        for (size_t j = 0; j < G_N_ELEMENTS(counts); j++)
            visit(counters, OTHER, row_hash(thread_key(profile, i), j), counts[j]);
    }
    struct gmon_run *run = &profile->run;
    uint64_t *counts[] = {&run->elapsed_ns,   &run->paused_ns,        &run->lost_calls,
                          &run->lost_samples, &run->delayed_samples,  &run->bin_variance,
                          &run->output_ns,    &run->output_characters};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        visit(counters, OTHER, row_hash(OTHER, i), counts[i]);
}

static bool has_key(const void *counters, uint32_t index, const void *key)
{
    return ((const struct counter *)counters)[index].key == *(const uint64_t *)key;
}

/* Returns NULL if there is none. */
static struct counter *find(const struct counters *counters, uint64_t key)
{
    uint32_t index = row_index_find(&counters->index, key, has_key, counters->all->data, &key);
    return index == ROW_INDEX_NONE ? NULL : &g_array_index(counters->all, struct counter, index);
}

static void remember(struct counters *counters, enum counter_kind kind, uint64_t key,
                     uint64_t *count)
{
    GArray *all = counters->all;
    uint32_t index =
        row_index_find_or_add(&counters->index, key, has_key, all->data, &key, all->len);
    if (index == all->len)
        g_array_append_vals(all, &(struct counter){key, 0, kind}, 1);
    struct counter *counter = &g_array_index(all, struct counter, index);
    counter->count = gmon_saturating_add(counter->count, *count);
    counters->sums[kind] = gmon_saturating_add(counters->sums[kind], *count);
}

/* Several rows may share a counter, so each uses up its part. */
static void subtract(struct counters *earlier, enum counter_kind kind, uint64_t key,
                     uint64_t *count)
{
    (void)kind;
    struct counter *counter = find(earlier, key);
    uint64_t part = counter ? MIN(counter->count, *count) : 0;
    *count -= part;
    if (counter)
        counter->count -= part;
}

static void counters_clear(struct counters *counters)
{
    g_clear_pointer(&counters->all, g_array_unref);
    row_index_clear(&counters->index);
}

/* How much the counters of one kind fell. */
static uint64_t count_missing(const struct counters *earlier, const struct counters *later,
                              enum counter_kind kind)
{
    uint64_t missing = 0;
    for (guint i = 0; i < earlier->all->len; i++) {
        const struct counter *before = &g_array_index(earlier->all, struct counter, i);
        const struct counter *now = before->kind == kind ? find(later, before->key) : before;
        missing =
            gmon_saturating_add(missing, before->count - MIN(before->count, now ? now->count : 0));
    }
    return missing;
}

/* The model allows no empty bins, and an arc without calls would list its functions. */
static void drop_empty_rows(struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->histograms->len; i++) {
        const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, i);
        guint kept = 0;
        for (guint j = 0; j < histogram->bins->len; j++)
            if (GMON_BIN(histogram, j)->count > 0)
                *GMON_BIN(histogram, kept++) = *GMON_BIN(histogram, j);
        g_array_set_size(histogram->bins, kept);
    }
    guint kept = 0;
    for (guint i = 0; i < profile->arcs->len; i++)
        if (GMON_ARC(profile, i)->count > 0 || GMON_ARC(profile, i)->may_be_incomplete)
            *GMON_ARC(profile, kept++) = *GMON_ARC(profile, i);
    g_array_set_size(profile->arcs, kept);
}

static enum gmon_growth compare(const struct counters *earlier, const struct counters *later,
                                GPtrArray *notices)
{
    uint64_t moved = count_missing(earlier, later, SAMPLES);
    if (count_missing(earlier, later, CALLS) > 0 || later->sums[SAMPLES] < earlier->sums[SAMPLES] ||
        (double)moved > MOST_MOVED * (double)earlier->sums[SAMPLES])
        return GMON_NEW_RUN;
    if (moved > 0)
        gmon_notice(notices,
                    "%" PRIu64 " older samples moved to other addresses, so they count again in "
                    "this interval; enlarge the buffer",
                    moved);
    return later->sums[CALLS] > earlier->sums[CALLS] ||
                   later->sums[SAMPLES] > earlier->sums[SAMPLES]
               ? GMON_GREW
               : GMON_UNCHANGED;
}

struct gmon_interval *gmon_interval_new(void)
{
    return g_new0(struct gmon_interval, 1);
}

void gmon_interval_free(struct gmon_interval *interval)
{
    counters_clear(&interval->last);
    g_free(interval);
}

enum gmon_growth gmon_interval_take(struct gmon_interval *interval, struct gmon_profile *profile,
                                    GPtrArray *notices)
{
    struct counters now = {.all = g_array_new(false, false, sizeof(struct counter))};
    visit_counters(profile, remember, &now);
    bool is_same_run = interval->last.all && interval->start_ns == profile->run.start_ns;
    enum gmon_growth growth = is_same_run ? compare(&interval->last, &now, notices) : GMON_NEW_RUN;
    if (growth != GMON_NEW_RUN) {
        visit_counters(profile, subtract, &interval->last);
        drop_empty_rows(profile);
    }
    counters_clear(&interval->last);
    *interval = (struct gmon_interval){now, profile->run.start_ns};
    return growth;
}
