#include "analyzer/report/overlap_text.h"

#include <inttypes.h>

static bool is_listed(const struct gmon_overlap_share *share, const struct overlap_layout *layout)
{
    return layout->hot_only ? share->hot[0] || share->hot[1] : share->of[0] > 0 || share->of[1] > 0;
}

static void write_function(const struct gmon_overlap_function *function,
                           const struct overlap_layout *layout, FILE *out)
{
    if (layout->of_modules)
        fprintf(out, "   \taddress=%#10" PRIx64, function->id);
    else
        fprintf(out, "   \tfunc_id=%10" PRIu64, function->id);
    const struct gmon_overlap_share *share = &function->share;
    fprintf(out, " \toverlap =%6.5f%% (%5.5f%% %5.5f%%)%s%s\n", 100 * share->common,
            100 * share->of[0], 100 * share->of[1], function->name ? " " : "",
            function->name ? function->name : "");
}

static void write_share(const char *label, const char *name, const struct gmon_overlap_share *share,
                        FILE *out)
{
    fprintf(out, "   %s%36s  overlap = %6.2f%% (%5.2f%% %5.2f%%)\n", label, name,
            100 * share->common, 100 * share->of[0], 100 * share->of[1]);
}

static void write_file(const struct gmon_overlap *overlap, const struct gmon_overlap_file *file,
                       const struct overlap_layout *layout, FILE *out)
{
    g_autofree char *name =
        layout->full_names
            ? g_strconcat(layout->of_modules || file->path[0] == '/' ? "" : "./", file->path, NULL)
            : g_path_get_basename(file->path);
    if (layout->functions)
        fprintf(out, "\n   processing %36s:\n", name);
    for (guint i = 0; layout->functions && i < file->function_count; i++) {
        const struct gmon_overlap_function *function =
            GMON_OVERLAP_FUNCTION(overlap, file->first_function + i);
        if (is_listed(&function->share, layout))
            write_function(function, layout, out);
    }
    if (layout->files)
        write_share("obj=", name, &file->share, out);
}

void overlap_write_details(const struct gmon_overlap *overlap, const struct overlap_layout *layout,
                           FILE *out)
{
    for (guint i = 0; i < overlap->files->len; i++) {
        const struct gmon_overlap_file *file = GMON_OVERLAP_FILE(overlap, i);
        if (is_listed(&file->share, layout))
            write_file(overlap, file, layout, out);
    }
    if (layout->files)
        write_share("SUM:", "", &overlap->share, out);
}

enum file_class { CLASS_ANY, CLASS_UNIQUE, CLASS_HOT, CLASS_COLD, CLASS_ZERO, CLASSES };

static bool is_of_class(const struct gmon_overlap_file *file, int side, enum file_class wanted)
{
    enum file_class heat = file->share.hot[side]      ? CLASS_HOT
                           : file->share.of[side] > 0 ? CLASS_COLD
                                                      : CLASS_ZERO;
    return file->present[side] && (wanted == CLASS_ANY || wanted == heat ||
                                   (wanted == CLASS_UNIQUE && !file->present[!side]));
}

void overlap_write_statistics(const struct gmon_overlap *overlap,
                              const struct overlap_layout *layout, FILE *out)
{
    const char *const labels[CLASSES] = {layout->of_modules ? "all" : "gcda", "unique", "hot",
                                         "cold", "zero"};
    fputs("  Statistics:\n                    profile1_#     profile2_#       overlap_#\n", out);
    for (enum file_class wanted = 0; wanted < CLASSES; wanted++) {
        unsigned first = 0, second = 0, both = 0;
        for (guint i = 0; i < overlap->files->len; i++) {
            const struct gmon_overlap_file *file = GMON_OVERLAP_FILE(overlap, i);
            first += is_of_class(file, 0, wanted);
            second += is_of_class(file, 1, wanted);
            both += is_of_class(file, 0, wanted) && is_of_class(file, 1, wanted);
        }
        fprintf(out, "%8s files:  %12u\t%12u", labels[wanted], first, second);
        if (wanted != CLASS_UNIQUE)
            fprintf(out, "\t%12u", both);
        fputc('\n', out);
    }
}
