#include "gmon/combine/overlap.h"

static void clear_file(void *file)
{
    g_free(((struct gmon_overlap_file *)file)->path);
}

static void clear_function(void *function)
{
    g_free(((struct gmon_overlap_function *)function)->name);
}

struct gmon_overlap *gmon_overlap_new(const double totals[2], double hot_threshold)
{
    struct gmon_overlap *overlap = g_new(struct gmon_overlap, 1);
    *overlap = (struct gmon_overlap){
        .totals = {totals[0], totals[1]},
        .hot_threshold = hot_threshold,
        .files = g_array_new(false, false, sizeof(struct gmon_overlap_file)),
        .functions = g_array_new(false, false, sizeof(struct gmon_overlap_function)),
    };
    g_array_set_clear_func(overlap->files, clear_file);
    g_array_set_clear_func(overlap->functions, clear_function);
    return overlap;
}

void gmon_overlap_free(struct gmon_overlap *overlap)
{
    g_array_unref(overlap->files);
    g_array_unref(overlap->functions);
    g_free(overlap);
}

void gmon_overlap_begin_file(struct gmon_overlap *overlap, const char *path, bool in_first,
                             bool in_second)
{
    struct gmon_overlap_file file = {.path = g_strdup(path),
                                     .present = {in_first, in_second},
                                     .first_function = overlap->functions->len};
    g_array_append_val(overlap->files, file);
}

void gmon_overlap_begin_function(struct gmon_overlap *overlap, uint64_t id, char *name)
{
    struct gmon_overlap_function function = {.id = id, .name = name};
    g_array_append_val(overlap->functions, function);
    GMON_OVERLAP_FILE(overlap, overlap->files->len - 1)->function_count++;
}

static void add_share(struct gmon_overlap_share *sum, const struct gmon_overlap_share *share)
{
    sum->common += share->common;
    for (int side = 0; side < 2; side++) {
        sum->of[side] += share->of[side];
        sum->hot[side] |= share->hot[side];
    }
}

void gmon_overlap_add(struct gmon_overlap *overlap, const double counts[2])
{
    struct gmon_overlap_share share;
    for (int side = 0; side < 2; side++) {
        share.of[side] = counts[side] > 0 ? counts[side] / overlap->totals[side] : 0;
        share.hot[side] = counts[side] > 0 && share.of[side] >= overlap->hot_threshold;
    }
    share.common = MIN(share.of[0], share.of[1]);
    add_share(&GMON_OVERLAP_FUNCTION(overlap, overlap->functions->len - 1)->share, &share);
}

void gmon_overlap_finish(struct gmon_overlap *overlap)
{
    for (guint i = 0; i < overlap->files->len; i++) {
        struct gmon_overlap_file *file = GMON_OVERLAP_FILE(overlap, i);
        for (guint j = 0; j < file->function_count; j++)
            add_share(&file->share,
                      &GMON_OVERLAP_FUNCTION(overlap, file->first_function + j)->share);
        add_share(&overlap->share, &file->share);
    }
}

double gmon_overlap_result(const struct gmon_overlap *overlap)
{
    return overlap->totals[0] > 0 || overlap->totals[1] > 0 ? overlap->share.common : 1;
}
