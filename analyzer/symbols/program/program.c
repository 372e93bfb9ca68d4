#include "analyzer/symbols/program.h"

#include "analyzer/symbols/base_name.h"
#include "analyzer/symbols/fit.h"
#include "analyzer/symbols/image/image_private.h"
#include "gmon/model/histogram.h"

struct module {
    struct image *image;
    bool looked_for;
};

struct program {
    const struct gmon_profile *profile;
    struct image_options options;
    GPtrArray *notices;
    char *folder; /* of the executable; NULL if there is none */
    struct module modules[];
};

static bool has_samples_in(const struct gmon_histogram *histogram, const struct code_range *range)
{
    for (guint i = 0; i < histogram->bins->len; i++) {
        uint64_t address = gmon_histogram_edge(histogram, GMON_BIN(histogram, i)->index);
        if (address >= range->start)
            return address < range->end;
    }
    return false;
}

/* Naming the stubs would shift the index numbers of a plain profile that never sampled one. */
static bool needs_implied_symbols(const struct image *image, const struct gmon_profile *profile)
{
    if (profile->frames->len > 0)
        return true;
    g_autoptr(GArray) stubs = plt_ranges(image);
    for (guint i = 0; i < profile->histograms->len; i++)
        for (guint n = 0; n < stubs->len; n++)
            if (has_samples_in(GMON_HISTOGRAM(profile, i),
                               &g_array_index(stubs, struct code_range, n)))
                return true;
    return false;
}

static void adopt(struct program *program, uint32_t module, struct image *image)
{
    program->modules[module] = (struct module){image, true};
    if (image && needs_implied_symbols(image, program->profile))
        image_add_implied_symbols(image);
}

struct program *program_new(struct image *executable, const struct gmon_profile *profile,
                            const struct image_options *options, GPtrArray *notices)
{
    struct program *program =
        g_malloc0(sizeof *program + profile->modules->len * sizeof(struct module));
    program->profile = profile;
    program->options = *options;
    program->options.symbol_listing = NULL;
    program->notices = notices;
    if (executable) {
        uint32_t module = fit_module(executable, profile);
        program->folder = g_path_get_dirname(executable->path);
        adopt(program, module == GMON_NONE ? GMON_EXECUTABLE : module, executable);
    }
    return program;
}

void program_free(struct program *program)
{
    if (!program)
        return;
    for (guint i = 0; i < program->profile->modules->len; i++)
        image_close(program->modules[i].image);
    g_free(program->folder);
    g_free(program);
}

static bool is_vdso(const char *path)
{
    return !strchr(path, '/') && (strstr(path, "vdso") || g_str_has_prefix(path, "linux-gate"));
}

static bool is_build_of(const struct image *image, const struct gmon_module *module)
{
    return !module->build_id || g_strcmp0(image->build_id, module->build_id) == 0;
}

static struct image *open_vdso(struct program *program, const struct gmon_module *module)
{
    struct image *image = image_open_vdso(&program->options, program->notices);
    if (image && !is_build_of(image, module))
        g_clear_pointer(&image, image_close);
    return image;
}

static struct image *open_file(struct program *program, const struct gmon_module *module)
{
    const char *sysroot = program->options.sysroot;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (sysroot)
        g_ptr_array_add(paths, g_build_filename(sysroot, module->path, NULL));
    g_ptr_array_add(paths, g_strdup(module->path));
    /* A build folder that was moved or copied keeps its libraries beside the executable. */
    if (program->folder && module->build_id)
        g_ptr_array_add(paths, g_build_filename(program->folder, base_name(module->path), NULL));

    const char *problem = "cannot be read";
    for (guint i = 0; i < paths->len; i++) {
        struct image *image =
            image_open(paths->pdata[i], &program->options, program->notices, NULL);
        if (image && !module->build_id)
            fit_unchecked_library(image, &program->profile->run, program->notices);
        if (image && is_build_of(image, module))
            return image;
        problem = image ? "has been rebuilt since the run" : problem;
        image_close(image);
    }
    gmon_notice(program->notices,
                "%s %s, so its code is shown as unknown; --sysroot=DIR names a tree with a copy",
                module->path, problem);
    return NULL;
}

struct image *program_image(struct program *program, uint32_t index)
{
    if (index >= program->profile->modules->len)
        return NULL;
    const struct gmon_module *module = GMON_MODULE(program->profile, index);
    if (!program->modules[index].looked_for && module->path)
        adopt(program, index, (is_vdso(module->path) ? open_vdso : open_file)(program, module));
    if (index == GMON_EXECUTABLE && !program->modules[index].image)
        adopt(program, index, image_stand_in(module->path ? module->path : "<unknown>"));
    return program->modules[index].image;
}

const char *program_module_name(const struct program *program, uint32_t index)
{
    if (index >= program->profile->modules->len)
        return index == GMON_MODULE_MARK ? "<none>" : "<unknown>";
    const char *path = GMON_MODULE(program->profile, index)->path;
    const struct image *image = program->modules[index].image;
    return path ? base_name(path) : image ? base_name(image->path) : "<unknown>";
}
