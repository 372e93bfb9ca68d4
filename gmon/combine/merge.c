#include "gmon/combine/merge.h"

#include "gmon/combine/compatible.h"
#include "gmon/model/catalog.h"
#include "gmon/model/order.h"
#include "gmon/model/totals.h"

/* Until the merge is finished, the counts in `sum` are numbers of totals: see totals.h. */
struct gmon_merge {
    struct gmon_merge_options options;
    struct gmon_profile *sum;
    GArray *totals; /* gmon_wide */
    struct gmon_catalog catalog;
    struct row_index arcs, frames, basic_blocks;
    GArray *bin_indexes; /* struct row_index, one for each histogram */
    /* While a profile is added: its weight, and where its rows went in the sum. */
    uint64_t weight;
    uint32_t *modules, *threads;
};

#define TOTAL(merge, number) (&g_array_index((merge)->totals, gmon_wide, number))

static void clear_bin_index(void *index)
{
    row_index_clear(index);
}

struct gmon_merge *gmon_merge_new(struct gmon_merge_options options)
{
    struct gmon_merge *merge = g_new0(struct gmon_merge, 1);
    merge->options = options;
    merge->sum = merge->catalog.profile = gmon_profile_new();
    merge->totals = g_array_new(false, true, sizeof(gmon_wide));
    g_array_set_size(merge->totals, GMON_RUN_TOTALS);
    merge->bin_indexes = g_array_new(false, true, sizeof(struct row_index));
    g_array_set_clear_func(merge->bin_indexes, clear_bin_index);
    merge->catalog.processes_apart = options.processes_apart;
    merge->catalog.threads_apart = options.threads_apart;
    return merge;
}

struct gmon_profile *gmon_merge_finish(struct gmon_merge *merge, GPtrArray *notices)
{
    struct gmon_profile *sum = merge->sum;
    gmon_catalog_clear(&merge->catalog);
    row_index_clear(&merge->arcs);
    row_index_clear(&merge->frames);
    row_index_clear(&merge->basic_blocks);
    g_array_unref(merge->bin_indexes);
    if (merge->options.sorted)
        gmon_sort_profile(sum);
    gmon_settle_totals(sum, TOTAL(merge, 0), MAX(merge->options.denominator, 1), notices);
    g_array_unref(merge->totals);
    g_free(merge);
    return sum;
}

static uint64_t new_total(struct gmon_merge *merge)
{
    gmon_wide zero = 0;
    return g_array_append_val(merge->totals, zero)->len - 1;
}

static void accumulate(const struct gmon_merge *merge, gmon_wide *total, uint64_t count)
{
    *total = gmon_wide_add(*total, (gmon_wide)count * merge->weight);
}

static uint32_t module_in_sum(const struct gmon_merge *merge, uint32_t module)
{
    return module >= GMON_MODULE_UNKNOWN ? module : merge->modules[module];
}

static bool is_nameless(const struct gmon_module *module)
{
    return !module->path && !module->build_id;
}

/* One build may have run from several paths. The first in the alphabet stands for them. */
static void keep_first_path(struct gmon_module *kept, const struct gmon_module *module)
{
    if (module->build_id && module->path && (!kept->path || strcmp(module->path, kept->path) < 0)) {
        g_free(kept->path);
        kept->path = g_strdup(module->path);
    }
}

static void add_modules(struct gmon_merge *merge, const struct gmon_profile *profile)
{
    const struct gmon_module *executable = GMON_MODULE(profile, GMON_EXECUTABLE);
    if (is_nameless(GMON_MODULE(merge->sum, GMON_EXECUTABLE)))
        gmon_catalog_name_executable(&merge->catalog, executable);
    bool own_module = merge->options.any_program && !is_nameless(executable);
    merge->modules[GMON_EXECUTABLE] =
        own_module ? gmon_catalog_module(&merge->catalog, executable) : GMON_EXECUTABLE;
    for (guint i = 1; i < profile->modules->len; i++)
        merge->modules[i] = gmon_catalog_module(&merge->catalog, GMON_MODULE(profile, i));
    for (guint i = 0; merge->options.sorted && i < profile->modules->len; i++)
        keep_first_path(GMON_MODULE(merge->sum, merge->modules[i]), GMON_MODULE(profile, i));
}

