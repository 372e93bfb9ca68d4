#include "gmon/combine/profile_overlap.h"

#include "gmon/model/catalog.h"
#include "gmon/model/histogram.h"
#include "gmon/model/order.h"

/* What one arc, frame or bin of one of the two profiles contributes to a counter. */
struct entry {
    uint64_t function, caller;
    uint32_t module, caller_module;
    uint32_t own_module; /* `module` as its profile numbers it */
    uint8_t side;
    bool in_function;
    double amount;
};

struct table {
    const struct gmon_overlap_input *inputs;
    struct gmon_catalog catalog; /* of the modules of both profiles */
    /* For each profile, the catalog's index for each of its modules. */
    uint32_t *modules[2];
    uint64_t alignment; /* an address in no known function is rounded down to a multiple of this */
    GArray *entries;
    double totals[2];
};

static struct table start_table(const struct gmon_overlap_input inputs[2])
{
    struct table table = {.inputs = inputs,
                          .alignment = 1,
                          .catalog.profile = gmon_profile_new(),
                          .entries = g_array_new(false, false, sizeof(struct entry))};
    const struct gmon_module *executable = GMON_MODULE(inputs[0].profile, GMON_EXECUTABLE);
    gmon_catalog_name_executable(
        &table.catalog,
        executable->path ? executable : GMON_MODULE(inputs[1].profile, GMON_EXECUTABLE));
    for (int side = 0; side < 2; side++) {
        const struct gmon_profile *profile = inputs[side].profile;
        table.modules[side] = g_new0(uint32_t, profile->modules->len);
        for (guint i = GMON_EXECUTABLE + 1; i < profile->modules->len; i++)
            table.modules[side][i] = gmon_catalog_module(&table.catalog, GMON_MODULE(profile, i));
    }
    return table;
}

static uint32_t shared_module(const struct table *table, int side, uint32_t module)
{
    return module >= GMON_MODULE_UNKNOWN ? module : table->modules[side][module];
}

static void add_entry(struct table *table, struct entry entry)
{
    const struct gmon_overlap_input *input = &table->inputs[entry.side];
    if (entry.amount == 0)
        return;
    entry.in_function =
        input->find_function && input->find_function(input->context, entry.module, &entry.function);
    if (!entry.in_function && entry.module != GMON_MODULE_MARK)
        entry.function -= entry.function % table->alignment;
    entry.own_module = entry.module;
    entry.module = shared_module(table, entry.side, entry.module);
    entry.caller_module = shared_module(table, entry.side, entry.caller_module);
    table->totals[entry.side] += entry.amount;
    g_array_append_val(table->entries, entry);
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    GMON_ORDER_BY(a->module, b->module);
    GMON_ORDER_BY(a->function, b->function);
    GMON_ORDER_BY(a->caller_module, b->caller_module);
    GMON_ORDER_BY(a->caller, b->caller);
    return 0;
}

static void begin_module(struct gmon_overlap *overlap, const struct table *table, uint32_t module)
{
    bool present[2];
    for (int side = 0; side < 2; side++) {
        present[side] = module >= GMON_MODULE_UNKNOWN;
        for (guint i = 0; i < table->inputs[side].profile->modules->len; i++)
            present[side] |= table->modules[side][i] == module;
    }
    const char *path = module == GMON_MODULE_MARK ? "<no code>"
                       : module == GMON_MODULE_UNKNOWN
                           ? NULL
                           : GMON_MODULE(table->catalog.profile, module)->path;
    const char *unnamed = module == GMON_EXECUTABLE ? "<executable>" : "<unknown>";
    gmon_overlap_begin_file(overlap, path ? path : unnamed, present[0], present[1]);
}

static void begin_function(struct gmon_overlap *overlap, const struct table *table,
                           const struct entry *entry)
{
    const struct gmon_overlap_input *input = &table->inputs[entry->side];
    gmon_overlap_begin_function(
        overlap, entry->function,
        entry->in_function
            ? input->name_function(input->context, entry->own_module, entry->function)
            : NULL);
}

