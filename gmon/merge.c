#include "gmon/merge.h"

#include "gmon/catalog.h"
#include "gmon/histogram.h"

struct gmon_merge {
    struct gmon_merge_options options;
    struct gmon_profile *sum;
    struct gmon_catalog catalog;
    struct row_index arcs, frames, basic_blocks;
    bool saturated;
    /* While a profile is added: its weight, and where its rows went in the sum. */
    uint64_t weight;
    uint32_t *modules, *threads;
};

struct gmon_merge *gmon_merge_new(struct gmon_merge_options options)
{
    struct gmon_merge *merge = g_new0(struct gmon_merge, 1);
    merge->options = options;
    merge->sum = merge->catalog.profile = gmon_profile_new();
    merge->catalog.processes_apart = options.processes_apart;
    return merge;
}

struct gmon_profile *gmon_merge_finish(struct gmon_merge *merge, GPtrArray *notices)
{
    struct gmon_profile *sum = merge->sum;
    if (merge->saturated)
        gmon_notice(notices, "some sums passed 2^64 - 1 and stopped there");
    gmon_catalog_clear(&merge->catalog);
    row_index_clear(&merge->arcs);
    row_index_clear(&merge->frames);
    row_index_clear(&merge->basic_blocks);
    g_free(merge);
    return sum;
}

static uint64_t weighted(struct gmon_merge *merge, uint64_t count)
{
    if (!__builtin_mul_overflow(count, merge->weight, &count))
        return count;
    merge->saturated = true;
    return UINT64_MAX;
}

static void accumulate(struct gmon_merge *merge, uint64_t *sum, uint64_t count)
{
    count = weighted(merge, count);
    merge->saturated |= *sum > UINT64_MAX - count;
    *sum = gmon_saturating_add(*sum, count);
}

static uint32_t module_in_sum(const struct gmon_merge *merge, uint32_t module)
{
    return module >= GMON_MODULE_UNKNOWN ? module : merge->modules[module];
}

static bool is_nameless(const struct gmon_module *module)
{
    return !module->path && !module->build_id;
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
}

static void add_threads(struct gmon_merge *merge, const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->threads->len; i++) {
        struct gmon_thread thread = *GMON_THREAD(profile, i);
        thread.program = module_in_sum(merge, thread.program);
        thread.start_module = module_in_sum(merge, thread.start_module);
        thread.cpu_ns = weighted(merge, thread.cpu_ns);
        merge->threads[i] = gmon_catalog_thread(&merge->catalog, &thread);
    }
}

static bool same_arc(const struct gmon_arc *a, const struct gmon_arc *b)
{
    return a->caller == b->caller && a->callee == b->callee && a->thread == b->thread &&
           a->caller_module == b->caller_module && a->callee_module == b->callee_module;
}

static uint32_t find_or_add_arc(struct gmon_merge *merge, const struct gmon_arc *arc)
{
    struct gmon_profile *sum = merge->sum;
    uint64_t hash = row_hash(arc->caller ^ (uint64_t)arc->thread << 32,
                             arc->callee ^ (uint64_t)arc->callee_module << 32);
    struct row_probe probe = row_index_probe(&merge->arcs, hash);
    while (row_index_next(&merge->arcs, &probe))
        if (same_arc(GMON_ARC(sum, probe.row), arc))
            return probe.row;
    row_index_insert(&merge->arcs, &probe, sum->arcs->len);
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
        arc.count = 0;
        /* Runs of one program tend to list their arcs in one order. */
        if (row >= sum->arcs->len || !same_arc(GMON_ARC(sum, row), &arc))
            row = find_or_add_arc(merge, &arc);
        accumulate(merge, &GMON_ARC(sum, row)->count, GMON_ARC(profile, i)->count);
    }
}

static uint32_t find_or_add_frame(struct gmon_merge *merge, const struct gmon_frame *frame)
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
        frame.weight = 0;
        rows[i] = find_or_add_frame(merge, &frame);
        accumulate(merge, &GMON_FRAME(merge->sum, rows[i])->weight, GMON_FRAME(profile, i)->weight);
    }
}

static void add_histograms(struct gmon_merge *merge, const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->histograms->len; i++) {
        const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, i);
        guint count = histogram->bins->len;
        g_autofree struct gmon_bin *bins = g_memdup2(histogram->bins->data, count * sizeof *bins);
        for (guint bin = 0; bin < count; bin++)
            bins[bin].count = weighted(merge, bins[bin].count);
        struct gmon_histogram *sum = gmon_catalog_histogram(&merge->catalog, histogram);
        merge->saturated |= !gmon_histogram_add(sum, bins, count);
    }
}