static void add_threads(struct gmon_merge *merge, const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->threads->len; i++) {
        struct gmon_thread thread = *GMON_THREAD(profile, i);
        thread.program = module_in_sum(merge, thread.program);
        thread.start_module = module_in_sum(merge, thread.start_module);
        thread.cpu_ns = 0;
        guint known = merge->sum->threads->len;
        merge->threads[i] = gmon_catalog_thread(&merge->catalog, &thread);
        struct gmon_thread *group = GMON_THREAD(merge->sum, merge->threads[i]);
        if (merge->threads[i] == known)
            group->cpu_ns = new_total(merge);
        accumulate(merge, TOTAL(merge, group->cpu_ns), GMON_THREAD(profile, i)->cpu_ns);
    }
}

static bool same_arc(const struct gmon_arc *a, const struct gmon_arc *b)
{
    return a->caller == b->caller && a->callee == b->callee && a->thread == b->thread &&
           a->caller_module == b->caller_module && a->callee_module == b->callee_module;
}

static uint32_t find_or_add_arc(struct gmon_merge *merge, struct gmon_arc *arc)
{
    struct gmon_profile *sum = merge->sum;
    uint64_t hash = row_hash(arc->caller ^ (uint64_t)arc->thread << 32,
                             arc->callee ^ (uint64_t)arc->callee_module << 32);
    struct row_probe probe = row_index_probe(&merge->arcs, hash);
    while (row_index_next(&merge->arcs, &probe))
        if (same_arc(GMON_ARC(sum, probe.row), arc))
            return probe.row;
    row_index_insert(&merge->arcs, &probe, sum->arcs->len);
    arc->count = new_total(merge);
    g_array_append_val(sum->arcs, *arc);
    return sum->arcs->len - 1;
}

static void add_arcs(struct gmon_merge *merge, const struct gmon_profile *profile)
{
    struct gmon_profile *sum = merge->sum;
    row_index_reserve(&merge->arcs, profile->arcs->len);
    uint32_t row = 0;
    for (guint i = 0; i < profile->arcs->len; i++, row++) {
        struct gmon_arc arc = *GMON_ARC(profile, i);
        arc.caller_module = module_in_sum(merge, arc.caller_module);
        arc.callee_module = module_in_sum(merge, arc.callee_module);
        arc.thread = arc.thread == GMON_NONE ? GMON_NONE : merge->threads[arc.thread];
        /* Runs of one program tend to list their arcs in one order. */
        if (row >= sum->arcs->len || !same_arc(GMON_ARC(sum, row), &arc))
            row = find_or_add_arc(merge, &arc);
        accumulate(merge, TOTAL(merge, GMON_ARC(sum, row)->count), GMON_ARC(profile, i)->count);
    }
}

static uint32_t find_or_add_frame(struct gmon_merge *merge, struct gmon_frame *frame)
{
    struct gmon_profile *sum = merge->sum;
    uint64_t hash = row_hash(frame->address, (uint64_t)frame->thread << 32 | frame->parent);
    struct row_probe probe = row_index_probe(&merge->frames, hash);
    while (row_index_next(&merge->frames, &probe)) {
        const struct gmon_frame *known = GMON_FRAME(sum, probe.row);
        if (known->address == frame->address && known->parent == frame->parent &&
            known->module == frame->module && known->thread == frame->thread)
            return probe.row;
    }
    row_index_insert(&merge->frames, &probe, sum->frames->len);
    frame->weight = new_total(merge);
    g_array_append_val(sum->frames, *frame);
    return sum->frames->len - 1;
}

static void add_frames(struct gmon_merge *merge, const struct gmon_profile *profile)
{
    g_autofree uint32_t *rows = g_new(uint32_t, profile->frames->len);
    for (guint i = 0; i < profile->frames->len; i++) {
        struct gmon_frame frame = *GMON_FRAME(profile, i);
        frame.module = module_in_sum(merge, frame.module);
        frame.thread = merge->threads[frame.thread];
        frame.parent = frame.parent == GMON_NONE ? GMON_NONE : rows[frame.parent];
        rows[i] = find_or_add_frame(merge, &frame);
        accumulate(merge, TOTAL(merge, GMON_FRAME(merge->sum, rows[i])->weight),
                   GMON_FRAME(profile, i)->weight);
    }
}

