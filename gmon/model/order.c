#include "gmon/model/order.h"

#include <string.h>

struct row_order {
    const GArray *rows;
    size_t row_size;
    GCompareFunc compare;
};

static int compare_row_numbers(const void *left, const void *right, void *context)
{
    const struct row_order *order = context;
    return order->compare(order->rows->data + *(const uint32_t *)left * order->row_size,
                          order->rows->data + *(const uint32_t *)right * order->row_size);
}

/* Returns a new array of the row numbers, in which those from `first` on are in sorted order. */
static uint32_t *sorted_numbers(GArray *rows, uint32_t first, GCompareFunc compare)
{
    uint32_t *numbers = g_new(uint32_t, rows->len + 1);
    for (uint32_t i = 0; i < rows->len; i++)
        numbers[i] = i;
    struct row_order order = {rows, g_array_get_element_size(rows), compare};
    qsort_r(numbers + first, rows->len - first, sizeof *numbers, compare_row_numbers, &order);
    return numbers;
}

/* Puts the rows in the order of `numbers`. Returns a new array with the new index of each row. */
static uint32_t *rearrange(GArray *rows, const uint32_t *numbers)
{
    size_t size = g_array_get_element_size(rows);
    g_autofree char *old = g_memdup2(rows->data, rows->len * size);
    uint32_t *new_indexes = g_new(uint32_t, rows->len);
    for (uint32_t i = 0; i < rows->len; i++) {
        memcpy(rows->data + i * size, old + numbers[i] * size, size);
        new_indexes[numbers[i]] = i;
    }
    return new_indexes;
}

static uint32_t *sort_rows(GArray *rows, uint32_t first, GCompareFunc compare)
{
    g_autofree uint32_t *numbers = sorted_numbers(rows, first, compare);
    return rearrange(rows, numbers);
}

/* Updates a reference to a row. A value that names no row, such as GMON_NONE, is left alone. */
static void renumber(uint32_t *reference, const uint32_t *new_indexes, const GArray *rows)
{
    if (*reference < rows->len)
        *reference = new_indexes[*reference];
}

static int compare_modules(const void *left, const void *right)
{
    const struct gmon_module *a = left, *b = right;
    int by_path = g_strcmp0(a->path, b->path);
    return by_path ? by_path : g_strcmp0(a->build_id, b->build_id);
}

void gmon_sort_modules(struct gmon_profile *profile)
{
    GArray *modules = profile->modules;
    g_autofree uint32_t *new_indexes = sort_rows(modules, GMON_EXECUTABLE + 1, compare_modules);
    for (guint i = 0; i < profile->threads->len; i++) {
        renumber(&GMON_THREAD(profile, i)->program, new_indexes, modules);
        renumber(&GMON_THREAD(profile, i)->start_module, new_indexes, modules);
    }
    for (guint i = 0; i < profile->arcs->len; i++) {
        renumber(&GMON_ARC(profile, i)->caller_module, new_indexes, modules);
        renumber(&GMON_ARC(profile, i)->callee_module, new_indexes, modules);
    }
    for (guint i = 0; i < profile->frames->len; i++)
        renumber(&GMON_FRAME(profile, i)->module, new_indexes, modules);
    gmon_names_renumber_modules(&profile->names, new_indexes);
}

static int compare_threads(const void *left, const void *right)
{
    const struct gmon_thread *a = left, *b = right;
    GMON_ORDER_BY(a->program, b->program);
    GMON_ORDER_BY(a->process, b->process);
    GMON_ORDER_BY(b->is_main, a->is_main);
    GMON_ORDER_BY(a->start_module, b->start_module);
    GMON_ORDER_BY(a->start, b->start);
    GMON_ORDER_BY(a->rate, b->rate);
    GMON_ORDER_BY(a->pid, b->pid);
    GMON_ORDER_BY(a->rank, b->rank);
    GMON_ORDER_BY(a->number, b->number);
    int by_name = strcmp(a->name, b->name);
    return by_name ? by_name : COMPARE(a->kind, b->kind);
}