static struct gmon_overlap *finish_table(struct table *table, double hot_threshold)
{
    struct gmon_overlap *overlap = gmon_overlap_new(table->totals, hot_threshold);
    g_array_sort(table->entries, compare_entries);
    const struct entry *entries = (const void *)table->entries->data;
    for (guint i = 0; i < table->entries->len;) {
        const struct entry *first = &entries[i];
        bool new_module = i == 0 || first[-1].module != first->module;
        if (new_module)
            begin_module(overlap, table, first->module);
        if (new_module || first[-1].function != first->function)
            begin_function(overlap, table, first);
        double counts[2] = {0, 0};
        for (; i < table->entries->len && compare_entries(first, &entries[i]) == 0; i++)
            counts[entries[i].side] += entries[i].amount;
        gmon_overlap_add(overlap, counts);
    }
    gmon_overlap_finish(overlap);
    g_array_unref(table->entries);
    g_free(table->modules[0]);
    g_free(table->modules[1]);
    gmon_catalog_clear(&table->catalog);
    gmon_profile_free(table->catalog.profile);
    return overlap;
}

struct gmon_overlap *gmon_call_overlap(const struct gmon_overlap_input inputs[2],
                                       double hot_threshold)
{
    struct table table = start_table(inputs);
    /* glibc rounds a caller down to two words, so beside its profile ours are rounded too. */
    bool mixed = inputs[0].profile->run.recorded != inputs[1].profile->run.recorded;
    uint64_t alignment = mixed ? MAX(2U * inputs[0].profile->target.word_size, 1) : 1;
    for (uint8_t side = 0; side < 2; side++) {
        for (guint i = 0; i < inputs[side].profile->arcs->len; i++) {
            const struct gmon_arc *arc = GMON_ARC(inputs[side].profile, i);
            struct entry entry = {.function = arc->callee,
                                  .module = arc->callee_module,
                                  .caller = arc->caller - arc->caller % alignment,
                                  .caller_module = arc->caller_module,
                                  .amount = (double)arc->count,
                                  .side = side};
            add_entry(&table, entry);
        }
    }
    return finish_table(&table, hot_threshold);
}

static uint64_t widest_bin(const struct gmon_profile *profile)
{
    uint64_t widest = 1;
    for (guint i = 0; i < profile->histograms->len; i++) {
        const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, i);
        widest = MAX(widest, gmon_histogram_first_width(histogram));
    }
    return widest;
}

static void add_samples(struct table *table, uint8_t side)
{
    const struct gmon_profile *profile = table->inputs[side].profile;
    for (guint i = 0; i < profile->frames->len; i++) {
        const struct gmon_frame *frame = GMON_FRAME(profile, i);
        struct entry entry = {.function = frame->address, .module = frame->module, .side = side};
        entry.amount = (double)frame->weight / GMON_THREAD(profile, frame->thread)->rate;
        if (!gmon_frame_is_wait(frame))
            add_entry(table, entry);
    }
    for (guint i = 0; i < profile->histograms->len; i++) {
        const struct gmon_histogram *histogram = GMON_HISTOGRAM(profile, i);
        for (guint j = 0; j < histogram->bins->len; j++) {
            struct gmon_bin bin = *GMON_BIN(histogram, j);
            uint64_t middle = gmon_histogram_middle(histogram, bin.index);
            struct entry entry = {.function = middle, .module = GMON_EXECUTABLE, .side = side};
            entry.amount = (double)bin.count / histogram->rate;
            add_entry(table, entry);
        }
    }
}

struct gmon_overlap *gmon_time_overlap(const struct gmon_overlap_input inputs[2],
                                       double hot_threshold)
{
    struct table table = start_table(inputs);
    table.alignment = inputs[0].find_function
                          ? UINT64_MAX
                          : MAX(widest_bin(inputs[0].profile), widest_bin(inputs[1].profile));
    add_samples(&table, 0);
    add_samples(&table, 1);
    return finish_table(&table, hot_threshold);
}