static uint32_t find_or_add_bin(struct gmon_merge *merge, struct gmon_histogram *sum,
                                struct row_index *rows, uint64_t index)
{
    struct row_probe probe = row_index_probe(rows, row_hash(index, 0));
    while (row_index_next(rows, &probe))
        if (GMON_BIN(sum, probe.row)->index == index)
            return probe.row;
    row_index_insert(rows, &probe, sum->bins->len);
    struct gmon_bin bin = {index, new_total(merge)};
    g_array_append_val(sum->bins, bin);
    return sum->bins->len - 1;
}

static void add_histogram(struct gmon_merge *merge, const struct gmon_histogram *histogram)
{
    struct gmon_histogram *sum = gmon_catalog_histogram(&merge->catalog, histogram);
    g_array_set_size(merge->bin_indexes, merge->sum->histograms->len);
    struct row_index *rows =
        &g_array_index(merge->bin_indexes, struct row_index, sum - GMON_HISTOGRAM(merge->sum, 0));
    row_index_reserve(rows, histogram->bins->len);
    for (guint i = 0; i < histogram->bins->len; i++) {
        uint32_t row = find_or_add_bin(merge, sum, rows, GMON_BIN(histogram, i)->index);
        accumulate(merge, TOTAL(merge, GMON_BIN(sum, row)->count), GMON_BIN(histogram, i)->count);
    }
}

static uint32_t find_or_add_basic_block(struct gmon_merge *merge, uint64_t address)
{
    struct gmon_profile *sum = merge->sum;
    struct row_probe probe = row_index_probe(&merge->basic_blocks, row_hash(address, 0));
    while (row_index_next(&merge->basic_blocks, &probe))
        if (GMON_BASIC_BLOCK(sum, probe.row)->address == address)
            return probe.row;
    row_index_insert(&merge->basic_blocks, &probe, sum->basic_blocks->len);
    struct gmon_basic_block block = {address, new_total(merge)};
    g_array_append_val(sum->basic_blocks, block);
    return sum->basic_blocks->len - 1;
}

static void add_basic_blocks(struct gmon_merge *merge, const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->basic_blocks->len; i++) {
        struct gmon_basic_block block = *GMON_BASIC_BLOCK(profile, i);
        uint32_t row = find_or_add_basic_block(merge, block.address);
        accumulate(merge, TOTAL(merge, GMON_BASIC_BLOCK(merge->sum, row)->count), block.count);
    }
}

static void add_run(struct gmon_merge *merge, const struct gmon_profile *profile)
{
    struct gmon_profile *sum = merge->sum;
    if (!sum->source.format) {
        sum->source.format = profile->source.format;
        sum->source.version = profile->source.version;
    }
    sum->source.histogram_records += profile->source.histogram_records;
    sum->source.arc_records += profile->source.arc_records;
    sum->source.basic_block_records += profile->source.basic_block_records;
    if (sum->target.word_size == 0)
        sum->target = profile->target;
    sum->partial |= profile->partial;
    gmon_run_add(&sum->run, &profile->run);
    accumulate(merge, TOTAL(merge, GMON_TOTAL_LOST_CALLS), profile->run.lost_calls);
    accumulate(merge, TOTAL(merge, GMON_TOTAL_LOST_SAMPLES), profile->run.lost_samples);
    accumulate(merge, TOTAL(merge, GMON_TOTAL_ELAPSED_NS), profile->run.elapsed_ns);
    accumulate(merge, TOTAL(merge, GMON_TOTAL_BIN_VARIANCE), profile->run.bin_variance);
}

bool gmon_merge_add(struct gmon_merge *merge, const struct gmon_profile *profile, uint64_t weight,
                    const char *path, GError **error)
{
    if (!gmon_check_same_unit(merge->sum, profile, path, error) ||
        (!merge->options.any_program && !gmon_check_same_build(merge->sum, profile, path, error)))
        return false;
    merge->weight = weight;
    merge->modules = g_new(uint32_t, profile->modules->len);
    merge->threads = g_new(uint32_t, profile->threads->len);
    add_modules(merge, profile);
    add_threads(merge, profile);
    add_arcs(merge, profile);
    add_frames(merge, profile);
    for (guint i = 0; i < profile->histograms->len; i++)
        add_histogram(merge, GMON_HISTOGRAM(profile, i));
    add_basic_blocks(merge, profile);
    add_run(merge, profile);
    g_clear_pointer(&merge->modules, g_free);
    g_clear_pointer(&merge->threads, g_free);
    return true;
}
