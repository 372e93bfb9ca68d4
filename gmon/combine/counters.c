#include "gmon/combine/counters.h"

#include "gmon/model/histogram.h"

struct counter {
    uint64_t key, count;
    enum gmon_counter_kind kind;
};

/* One pass over all the counts of a profile, which calls `visit` with each. */
struct pass {
    struct gmon_profile *profile;
    const uint64_t *thread_keys;
    uint64_t *module_keys;
    struct gmon_counters *counters;
    void (*visit)(struct gmon_counters *counters, enum gmon_counter_kind kind, uint64_t key,
                  uint64_t *count);
};

static uint64_t place_key(const struct pass *pass, uint32_t module, uint64_t address)
{
    return row_hash(module < pass->profile->modules->len ? pass->module_keys[module] : module,
                    address);
}

static uint64_t thread_key(const struct pass *pass, uint32_t thread)
{
    return thread == GMON_NONE ? 0 : row_hash(pass->thread_keys[thread], 1);
}

static void visit_frames(const struct pass *pass)
{
    const struct gmon_profile *profile = pass->profile;
    g_autofree uint64_t *keys = g_new(uint64_t, (size_t)profile->frames->len + 1);
    for (guint i = 0; i < profile->frames->len; i++) {
        struct gmon_frame *frame = GMON_FRAME(profile, i);
        keys[i] = row_hash(frame->parent == GMON_NONE ? thread_key(pass, frame->thread)
                                                      : keys[frame->parent],
                           place_key(pass, frame->module, frame->address));
        pass->visit(pass->counters, GMON_COUNTER_SAMPLES, keys[i], &frame->weight);
    }
}

static void visit_bins(const struct pass *pass, const struct gmon_histogram *histogram)
{
    uint64_t shape = row_hash(row_hash(histogram->low, histogram->rate),
                              row_hash(histogram->numerator, histogram->denominator));
    for (guint i = 0; i < histogram->bins->len; i++) {
        struct gmon_bin *bin = GMON_BIN(histogram, i);
        /* Where bins are evenly spaced, a histogram may start elsewhere as it gains some. */
        uint64_t key = histogram->denominator == 1
                           ? row_hash(histogram->rate, gmon_histogram_edge(histogram, bin->index))
                           : row_hash(shape, bin->index);
        pass->visit(pass->counters, GMON_COUNTER_SAMPLES, key, &bin->count);
    }
}

static void visit_arcs(const struct pass *pass)
{
    for (guint i = 0; i < pass->profile->arcs->len; i++) {
        struct gmon_arc *arc = GMON_ARC(pass->profile, i);
        uint64_t ends = row_hash(place_key(pass, arc->caller_module, arc->caller),
                                 place_key(pass, arc->callee_module, arc->callee));
        pass->visit(pass->counters, GMON_COUNTER_CALLS,
                    row_hash(thread_key(pass, arc->thread), ends), &arc->count);
    }
}

static void visit_totals(const struct pass *pass)
{
    for (guint i = 0; i < pass->profile->threads->len; i++) {
        struct gmon_thread *thread = GMON_THREAD(pass->profile, i);
        uint64_t *counts[] = {&thread->cpu_ns, &thread->samples, &thread->in_step_samples,
                              &thread->busy_start_samples, &thread->wait_samples};
        for (size_t j = 0; j < G_N_ELEMENTS(counts); j++)
            pass->visit(pass->counters, GMON_COUNTER_OTHER, row_hash(thread_key(pass, i), j),
                        counts[j]);
    }
    for (size_t i = 0; i < GMON_RUN_TOTALS; i++)
        pass->visit(pass->counters, GMON_COUNTER_OTHER, row_hash(thread_key(pass, GMON_NONE), i),
                    gmon_run_total(&pass->profile->run, i));
}

static void visit_all(struct pass pass)
{
    const struct gmon_profile *profile = pass.profile;
    g_autofree uint64_t *module_keys = pass.module_keys = g_new(uint64_t, profile->modules->len);
    for (guint i = 0; i < profile->modules->len; i++)
        module_keys[i] = g_str_hash(gmon_module_identity(GMON_MODULE(profile, i)));
    visit_frames(&pass);
    for (guint i = 0; i < profile->histograms->len; i++)
        visit_bins(&pass, GMON_HISTOGRAM(profile, i));
    visit_arcs(&pass);
    visit_totals(&pass);
}

static bool has_key(const void *counters, uint32_t index, const void *key)
{
    return ((const struct counter *)counters)[index].key == *(const uint64_t *)key;
}

/* Returns NULL if there is none. */
static struct counter *find(const struct gmon_counters *counters, uint64_t key)
{
    uint32_t index = row_index_find(&counters->index, key, has_key, counters->all->data, &key);
    return index == ROW_INDEX_NONE ? NULL : &g_array_index(counters->all, struct counter, index);
}

static void remember(struct gmon_counters *counters, enum gmon_counter_kind kind, uint64_t key,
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

struct gmon_counters gmon_counters_read(const struct gmon_profile *profile,
                                        const uint64_t *thread_keys)
{
    struct gmon_counters counters = {.all = g_array_new(false, false, sizeof(struct counter))};
    /* remember() changes no count of the profile. */
    visit_all((struct pass){(struct gmon_profile *)profile, thread_keys, .counters = &counters,
                            .visit = remember});
    return counters;
}

void gmon_counters_clear(struct gmon_counters *counters)
{
    g_clear_pointer(&counters->all, g_array_unref);
    row_index_clear(&counters->index);
}

uint64_t gmon_counters_decrease(const struct gmon_counters *earlier,
                                const struct gmon_counters *later, enum gmon_counter_kind kind)
{
    uint64_t decrease = 0;
    for (guint i = 0; i < earlier->all->len; i++) {
        const struct counter *before = &g_array_index(earlier->all, struct counter, i);
        if (before->kind != kind)
            continue;
        const struct counter *now = find(later, before->key);
        decrease =
            gmon_saturating_add(decrease, before->count - MIN(before->count, now ? now->count : 0));
    }
    return decrease;
}

/* Several rows may share a counter, so each uses up its part. */
static void subtract(struct gmon_counters *earlier, enum gmon_counter_kind kind, uint64_t key,
                     uint64_t *count)
{
    (void)kind;
    struct counter *counter = find(earlier, key);
    if (!counter)
        return;
    uint64_t part = MIN(counter->count, *count);
    *count -= part;
    counter->count -= part;
}

void gmon_counters_subtract(struct gmon_profile *profile, const uint64_t *thread_keys,
                            struct gmon_counters *earlier)
{
    visit_all((struct pass){profile, thread_keys, .counters = earlier, .visit = subtract});
    gmon_drop_empty_rows(profile);
}

/* The model allows no empty bins, and an arc without calls would list its functions. */
void gmon_drop_empty_rows(struct gmon_profile *profile)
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