static void sort_threads(struct gmon_profile *profile)
{
    g_autofree uint32_t *new_indexes = sort_rows(profile->threads, 0, compare_threads);
    for (guint i = 0; i < profile->arcs->len; i++)
        renumber(&GMON_ARC(profile, i)->thread, new_indexes, profile->threads);
    for (guint i = 0; i < profile->frames->len; i++)
        renumber(&GMON_FRAME(profile, i)->thread, new_indexes, profile->threads);
}

int gmon_compare_arc_ends(const void *left, const void *right)
{
    const struct gmon_arc *a = left, *b = right;
    GMON_ORDER_BY(a->caller_module, b->caller_module);
    GMON_ORDER_BY(a->caller, b->caller);
    GMON_ORDER_BY(a->callee_module, b->callee_module);
    GMON_ORDER_BY(a->callee, b->callee);
    return 0;
}

static int compare_arcs(const void *left, const void *right)
{
    const struct gmon_arc *a = left, *b = right;
    GMON_ORDER_BY(a->thread, b->thread);
    return gmon_compare_arc_ends(a, b);
}

/* Brings the children of a frame together. The outermost frames come last. */
static int compare_frames(const void *left, const void *right)
{
    const struct gmon_frame *a = left, *b = right;
    GMON_ORDER_BY(a->parent, b->parent);
    GMON_ORDER_BY(a->thread, b->thread);
    GMON_ORDER_BY(a->module, b->module);
    GMON_ORDER_BY(a->address, b->address);
    return 0;
}

uint32_t *gmon_sort_frames(struct gmon_profile *profile)
{
    uint32_t count = profile->frames->len;
    g_autofree uint32_t *subtree_sizes = g_new0(uint32_t, count);
    for (uint32_t i = count; i-- > 0;) {
        subtree_sizes[i]++;
        if (GMON_FRAME(profile, i)->parent != GMON_NONE)
            subtree_sizes[GMON_FRAME(profile, i)->parent] += subtree_sizes[i];
    }
    /* A frame lies after its parent and the subtrees of its earlier siblings. */
    g_autofree uint32_t *by_parent = sorted_numbers(profile->frames, 0, compare_frames);
    g_autofree uint32_t *offsets = g_new0(uint32_t, count);
    for (uint32_t i = 1; i < count; i++) {
        uint32_t frame = by_parent[i], before = by_parent[i - 1];
        if (GMON_FRAME(profile, frame)->parent == GMON_FRAME(profile, before)->parent)
            offsets[frame] = offsets[before] + subtree_sizes[before];
    }
    uint32_t *numbers = g_new0(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *parent = &GMON_FRAME(profile, i)->parent;
        if (*parent != GMON_NONE) {
            *parent = offsets[*parent];
            offsets[i] += *parent + 1;
        }
        numbers[offsets[i]] = i;
    }
    g_free(rearrange(profile->frames, numbers));
    return numbers;
}

static int compare_histograms(const void *left, const void *right)
{
    const struct gmon_histogram *a = left, *b = right;
    GMON_ORDER_BY(a->low, b->low);
    GMON_ORDER_BY(a->high, b->high);
    GMON_ORDER_BY(a->rate, b->rate);
    GMON_ORDER_BY(a->bin_count, b->bin_count);
    GMON_ORDER_BY(a->granule, b->granule);
    GMON_ORDER_BY(a->numerator, b->numerator);
    GMON_ORDER_BY(a->denominator, b->denominator);
    GMON_ORDER_BY(a->abbreviation, b->abbreviation);
    return 0;
}

static int compare_basic_blocks(const void *left, const void *right)
{
    const struct gmon_basic_block *a = left, *b = right;
    GMON_ORDER_BY(a->address, b->address);
    return 0;
}

void gmon_sort_profile(struct gmon_profile *profile)
{
    gmon_sort_modules(profile);
    sort_threads(profile);
    g_array_sort(profile->arcs, compare_arcs);
    g_free(gmon_sort_frames(profile));
    g_array_sort(profile->histograms, compare_histograms);
    g_array_sort(profile->basic_blocks, compare_basic_blocks);
}