static struct gmon_basic_block *find_or_add_basic_block(struct gmon_merge *merge, uint64_t address)
{
    GArray *blocks = merge->sum->basic_blocks;
    struct row_probe probe = row_index_probe(&merge->basic_blocks, row_hash(address, 0));
    while (row_index_next(&merge->basic_blocks, &probe))
        if (g_array_index(blocks, struct gmon_basic_block, probe.row).address == address)
            return &g_array_index(blocks, struct gmon_basic_block, probe.row);
    row_index_insert(&merge->basic_blocks, &probe, blocks->len);
    struct gmon_basic_block block = {address, 0};
    g_array_append_val(blocks, block);
    return &g_array_index(blocks, struct gmon_basic_block, blocks->len - 1);
}

static void add_basic_blocks(struct gmon_merge *merge, const struct gmon_profile *profile)
{
    for (guint i = 0; i < profile->basic_blocks->len; i++) {
        struct gmon_basic_block block =
            g_array_index(profile->basic_blocks, struct gmon_basic_block, i);
        accumulate(merge, &find_or_add_basic_block(merge, block.address)->count, block.count);
    }
}

static void add_totals(struct gmon_merge *merge, const struct gmon_profile *profile)
{
    struct gmon_profile *sum = merge->sum;
    if (!sum->source.format) {
        sum->source.format = profile->source.format;
        sum->source.version = profile->source.version;
    }
    sum->source.histogram_records += profile->source.histogram_records;
    sum->source.arc_records += profile->source.arc_records;
    sum->source.basic_block_records += profile->source.basic_block_records;
    if (profile->target.word_size != 0)
        sum->target = profile->target;
    sum->partial |= profile->partial;
    struct gmon_run run = profile->run;
    run.lost_calls = weighted(merge, run.lost_calls);
    run.lost_samples = weighted(merge, run.lost_samples);
    run.elapsed_ns = weighted(merge, run.elapsed_ns);
    gmon_run_add(&sum->run, &run);
}

static const char *unit_of(const struct gmon_profile *profile)
{
    if (profile->histograms->len > 0)
        return GMON_HISTOGRAM(profile, 0)->unit;
    return profile->frames->len > 0 ? "seconds" : NULL;
}

static bool check_compatible(const struct gmon_merge *merge, const struct gmon_profile *profile,
                             const char *path, GError **error)
{
    const struct gmon_profile *sum = merge->sum;
    const char *unit = unit_of(profile), *earlier_unit = unit_of(sum);
    if (unit && earlier_unit && strcmp(unit, earlier_unit) != 0)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s: counts %s, but the profiles before it count %s; keep them apart",
                         path, unit, earlier_unit);
    if (merge->options.any_program)
        return true;
    if (sum->target.word_size && profile->target.word_size &&
        (sum->target.word_size != profile->target.word_size ||
         sum->target.big_endian != profile->target.big_endian))
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s: has another word size or byte order than the profiles before it; "
                         "add up runs of one build",
                         path);
    const char *id = GMON_MODULE(profile, GMON_EXECUTABLE)->build_id;
    const char *earlier_id = GMON_MODULE(sum, GMON_EXECUTABLE)->build_id;
    if (id && earlier_id && strcmp(id, earlier_id) != 0)
        return gmon_fail(error, GMON_ERROR_INPUT,
                         "%s: is of another build (build id %s) than the profiles before it (%s); "
                         "add up runs of one build, or compare two with 'arcprof diff'",
                         path, id, earlier_id);
    return true;
}

bool gmon_merge_add(struct gmon_merge *merge, const struct gmon_profile *profile, uint64_t weight,
                    const char *path, GError **error)
{
    if (!check_compatible(merge, profile, path, error))
        return false;
    if (weight == 0)
        return true;
    merge->weight = weight;
    merge->modules = g_new(uint32_t, profile->modules->len);
    merge->threads = g_new(uint32_t, profile->threads->len);
    add_modules(merge, profile);
    add_threads(merge, profile);
    add_arcs(merge, profile);
    add_frames(merge, profile);
    add_histograms(merge, profile);
    add_basic_blocks(merge, profile);
    add_totals(merge, profile);
    g_clear_pointer(&merge->modules, g_free);
    g_clear_pointer(&merge->threads, g_free);
    return true;
}
